import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.board import Board, Reseeding
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Topology
from lifecore.life.cycle import Cycle
from lifecore.life.engines import reference
from lifecore.life.engines.finite.engine import FiniteEngine
from lifecore.life.kernel import stepper
from lifecore.life.kernel.wavefront import Wavefront
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding import reseed
from lifecore.life.seeding.soup import soup
from tests.shared.life.grids import FLASHING, drawn, filling, random_cells, rules, seeds, sides

GLIDER = ".O. ..O OOO"
runs = st.lists(st.integers(0, 100), min_size=1, max_size=3)


def board_of(alive, rule=LIFE, wraps=False, reseeding=None):
    topology = Topology(*alive.shape[::-1], wraps)
    return Board(filling(topology, alive), rule, topology, reseeding=reseeding)


def engine_with(picture, side=16, wraps=False, rule=LIFE, **more):
    cells = Bitmap.from_array(drawn(picture))
    return FiniteEngine(Board(cells, rule, Topology(side, side, wraps), **more))


def cells_of(engine):
    return engine.board().cells.to_array()


def history(board):
    """Each generation's cells, and whether it was reseeded, worked out the slow way."""
    alive, populations, generation = board.cells.to_array(), [], board.generation
    wraps = board.topology.wraps
    while True:
        populations.append(alive.sum())
        stable = any(
            len(populations) >= 10 + p and populations[-10:] == populations[-10 - p : -p]
            for p in range(1, 7)
        )
        if patched := bool(board.reseeding and stable):
            cells = filling(board.topology, alive)
            reseed.patches(board.reseeding.seed, generation, cells.box).add_to(cells)
            alive = cells.to_array()
            populations = [alive.sum()]
        yield alive, patched
        alive = reference.step(alive, board.rule, wrap_x=wraps, wrap_y=wraps)
        generation += 1


@given(sides(70), sides(20), rules, st.booleans(), st.booleans(), seeds, runs)
def test_the_result_does_not_depend_on_how_a_run_is_cut(
    width, height, rule, wraps, reseeds, seed, runs
):
    board = board_of(
        random_cells(width, height, seed), rule, wraps, Reseeding(seed) if reseeds else None
    )
    slow = history(board)
    expected, _ = [next(slow) for _ in range(sum(runs) + 1)][-1]
    for generations in runs:
        engine = FiniteEngine(board)
        engine.advance(generations)
        board = engine.board()
    assert board.generation == sum(runs)
    assert np.array_equal(board.cells.to_array(), expected)


def test_a_thousand_reseeding_steps_of_one_equal_one_step_of_a_thousand():
    at_once, singly = (engine_with("OO OO", 24, reseeding=Reseeding(7)) for _ in range(2))
    at_once.advance(1000)
    for _ in range(1000):
        singly.advance(1)
    assert at_once.board().reseeding == singly.board().reseeding
    assert at_once.board().cells.digest() == singly.board().cells.digest() == 3830091102323546721


def test_a_still_life_is_reseeded_at_generation_ten():
    engine = engine_with("OO OO", 64, reseeding=Reseeding(1))
    engine.advance(9)
    assert engine.board().cells.population() == 4
    engine.advance(1)
    assert engine.board().cells.population() > 50
    assert engine.board().reseeding == Reseeding(1)


@given(sides(9), sides(9), rules, st.booleans(), st.booleans(), seeds, runs)
def test_a_search_stops_at_the_very_first_repeat(width, height, rule, wraps, reseeds, seed, runs):
    board = board_of(
        random_cells(width, height, seed), rule, wraps, Reseeding(seed) if reseeds else None
    )
    seen, expected = {}, None
    for generation, (alive, patched) in enumerate(history(board)):
        seen = {} if patched else seen
        if not alive.any() and 0 not in rule.birth:
            expected = Cycle(1)
        elif seen.setdefault(alive.tobytes(), generation) < generation:
            expected = Cycle(generation - seen[alive.tobytes()])
        if expected or generation == sum(runs):
            break
    engine = FiniteEngine(board)
    assert next(filter(None, map(engine.seek_cycle, runs)), None) == expected
    assert engine.generation == generation
    assert np.array_equal(cells_of(engine), alive)


def test_a_glider_comes_home_on_a_torus():
    engine = engine_with(GLIDER, 100, wraps=True)
    assert (engine.seek_cycle(10**6), engine.generation) == (Cycle(400), 400)


def test_a_world_that_dies_stops_at_once_unless_empty_space_gives_birth():
    engine = engine_with("OO")
    assert (engine.seek_cycle(50), engine.generation) == (Cycle(1), 1)
    assert (engine.seek_cycle(50), engine.generation) == (Cycle(1), 1)
    assert engine_with(".", wraps=True, rule=FLASHING).seek_cycle(50) == Cycle(2)


def test_a_plain_step_starts_the_search_afresh():
    engine = engine_with(GLIDER, wraps=True)
    engine.seek_cycle(30)
    engine.advance(5)
    assert (engine.seek_cycle(100), engine.generation) == (Cycle(64), 99)


@pytest.mark.parametrize("side", [15, 16, 33])
def test_a_settled_grid_goes_any_distance_at_once(side):
    far, near = (engine_with(GLIDER, side, wraps=True, generation=2**70) for _ in range(2))
    far.advance(10**30 + 7)
    near.advance((10**30 + 7) % (4 * side))
    assert far.generation == 2**70 + 10**30 + 7
    assert np.array_equal(cells_of(far), cells_of(near))


@pytest.mark.parametrize("wraps", [False, True])
def test_threads_change_nothing(wraps):
    topology = Topology(2100, 1601, wraps)
    board = Board(soup(topology.box, 0.35, 1), LIFE, topology, reseeding=Reseeding(1))
    one, three = FiniteEngine(board), FiniteEngine(board, threads=3)
    one.advance(150)
    three.advance(150)
    assert np.array_equal(one.board().cells.words, three.board().cells.words)
    assert replace(one.board(), cells=None) == replace(three.board(), cells=None)


@pytest.mark.parametrize("threads", [1, 2])
def test_an_interrupted_engine_is_at_a_true_generation_and_can_go_on(monkeypatch, threads):
    topology = Topology(2048, 1024)
    board = Board(soup(topology.box, 0.35, 1), LIFE, topology)
    engine, real, calls = FiniteEngine(board, threads), Wavefront.advance, iter(range(99))

    def interrupting(*arguments):
        real(*arguments)
        if next(calls) == 2:
            raise KeyboardInterrupt

    monkeypatch.setattr(Wavefront, "advance", interrupting)
    with pytest.raises(KeyboardInterrupt):
        engine.advance(900)
    assert 0 < engine.generation < 900
    engine.advance(900 - engine.generation)
    assert np.array_equal(engine.board().cells.words, stepper.step(board.cells, LIFE, 900).words)


def test_an_engine_holds_little_more_than_two_grids():
    topology = Topology(8192, 8192)
    board = Board(Bitmap.empty(topology.box), LIFE, topology)
    FiniteEngine(board).advance(1)
    tracemalloc.start()
    FiniteEngine(board, threads=2).advance(2)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 2.3 * board.cells.words.nbytes
