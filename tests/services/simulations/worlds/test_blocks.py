"""Rounds of blocks give what slices give, and fall back on slices when a worker fails them."""

import random
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from redis.client import Pipeline

from lifecore.life.cells.geometry import Box, Viewport
from lifeservice.jobs import board
from lifeservice.simulations.worlds.creation import create_request
from lifeservice.simulations.worlds.queries.history import History
from lifeservice.simulations.worlds.queries.watching import Watcher
from lifeservice.simulations.worlds.stepping import block_planning, planning, throughput
from lifeservice.simulations.worlds.stepping.decompositions import blocks
from lifeservice.simulations.worlds.stepping.run import Stalled, Throughput, transition
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.reader import GridReader
from tests.services.simulations.worlds.pool import Died, agrees, engine_at, spec
from tests.support.by_hand import step_request

SIZE = {"size": "256x96"}


@pytest.fixture
def pool(pool, monkeypatch):
    """Four workers, who use blocks at once: two by two, with three intervals of 8 in a round."""
    blocks_instead = block_planning.blocks_instead

    def cut_short(slices, run, *others):
        round = blocks_instead(
            slices, run.but(throughput=run.throughput.but(speeds={"a": 1e9})), *others
        )
        return round and round.model_copy(update={"generations": min(round.generations, 24)})

    monkeypatch.setattr(block_planning, "blocks_instead", cut_short)
    monkeypatch.setattr(planning, "_generations", lambda *_: 10)
    monkeypatch.setattr(block_planning, "_BLOCKS_GAIN", 0)
    monkeypatch.setattr(
        block_planning,
        "_block_seconds",
        lambda _, blocks, __: 1 / len(blocks.tasks) / squareness(blocks),
    )
    for name, value in {
        "EXCHANGE_INTERVAL": 8,
        "_NARROWEST": 64,
        "_LOWEST": 4,
        "_FEWEST_BLOCKS": 2,
    }.items():
        monkeypatch.setattr(block_planning, name, value)
    monkeypatch.setattr(planning, "ROUND_SECONDS", 100)
    monkeypatch.setattr(blocks, "_POLL_SECONDS", 0.001)
    monkeypatch.setattr(board, "STOP_CHECK_SECONDS", 0)
    pool.stores.scratch.config_set("hz", 500)  # A wait for mail ends no sooner than its next tick.
    pool.names = list("abcd")
    return pool


def squareness(blocks):
    return min(len(blocks.cuts), len(blocks.columns))


def round_kind(pool):
    run = pool.runs.run()
    return run.round and run.round.kind


def into_blocks(pool):
    """Until one round has stood, and every worker is in the middle of a block."""
    pool.reach(24)
    pool.run_until(lambda: round_kind(pool) == "blocks" and len(pool.paused) == len(pool.names))


@settings(max_examples=15)
@given(
    width=st.integers(64, 400) | st.sampled_from([128, 256]),
    height=st.integers(40, 120),
    topology=st.sampled_from(["bounded", "torus"]),
    steps=st.lists(st.tuples(st.integers(11, 70), st.integers(2, 6)), min_size=1, max_size=2),
)
def test_any_blocks_equal_one_engine(pool, width, height, topology, steps):
    engine = engine_at(pool.create(spec(size=f"{width}x{height}", topology=topology)))
    for generations, workers in steps:
        pool.names = list("abcdef"[:workers])
        engine.advance(generations)
        assert agrees(pool.step(generations), engine)
        assert pool.runs.run().grid.columns
    assert pool.client.verify("w") is None
    pool.client.delete("w")


def test_a_worker_that_keeps_its_block_reads_no_cells(pool, monkeypatch):
    world = pool.create(spec(**SIZE))
    id = pool.start(200)
    pool.reach(30)
    assert (len(pool.runs.run().round.cuts), len(pool.runs.run().round.columns)) == (3, 3)
    with monkeypatch.context() as patch:
        patch.delattr(GridReader, "_fetch")
        assert agrees(pool.finish(id), engine_at(world, 200))


def test_a_change_to_a_border_that_is_posted_twice_is_made_once(pool, monkeypatch):
    world, push = pool.create(spec(**SIZE)), Pipeline.rpush

    def push_messages_twice(pipe, key, *values):
        return push(pipe, key, *(values * 2 if ":mail:" in key else values))

    monkeypatch.setattr(Pipeline, "rpush", push_messages_twice)
    assert agrees(pool.step(400), engine_at(world, 400))
    assert pool.runs.run().grid.columns


def test_a_worker_added_during_a_step_gets_a_block(pool):
    world = pool.create(spec(**SIZE))
    id = pool.start(150)
    into_blocks(pool)
    pool.names += ["e", "f"]
    pool.run_until(lambda: len(pool.runs.run().round.tasks) == 6)
    assert round_kind(pool) == "blocks"
    assert agrees(pool.finish(id), engine_at(world, 150))


@pytest.mark.parametrize("kind", ["blocks", "slices"])
def test_a_slow_worker_that_misses_a_round_regains_trust_by_degrees(pool, monkeypatch, kind):
    if kind == "slices":
        monkeypatch.setattr(block_planning, "blocks_instead", lambda *_: None)
    pool.create(spec(**SIZE))
    pool.start(10**6)
    speeds = dict.fromkeys(pool.names, 1e9) | {"slow": 1e7, "nearly": 0.99e9}
    with monkeypatch.context() as patch:
        patch.setattr(throughput, "measure", lambda *_: Throughput(speeds=speeds))
        pool.reach(24)
    monkeypatch.setattr(throughput, "_WORTH_TIMING", 1000)
    pool.reach(48)
    run = pool.runs.run()
    assert round_kind(pool) == kind
    assert 1e7 < run.throughput.speeds["slow"] < 1.1e7
    assert "nearly" not in run.throughput.speeds


def test_what_blocks_wrote_can_be_watched_saved_and_sliced(pool, always_saving):
    engine = engine_at(pool.create(spec(**SIZE)), 34)
    pool.step(34)
    cells, watcher = engine.board().cells, Watcher(pool.stores, pool.head)
    for view in (Viewport(-70, -9, 90, 20), Viewport(-128, -48, 4, 2, 64)):
        assert (watcher.frame(view).density_map == cells.density_map(view)).all()

    pool.run_until(lambda: not round_kind(pool))
    assert pool.runs.run().grid.columns
    assert Checkpoints(pool.stores.log, pool.head.uid).all()[-1].generation == 34
    assert pool.client.verify("w") is None
    engine.advance(5)
    assert agrees(pool.step(5, until_stable=True), engine)


def test_a_near_view_fetches_only_the_segments_it_touches(pool, monkeypatch):
    pool.create(spec(**SIZE))
    pool.step(34)
    fetched, fetch = [], GridReader._fetch
    monkeypatch.setattr(
        GridReader, "_fetch", lambda r, names: fetched.extend(names) or fetch(r, names)
    )
    History(pool.stores, pool.head).from_nearest(34, lambda each: each.crop(Box(5, -48, 9, 4)))
    assert fetched == ["0.1", "1.1"]


def test_a_dead_worker_costs_the_round_and_slices_go_on(pool):
    world = pool.create(spec(**SIZE))
    id = pool.start(100)
    into_blocks(pool)
    pool.replace("b")
    pool.poll()
    assert pool.runs.run().round is None
    pool.run_until(lambda: round_kind(pool))
    assert (round_kind(pool), pool.runs.run().grid.generation) == ("slices", 24)
    assert agrees(pool.finish(id), engine_at(world, 100))


def test_the_neighbours_of_a_frozen_worker_give_up_and_it_does_no_harm_on_waking(pool, monkeypatch):
    monkeypatch.setattr(blocks, "TIMEOUT_SECONDS", 0.02)
    world = pool.create(spec(**SIZE))
    id = pool.start(100)
    into_blocks(pool)
    frozen = pool.paused.pop("b")
    pool.names.remove("b")
    pool.run_until(lambda: pool.runs.run().throughput.stalls)
    pool.reach(30)
    list(frozen)
    assert agrees(pool.finish(id), engine_at(world, 100))
    mail = pool.stores.scratch.keys("lifectl:world:*:mail:*")
    assert mail and all(pool.stores.scratch.ttl(key) > 0 for key in mail)


def test_blocks_are_tried_again_after_a_back_off_and_a_round_that_finishes_resets_it(pool):
    pool.create(spec(**SIZE))
    pool.start(10**6)
    into_blocks(pool)
    run = pool.runs.run()
    stalled = transition(run, Stalled())
    pool.runs.move(run, stalled.but(throughput=stalled.throughput.but(backoff_seconds=1e-9)))
    pool.reach(35)
    assert pool.runs.run().grid.columns
    assert (pool.runs.run().grid.generation, pool.runs.run().throughput.stalls) == (24 + 10 + 24, 0)


def test_a_cancel_frees_every_worker(pool):
    world = pool.create(spec(**SIZE))
    pool.start(10**6)
    into_blocks(pool)
    assert agrees(pool.cancel(), engine_at(world, 24))
    for name in pool.names:
        pool.turn(name)
    assert not pool.paused


@pytest.mark.parametrize("why", ["reseeds", "seeks a period", "has company"])
def test_a_world_keeps_to_slices_if_it(pool, why):
    pool.create(spec(reseed=why == "reseeds", **SIZE))
    if why == "has company":
        pool.client.stores.log.append(create_request(pool.stores, "other", spec(**SIZE), "other"))
        pool.client.stores.log.append(step_request("other", 10**6))
    kinds = set()
    pool.finish(pool.start(50, why == "seeks a period"), lambda: kinds.add(round_kind(pool)))
    assert kinds - {None} == {"slices"}


@pytest.mark.parametrize("seed", [0, *(pytest.param(n, marks=pytest.mark.slow) for n in (1, 2))])
def test_random_faults_change_nothing(pool, monkeypatch, seed):
    monkeypatch.setattr(blocks, "TIMEOUT_SECONDS", 0.01)
    monkeypatch.setattr("lifeservice.simulations.worlds.stepping.run._BACKOFF_SECONDS", 1e-9)
    chance, world = random.Random(seed), pool.create(spec(topology="torus", **SIZE))
    scratch, kinds = pool.stores.scratch, set()

    def die(*_):
        raise Died

    def kill():
        name = chance.choice(pool.names)
        with monkeypatch.context() as patch, suppress(Died):
            patch.setattr(*chance.choice([(RunStore, "report"), (blocks, "segment_name")]), die)
            pool.turn(name)
        pool.replace(name)

    def repeat_messages():
        for key in scratch.keys("*:mail:*"):
            scratch.rpush(key, scratch.lindex(key, 0))

    faults = [
        kill,
        repeat_messages,
        lambda: [scratch.delete(key) for key in sorted(scratch.keys("*:mail:*"))[:1]],
        lambda: scratch.delete("lifectl:rq:queue:slices"),
        pool.lose_scratch,
    ]
    chosen = iter(chance.choice(faults + [int] * 60) for _ in range(300))

    def fault():
        next(chosen, int)()
        pool.poll()
        kinds.add(round_kind(pool) if pool.runs.run() else None)

    assert agrees(pool.finish(pool.start(150), fault), engine_at(world, 150))
    assert "blocks" in kinds
