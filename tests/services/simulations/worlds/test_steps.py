"""However a step is cut into rounds and slices, it gives what one engine gives."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import Box
from lifeservice import Command
from lifeservice.errors import Failed, Refused
from lifeservice.simulations.worlds.commands import cancel_request, seed_for
from lifeservice.simulations.worlds.stepping import planning
from lifeservice.simulations.worlds.stepping.geometry import Geometry
from lifeservice.simulations.worlds.stepping.run import Throughput
from lifeservice.simulations.worlds.storage.reader import GridReader
from tests.services.simulations.worlds.pool import agrees, engine_at, spec
from tests.support.by_hand import step_request

SLICED, WHOLE = {"size": "100x90"}, {"size": "30x20"}
BLOCK = b"x = 2, y = 2\n2o$2o!"


@settings(max_examples=25)
@given(
    width=st.integers(1, 200),
    height=st.integers(1, 120),
    topology=st.sampled_from(["bounded", "torus"]),
    density=st.sampled_from([0.02, 0.1, 0.35]),
    reseed=st.booleans(),
    steps=st.lists(st.tuples(st.integers(0, 90), st.booleans(), st.integers(1, 4)), max_size=3),
)
def test_any_steps_on_any_workers_equal_one_engine(
    pool, width, height, topology, density, reseed, steps
):
    options = {"topology": topology, "density": density, "reseed": reseed}
    engine = engine_at(pool.create(spec(size=f"{width}x{height}", **options)))
    for generations, until_stable, workers in steps:
        pool.names = list("abcd"[:workers])
        engine = engine_at(spec(size=f"{width}x{height}", **options), engine.generation)
        cycle = (engine.seek_cycle if until_stable else engine.advance)(generations)
        state = pool.step(generations, until_stable)
        assert agrees(state, engine)
        assert state["period"] == (cycle and cycle.period)
    assert pool.client.verify("w") is None
    pool.client.delete("w")


def test_a_period_longer_than_a_round_is_found_at_its_first_repeat(pool, short_rounds):
    pool.create(spec("glider", size="64x64", topology="torus"))
    state = pool.step(1000, until_stable=True)
    assert (state["generation"], state["period"]) == (256, 256)
    assert pool.step(1000, until_stable=True)["generation"] == 512


def test_slices_are_reseeded_as_one_grid_is(pool):
    world = pool.create(spec(BLOCK, reseed=True, **SLICED))
    assert agrees(pool.step(400), engine_at(world, 400))
    assert pool.head.view["population"] != 4


@pytest.mark.parametrize(
    "world",
    [
        {"pattern": "r-pentomino"},
        {"pattern": "acorn", "rule": "B3/S23:T0,40"},
        {"size": "40x30", "topology": "plane"},
        {"pattern": b"x = 0, y = 0\n!"},
        {"pattern": b"#Life 1.06\n0 0\n1 0\n2 0\n900000000 5\n"},
        {"pattern": b"#CXRLE Gen=100\nx = 3, y = 1\n3o!", **SLICED},
        {"pattern": np.eye(90, 100), "topology": "torus", "rule": "B0124/S25"},
    ],
)
def test_every_kind_of_origin_steps_and_verifies(pool, world):
    world = pool.create(spec(**world))
    pool.step(7)
    pool.lose_scratch()
    assert agrees(pool.step(40), engine_at(world, 47))
    assert pool.client.verify("w") is None


def test_a_spaceship_s_period_comes_with_its_displacement(pool):
    pool.create(spec("glider"))
    state = pool.step(None, until_stable=True)
    assert (state["period"], abs(state["dx"]), abs(state["dy"])) == (4, 1, 1)
    assert pool.client.verify("w") is None


@pytest.mark.parametrize("world", [{"pattern": "glider"}, {"pattern": BLOCK, **SLICED}])
def test_generations_pass_64_bits(pool, world):
    world = pool.create(spec(**world))
    assert agrees(pool.step(2**70), engine_at(world, 2**70))


def test_a_worker_reads_back_only_the_halos_of_its_slice(pool, short_rounds, monkeypatch):
    pool.create(spec(size="64x960"))
    id = pool.start(100)
    pool.reach(20)
    fetched, fetch = [], GridReader._fetch
    monkeypatch.setattr(
        GridReader, "_fetch", lambda r, names: fetched.extend(names) or fetch(r, names)
    )
    pool.finish(id)
    assert 0 < len(fetched) <= 8 * 4 + 8  # Of 8 rounds of 32 chunks.


def test_a_worker_added_during_a_step_takes_slices(pool, short_rounds):
    world, pool.names = pool.create(spec(**SLICED)), ["a"]
    id = pool.start(300)
    pool.reach(1)
    pool.names.append("b")
    pool.run_until(lambda: pool.runs.run().round.workers == ("a", "b"))
    assert agrees(pool.finish(id), engine_at(world, 300))


def test_slices_follow_the_workers_speeds_and_never_outgrow_their_limit():
    throughput = Throughput(speeds={"a": 30e9, "b": 10e9})
    cuts, owners = planning._slices(Geometry(Box.centred(8192, 8192)), ["a", "b"], throughput)
    assert (owners, cuts[1] / cuts[2]) == (("a", "b"), pytest.approx(0.75, abs=0.02))
    cuts, _ = planning._slices(Geometry(Box.centred(65536, 65536)), ["a", "b"], throughput)
    assert len(cuts) - 1 == 16


@pytest.mark.parametrize("size", [SLICED, WHOLE])
def test_a_cancel_ends_its_step_at_the_last_round_and_the_next_still_runs(pool, short_rounds, size):
    world = pool.create(spec(reseed=True, **size))
    long, queued = pool.start(10**9), pool.start(5)
    reached = pool.reach(20)
    pool.poll()
    assert pool.head.progress == {"done": reached, "total": 10**9}
    assert agrees(pool.cancel(), engine_at(world, reached))
    assert pool.client.outcome(long).events[-1]["data"]["reason"] == "cancelled"
    assert agrees(pool.finish(queued), engine_at(world, reached + 5))


def test_a_cancel_that_overtakes_its_step_ends_it_with_no_step_worker(pool):
    pool.create(spec(**WHOLE))
    step = step_request("w", 10**9)
    pool.client.stores.log.append(step)
    pool.cancel()
    assert pool.client.outcome(step.id).state["generation"] == 0
    assert pool.step(3)["generation"] == 3


def test_a_late_cancel_spares_the_next_step(pool):
    pool.create(spec(**WHOLE))
    with pytest.raises(Refused, match="no step to cancel"):
        pool.cancel()
    first = pool.start(5)
    late = cancel_request(pool.stores.log, pool.head, "late")
    pool.finish(first)
    second = pool.start(5)
    pool.client.stores.log.append(late)
    pool.poll()
    assert pool.finish(second)["generation"] == 10


def test_a_repeated_creation_matches_even_with_a_chosen_seed(pool):
    assert seed_for("key") == 2551124860
    for _ in range(2):
        pool.create(spec(seed=seed_for("key")), id="key")
    assert pool.head.version == 1
    with pytest.raises(BadInput, match="something else"):
        pool.create(spec(seed=2), id="key")
    with pytest.raises(Refused, match="already named"):
        pool.create(spec())


@pytest.mark.parametrize(
    ("most", "generation", "reason"), [(5000, 1103, "settled"), (500, 500, "done")]
)
def test_a_step_stops_where_the_world_settles(pool, most, generation, reason):
    world = pool.create(spec("r-pentomino"))
    pool.step(20)
    pool.lose_scratch()
    id = pool.client.store(Command("w", "step", {"generations": most - 20, "until_settled": True}))
    assert agrees(pool.finish(id), engine_at(world, generation))
    assert pool.client.outcome(id).events[-1]["data"]["reason"] == reason
    assert pool.client.verify("w") is None


def test_a_world_whose_objects_cannot_be_told_apart_fails_to_settle(pool):
    pool.create(spec(size="30x20", rule="/2/3"))
    id = pool.client.store(Command("w", "step", {"until_settled": True}))
    with pytest.raises(Failed, match="use lifectl life identify"):
        pool.finish(id)
    assert pool.head.view["generation"] == 0
