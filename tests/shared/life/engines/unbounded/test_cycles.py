from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.cycle import Cycle
from lifecore.life.engines import reference
from lifecore.life.engines.unbounded import cycles
from lifecore.life.rules.range_rule import RangeRule
from lifecore.life.rules.rule import LIFE, MooreRule, life_like
from lifecore.life.rules.tree_rule import as_tree
from tests.shared.life.engines.unbounded.worlds import (
    boards,
    engine_for,
    named,
    patch_of,
    summary,
    tubes,
)
from tests.shared.life.grids import drawn

DIEHARD = Board(Bitmap.from_array(drawn("......O. OO...... .O...OOO")), LIFE, PLANE)


def first_repeat(board, most):
    """By looking at every generation: where the search should stop, its cells, and the cycle."""
    seen, topology = {}, board.topology
    for generation in range(most + 1):
        if generation:
            board = reference.advance(board, 1)
        box = board.cells.bounds()
        if not box.area:
            return generation, summary(board.cells), Cycle(1)
        fixed = (topology.width and box.left, topology.height and box.top)
        phase = board.rule.phases()[board.generation % 2]
        shape = (*fixed, phase, box.width, board.cells.states(box).tobytes())
        if shape in seen:
            then, old = seen[shape]
            cycle = Cycle(generation - then, box.left - old.left, box.top - old.top)
            return generation, summary(board.cells), cycle
        seen[shape] = generation, box
    return most, summary(board.cells), None


@settings(max_examples=35)
@given(
    boards(st.just(PLANE) | tubes, st.just(LIFE), side=9),
    st.lists(st.integers(0, 120), min_size=1, max_size=5),
)
def test_the_search_stops_at_the_first_repeat_however_it_is_cut(board, cuts):
    engine = engine_for(board)
    cycle = next(filter(None, map(engine.seek_cycle, cuts)), None)
    found = engine.generation, summary(engine.board().cells), cycle
    assert found == first_repeat(board, sum(cuts))


@pytest.mark.parametrize("topology", [PLANE, Topology(0, 12, True)])
@pytest.mark.parametrize(
    "rule",
    [
        MooreRule(LIFE.table, 6),
        as_tree(LIFE),
        life_like({0, 1, 2, 3, 4, 7, 8}, {0, 1, 2, 3, 4, 6}),
        RangeRule(2, ((9, 11),), ((7, 13),)),
    ],
    ids=["Generations", "tree", "flashing", "range 2"],
)
def test_the_search_holds_for_every_family(rule, topology):
    ends = []
    for seed in range(3):
        board = patch_of(rule, topology, seed, seed, (7, 7))
        engine = engine_for(board)
        cycle = engine.seek_cycle(50) or engine.seek_cycle(100)
        ends.append((engine.generation - seed, summary(engine.board().cells), cycle))
        assert ends[-1] == first_repeat(board, 150)
    assert any(cycle for *_, cycle in ends)


@pytest.mark.parametrize(
    ("board", "generation", "cycle"),
    [
        (named("xs4_33"), 1, Cycle(1)),
        (named("xp2_7"), 2, Cycle(2)),
        (named("glider"), 4, Cycle(4, 1, 1)),
        (DIEHARD, 130, Cycle(1)),
        (named("glider", "B3/S23:T0,20"), 80, Cycle(80, 20, 0)),
        (named("glider", "B3/S23:T333,0"), 1332, Cycle(1332, 0, 333)),
    ],
)
def test_known_patterns_stop_where_they_should(board, generation, cycle):
    engine = engine_for(board)
    assert (engine.seek_cycle(10**6), engine.generation) == (cycle, generation)


def test_a_repeat_one_generation_too_late_is_not_reported_until_then():
    engine = engine_for(named("glider", "B3/S23:T0,20"))
    assert [engine.seek_cycle(79), engine.seek_cycle(1)] == [None, Cycle(80, 20, 0)]


def test_a_search_goes_on_finding_a_cycle_but_a_dead_world_stays_put():
    glider, dead = engine_for(named("glider")), engine_for(DIEHARD)
    assert [(glider.seek_cycle(9).period, glider.generation) for _ in "ab"] == [(4, 4), (4, 5)]
    assert [(dead.seek_cycle(999).period, dead.generation) for _ in "ab"] == [(1, 130), (1, 130)]


def test_advancing_starts_a_new_search():
    engine = engine_for(named("glider"))
    engine.seek_cycle(3)
    engine.advance(1)
    assert (engine.seek_cycle(100), engine.generation) == (Cycle(4, 1, 1), 8)


def test_a_period_past_the_limit_is_not_reported(monkeypatch):
    monkeypatch.setattr(cycles, "LONGEST_PERIOD", 80)
    periods = [
        engine_for(replace(named("glider"), topology=Topology(0, across, True))).seek_cycle(999)
        for across in (20, 21)
    ]
    assert periods == [Cycle(80, 20, 0), None]


def test_escaping_gliders_never_repeat():
    engine = engine_for(named("r-pentomino"))
    assert engine.seek_cycle(10**6) is None
    assert (engine.generation, engine.board().cells.population()) == (10**6, 116)
