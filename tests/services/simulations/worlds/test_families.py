"""Every rule family and grid on the workers, beside the reference stepper."""

import numpy as np
import pytest

from lifecore.life.cells.geometry import Viewport
from lifecore.life.engines import reference
from lifecore.world.boards import summary_of
from lifeservice.simulations.worlds.stepping import planning
from lifeservice.simulations.worlds.stepping.rounds import Slices
from lifeservice.simulations.worlds.storage import statistics
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from tests.services.simulations.worlds.pool import agrees, engine_at, spec
from tests.services.simulations.worlds.test_blocks import pool as blocks_pool  # noqa: F401
from tests.shared.life.kernel.families import FAMILIES, random_states

RULES = {
    "asymmetric, B0": str(FAMILIES["MAP with B0"]),
    "asymmetric, 3 states": str(FAMILIES["Generations MAP"]),
    "range 3, 4 states": str(FAMILIES["diamond, 4 states"]),
    "table": "WireWorld",
}
every_rule = pytest.mark.parametrize("rule", RULES.values(), ids=RULES)


@pytest.fixture
def rounds(monkeypatch):
    """Every round that is planned, blocks apart. The plane is shared whatever the gain."""
    planned, next_round = [], planning.next_round

    def recorded(*arguments):
        planned.append(next_round(*arguments))
        return planned[-1]

    monkeypatch.setattr(planning, "next_round", recorded)
    monkeypatch.setattr(planning, "_PLANE_GAIN", 0)
    monkeypatch.setattr(planning, "_PLANE_GROWTH", 100)
    monkeypatch.setattr(planning, "_generations", lambda *_: 7)
    monkeypatch.setattr(statistics, "_SMALL_CELLS", 0)
    return planned


def random_world(rule, topology, width=150, height=70):
    states = random_states(spec("glider", rule=rule).rule, width, height)
    return spec(states, rule=rule, topology=topology)


def check(pool, world, state, generations):
    """The state, the stored cells, a viewer's frame and a replay are all the reference's."""
    board = reference.advance(world.board(), generations)
    assert dict(summary_of(board)).items() <= state.items()
    view = Viewport(-70, -30, 130, 50)
    frame = pool.client.watch("w").frame(view)
    assert np.array_equal(frame.density_map > 0, board.cells.states(view.box) > 0)
    assert frame.states is None or np.array_equal(frame.states, board.cells.states(view.box))
    assert pool.client.verify("w") is None


@every_rule
@pytest.mark.parametrize("topology", ["bounded", "torus"])
def test_slices_carry_every_family(pool, rounds, always_saving, rule, topology):
    world = pool.create(random_world(rule, topology))
    pool.step(9)
    pool.lose_scratch()
    check(pool, world, pool.step(11), 20)
    assert Checkpoints(pool.stores.log, pool.head.uid).all()
    assert {len(each.tasks) for each in rounds if isinstance(each, Slices)} == {3}


@every_rule
def test_blocks_carry_every_family(blocks_pool, rule):  # noqa: F811
    world = blocks_pool.create(random_world(rule, "torus", 256, 96))
    state = blocks_pool.step(40)
    assert len(blocks_pool.runs.run().grid.columns) == 3
    check(blocks_pool, world, state, 40)
    blocks_pool.names = ["a", "b"]
    check(blocks_pool, world, blocks_pool.step(3), 43)


@pytest.mark.parametrize("topology", ["klein", "cross-surface", "sphere"])
def test_a_twisted_grid_is_stepped_whole(pool, rounds, topology):
    world = pool.create(random_world(RULES["asymmetric, 3 states"], topology, 90, 90))
    check(pool, world, pool.step(20), 20)
    assert {each.kind for each in rounds} == {"whole"}


def test_a_soup_of_several_states_is_reseeded_and_searched_in_slices(pool, rounds):
    world = pool.create(spec(size="100x90", rule="23/3/6", reseed=True))
    engine = engine_at(world, 300)
    assert agrees(pool.step(300), engine)
    cycle, state = engine.seek_cycle(200), pool.step(200, until_stable=True)
    assert agrees(state, engine)
    assert state["period"] == (cycle and cycle.period)


@every_rule
def test_the_plane_is_shared_under_every_family(pool, rounds, always_saving, short_rounds, rule):
    world = pool.create(spec(size="150x70", rule=rule, topology="plane"))
    pool.step(9)
    pool.lose_scratch()
    check(pool, world, pool.step(12), 21)
    assert any(isinstance(each, Slices) and len(each.tasks) == 3 for each in rounds)


def test_a_pattern_on_the_plane_goes_to_one_engine_first(pool, rounds, short_rounds):
    world = pool.create(random_world("B3/S23", "plane"))
    assert agrees(pool.step(60), engine_at(world, 60))
    assert [each.kind for each in rounds[:2]] == ["whole", "slices"]


def test_a_plane_that_has_spread_out_goes_back_to_one_engine(pool, rounds, monkeypatch):
    monkeypatch.setattr(planning, "_PLANE_GROWTH", 1.3)
    world = pool.create(spec(size="150x70", topology="plane"))
    assert agrees(pool.step(10**6), engine_at(world, 10**6))
    assert (rounds[0].kind, rounds[-1].kind) == ("slices", "whole")


def test_a_shared_plane_may_die_out(pool, rounds):
    pool.create(spec(size="150x70", topology="plane", rule="B/S8"))
    assert pool.step(10**9)["population"] == 0
    assert rounds[0].kind == "slices"
