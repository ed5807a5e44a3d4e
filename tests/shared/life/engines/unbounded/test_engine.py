import signal
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.engines.tiled.plane import TiledPlane
from lifecore.life.engines.unbounded import selector, tiles_or_box
from lifecore.life.engines.unbounded.engine import Method, UnboundedEngine
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from lifecore.life.stopping import never_stop
from tests.shared.life.engines.unbounded.worlds import (
    boards,
    engine_for,
    named,
    narrow_tubes,
    patch_of,
    plainly,
    soup_board,
    summary,
    tubes,
    with_far_glider,
)
from tests.shared.life.formats.loading import load
from tests.shared.life.grids import drawn, rule, seeds
from tests.shared.life.kernel.families import FAMILIES, random_tree

planes = st.just(PLANE)
methods = st.sampled_from(Method)
SEEDS = rule("2", "")


@pytest.fixture
def methods_used(monkeypatch):
    """Each method that an engine picks, with the generations it steps by it."""
    taken = []

    def record(kind, name, method):
        step = getattr(kind, name)

        def recorded(stepper, generations):
            before, result = stepper.generation, step(stepper, generations)
            if not taken or taken[-1][0] is not method:
                taken.append([method, 0])
            taken[-1][1] += stepper.generation - before
            return result

        monkeypatch.setattr(kind, name, recorded)

    record(TiledPlane, "step", Method.DIRECT)
    record(UnboundedEngine, "_by_hashlife", Method.HASHLIFE)
    return taken


def stepped(board, generations, method=None, **limits):
    engine = engine_for(board, **limits)
    if method:
        engine.step(method, generations)
    else:
        engine.advance(generations)
    assert engine.board().generation == board.generation + generations
    return engine.board().cells


@pytest.mark.parametrize("method", Method)
@given(boards(planes), st.integers(1, 70))
def test_each_method_equals_the_plain_stepper_on_the_plane(method, board, generations):
    assert summary(stepped(board, generations, method)) == summary(plainly(board, generations))


@pytest.mark.parametrize("method", Method)
@given(boards(tubes), st.integers(1, 70))
def test_each_method_equals_the_plain_stepper_on_a_tube(method, board, generations):
    assert summary(stepped(board, generations, method)) == summary(plainly(board, generations))


@given(
    boards(planes | tubes, side=150),
    st.lists(st.tuples(methods, st.integers(1, 300), st.booleans()), min_size=1, max_size=4),
)
def test_changing_methods_and_reloading_never_changes_the_result(board, steps):
    engine = engine_for(board)
    for method, generations, reload in steps:
        engine.step(method, generations)
        engine = engine_for(engine.board()) if reload else engine
    expected = stepped(board, engine.generation, Method.DIRECT)
    assert summary(engine.board().cells) == summary(expected)


@settings(max_examples=15)
@given(boards(planes | tubes, st.just(LIFE)), st.lists(st.integers(0, 9000), max_size=4))
def test_a_run_is_the_same_however_it_is_cut(board, cuts):
    engine = engine_for(board)
    for generations in cuts:
        engine.advance(generations)
    assert summary(engine.board().cells) == summary(stepped(board, sum(cuts), Method.HASHLIFE))


def test_threads_do_not_change_the_result():
    board, engine = soup_board(1500), engine_for(soup_board(1500), threads=2)
    engine.advance(70)
    assert summary(engine.board().cells) == summary(stepped(board, 70))


@pytest.mark.parametrize("generations", [10**9, 2**100, 2**1024], ids=["1e9", "2^100", "2^1024"])
def test_the_r_pentomino_ends_with_116_cells(generations):
    assert stepped(named("r-pentomino"), generations).population() == 116


@pytest.mark.parametrize("method", Method)
def test_coordinates_and_generations_pass_64_bits(method):
    glider, distance = named("glider"), 3**70
    far = replace(glider, cells=stepped(glider, 4 * distance), generation=4 * distance)
    assert stepped(far, 8, method).bounds() == Box(distance + 2, distance + 2, 3, 3)


def test_a_population_passes_64_bits():
    gun = named("gosper-gun")
    gliders = stepped(gun, 30 * 2**70).population() - stepped(gun, 30 * 10).population()
    assert gliders == 5 * (2**70 - 10)


@pytest.mark.parametrize("laps", [1, 2**1000], ids=["1", "2^1000"])
@pytest.mark.parametrize("tube", [Topology(0, 12, True), Topology(12, 0, True)])
def test_a_glider_spirals_along_a_tube_for_any_distance(tube, laps):
    glider = replace(named("glider"), topology=tube)
    moved = (12 * laps, 0) if tube.height else (0, 12 * laps)
    assert stepped(glider, 48 * laps).bounds() == Box(*moved, 3, 3)


def test_a_small_pattern_in_a_vast_tube_needs_little_memory():
    glider = replace(named("glider"), topology=Topology(0, 2_000_000_000, True))
    assert stepped(glider, 40_000, Method.HASHLIFE, hashlife_bytes=1 << 20).bounds().top == 10_000


@pytest.mark.parametrize("topology", [PLANE, Topology(0, 9)])
def test_an_empty_world_stays_empty(topology):
    empty = Board(Bitmap.empty(Box(0, 0, 3, 3)), LIFE, topology)
    assert stepped(empty, 10**30).population() == 0


@pytest.mark.parametrize("family", FAMILIES)
@settings(max_examples=6)
@given(planes | narrow_tubes, st.integers(0, 1), st.lists(st.integers(0, 11), max_size=3), seeds)
def test_every_family_equals_the_plain_stepper(family, topology, generation, cuts, seed):
    board = patch_of(FAMILIES[family], topology, generation, seed)
    engine = engine_for(board)
    for generations in cuts:
        engine.advance(generations)
    expected = plainly(board, sum(cuts))
    assert summary(engine.board().cells) == summary(expected)
    assert engine.population() == expected.population()


@pytest.mark.parametrize("family", ["MAP with B0", "Generations, 6 states", "small tree"])
@pytest.mark.parametrize("topology", [PLANE, Topology(0, 21, True), Topology(21, 0)])
def test_states_and_phases_survive_a_change_of_method(family, topology):
    board = patch_of(FAMILIES[family], topology, 1, 0)
    engine = engine_for(board)
    for method in (Method.DIRECT, Method.HASHLIFE, Method.DIRECT):
        engine.step(method, 3)
    assert summary(engine.board().cells) == summary(plainly(board, 9))


def test_a_table_with_births_in_empty_space_is_refused():
    with pytest.raises(BadInput, match="finite grid"):
        engine_for(soup_board(8, random_tree(3, 5, 4, b0=True)))


def test_a_young_soup_runs_on_tiles_and_its_ash_on_hashlife(methods_used):
    engine = engine_for(soup_board(1024))
    engine.advance(1000)
    assert methods_used == [[Method.DIRECT, 1000]]
    engine.advance(10**7)
    assert methods_used[-1][0] is Method.HASHLIFE
    assert methods_used[-1][1] > 9_800_000


def test_a_far_glider_does_not_take_chaos_off_the_tiles(methods_used):
    board = soup_board(1024)
    cells = stepped(with_far_glider(board, 10**9), 1000)
    assert methods_used == [[Method.DIRECT, 1000]]
    assert cells.population() == stepped(board, 1000).population() + 5


def test_cells_too_far_apart_for_tiles_go_to_hashlife(methods_used):
    cells = stepped(with_far_glider(named("xs4_33"), 2**50), 4)
    assert (cells.population(), methods_used) == (9, [[Method.HASHLIFE, 4]])


@pytest.mark.parametrize("call", ["advance", "seek_cycle"])
def test_an_explosion_is_refused_long_before_it_fills_the_memory(monkeypatch, call):
    monkeypatch.setattr(selector, "_LAST_BUDGET", 10**8)
    engine = engine_for(soup_board(50, SEEDS), hashlife_bytes=1 << 24)
    with pytest.raises(BadInput, match=r"explodes: at about generation [34],\d00 .*HASHLIFE_BYTES"):
        getattr(engine, call)(10**6)
    assert engine.generation < 1500


def test_an_explosion_after_a_long_calm_is_found_by_shorter_leaps(monkeypatch):
    monkeypatch.setattr(selector, "_LAST_BUDGET", 10**8)
    cells = load("o$bo1000000bo$bo999999bo$o1000000bo$1000002bo!").origin
    engine = engine_for(Board(cells, SEEDS, PLANE), hashlife_bytes=1 << 22)
    with pytest.raises(BadInput, match="too large"):
        engine.advance(10**12)
    assert 500_000 < engine.generation < 505_000


def test_a_large_young_soup_goes_from_a_box_to_tiles(monkeypatch):
    monkeypatch.setattr(tiles_or_box, "_SMALLEST_BOX", 1 << 18)
    board, forms = soup_board(520), []
    stepper = tiles_or_box.TilesOrBox(board, Limits(), 1, never_stop)
    while stepper.generation < 4000:
        stepper.step(4000 - stepper.generation)
        forms.append(isinstance(stepper._form, TiledPlane))
    assert (forms[0], forms[-1]) == (False, True)
    assert summary(stepper.cells()) == summary(stepped(board, 4000, Method.HASHLIFE))


def test_an_explosion_that_will_fit_is_stepped():
    assert stepped(soup_board(50, SEEDS), 2000, hashlife_bytes=1 << 24).bounds().width > 4000


def test_regular_quadratic_growth_is_not_taken_for_an_explosion():
    cell = Board(Bitmap.from_array(drawn("O")), rule("1357", "1357"), PLANE)
    assert stepped(cell, 2**40, hashlife_bytes=1 << 24).population() == 8


def test_a_sparse_pattern_never_needs_tiles_for_a_long_run(methods_used):
    stepped(named("gosper-gun"), 10**9)
    assert methods_used == [[Method.HASHLIFE, 10**9]]


@pytest.mark.parametrize("topology", [PLANE, Topology(0, 300, True)])
def test_collecting_garbage_does_not_change_the_result(topology):
    board = soup_board(300, topology=topology)
    cramped = stepped(board, 2500, Method.HASHLIFE, hashlife_bytes=600_000)
    assert summary(cramped) == summary(stepped(board, 2500, Method.DIRECT))


@pytest.mark.parametrize("limit", [0, 1000, 100_000])
@pytest.mark.parametrize("topology", [PLANE, Topology(0, 50, True)])
def test_unbounded_growth_ends_in_an_error_that_names_the_setting(topology, limit):
    engine = engine_for(soup_board(50, SEEDS, topology), hashlife_bytes=limit)
    with pytest.raises(BadInput, match=r"too large.*LIFECTL_HASHLIFE_BYTES"):
        engine.advance(10**18)


def test_an_interrupted_step_leaves_a_true_generation():
    board = soup_board(100, SEEDS)
    engine = engine_for(board)
    engine.step(Method.HASHLIFE, 10)
    previous = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.05)
        with pytest.raises(KeyboardInterrupt):
            engine.step(Method.HASHLIFE, 10**9)
    finally:
        signal.signal(signal.SIGVTALRM, previous)
    engine.step(Method.HASHLIFE, 20)
    assert summary(engine.board().cells) == summary(plainly(board, 30))
