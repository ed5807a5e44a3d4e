"""The engine, its slices and its blocks, under every family of rules."""

from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.life.board import Board, Reseeding
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Topology
from lifecore.life.cycle import Cycle
from lifecore.life.engines import reference
from lifecore.life.engines.finite.blocks import Block
from lifecore.life.engines.finite.engine import FiniteEngine
from lifecore.life.engines.finite.slices import SliceStepper, can_share, rows_needed
from lifecore.life.kernel.grid import grid_of
from lifecore.life.kernel.trace import Counters
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding import reseed
from tests.shared.life.engines.finite.test_blocks import divided
from tests.shared.life.grids import drawn, seeds
from tests.shared.life.kernel.families import any_family, cells_on, random_states, topologies


def history(states, rule, topology, seed):
    """Each generation's states, and whether it was reseeded, worked out the slow way."""
    populations, box = [], topology.box
    for generation in range(10**6):
        populations.append(np.count_nonzero(states))
        patched = seed is not None and any(
            len(populations) >= 10 + p and populations[-10:] == populations[-10 - p : -p]
            for p in range(1, 7)
        )
        if patched:
            reseed.patches(seed, generation, box).add_to(patch := Bitmap.empty(box))
            states = np.where(patch.to_array(), np.uint8(1), states)
            populations = [np.count_nonzero(states)]
        yield states, patched
        states = reference.step(states, rule, topology=topology)


@st.composite
def small_worlds(draw):
    """An engine, and its history."""
    rule, seed = draw(any_family), draw(st.none() | seeds)
    topology = draw(topologies(7, 6, twists=rule.range == 1))
    states = random_states(rule, topology.width, topology.height, draw(seeds))
    reseeding = None if seed is None else Reseeding(seed)
    board = Board(cells_on(topology, states), rule, topology, reseeding=reseeding)
    return board, history(states, rule, topology, seed)


@settings(max_examples=100)
@given(small_worlds(), st.lists(st.integers(0, 30), min_size=1, max_size=3))
def test_a_run_in_any_pieces_equals_the_reference(world, runs):
    board, slow = world
    expected, _ = [next(slow) for _ in range(sum(runs) + 1)][-1]
    for generations in runs:
        engine = FiniteEngine(board)
        engine.advance(generations)
        board = engine.board()
    assert np.array_equal(board.cells.states(board.topology.box), expected)


@settings(max_examples=100)
@given(small_worlds())
def test_a_search_stops_at_the_very_first_repeat(world):
    (board, slow), seen, expected = world, {}, None
    for generation, (states, patched) in enumerate(slow):
        seen = {} if patched else seen
        if not states.any() and not board.rule.b0:
            expected = Cycle(1)
        elif seen.setdefault(states.tobytes(), generation) < generation:
            expected = Cycle(generation - seen[states.tobytes()])
        if expected or generation == 70:
            break
    engine = FiniteEngine(board)
    assert (engine.seek_cycle(70), engine.generation) == (expected, generation)
    assert np.array_equal(engine.board().cells.states(board.topology.box), states)


def test_a_glider_comes_home_after_twice_round_a_klein_bottle():
    topology = Topology(20, 20, wraps=True, flip_x=True)
    board = Board(Bitmap.from_array(drawn(".O. ..O OOO")), LIFE, topology)
    assert FiniteEngine(board).seek_cycle(1000) == Cycle(160)
    far = FiniteEngine(board)
    far.advance(160 * 10**20)
    assert far.board().cells.digest() == board.cells.digest()


@settings(max_examples=60)
@given(any_family, topologies(70, 40, twists=False), st.integers(0, 9), seeds, st.data())
def test_slices_give_the_whole_grid_s_cells_and_trace(rule, topology, generations, seed, data):
    box, height = topology.box, topology.height
    states = random_states(rule, topology.width, height, seed)
    grid, stepper = grid_of(cells_on(topology, states), rule, box), SliceStepper(rule, topology)

    def step_band(rows):
        needed = rows_needed(topology, rows, generations * rule.range)
        pieces = [grid[part.start : part.stop].tobytes() for part in needed]
        band, trace = stepper.advance(rows, generations, pieces, Counters.FINGERPRINT)
        return band.states(box.band(rows)), trace

    cuts = sorted({0, height} | data.draw(st.sets(st.integers(0, height), max_size=3)))
    bands, traces = zip(*(step_band(range(*cut)) for cut in pairwise(cuts)), strict=True)
    expected = reference.step(states, rule, generations, topology=topology)
    assert np.array_equal(np.vstack(bands), expected)
    assert np.array_equal(reduce(add, traces).counts, step_band(range(height))[1].counts)
    assert reduce(add, traces).populations[-1] == np.count_nonzero(expected)


@settings(max_examples=40)
@given(any_family, st.sampled_from([64, 192]), st.booleans(), st.integers(1, 15), st.data())
def test_blocks_give_the_whole_grid_s_cells(rule, width, wraps, interval, data):
    topology, states = Topology(width, 31, wraps), random_states(rule, width, 31)
    xs, ys = data.draw(st.sets(st.sampled_from([0, 64]))), data.draw(st.sets(st.just(11)))
    boxes = divided(topology, xs, ys)
    blocks = [Block(rule, topology, boxes, index, interval) for index in range(len(boxes))]
    for block, box in zip(blocks, boxes, strict=True):
        for plane, given_ in zip(
            block.cells.planes, cells_on(topology, states).planes, strict=True
        ):
            plane.words[:] = given_.window(box).words
    for _ in range(2):
        for receiver, id, border in [each for block in blocks for each in block.borders()]:
            blocks[receiver].accept(id, border)
        for block in blocks:
            block.advance(interval)
    expected = cells_on(topology, reference.step(states, rule, 2 * interval, topology=topology))
    for block, box in zip(blocks, boxes, strict=True):
        assert np.array_equal(block.cells.states(box), expected.states(box))


def test_a_twisted_grid_is_not_cut_up():
    shifted = Topology(64, 64, wraps=True, shift_x=3)
    assert can_share(Topology(64, 64)) and can_share(Topology(64, 64, wraps=True))
    assert not can_share(shifted)
    with pytest.raises(ValueError, match="in slices"):
        SliceStepper(LIFE, shifted)
    with pytest.raises(ValueError, match="in blocks"):
        Block(LIFE, shifted, [shifted.box], 0, 1)
