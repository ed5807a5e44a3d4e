"""Whatever is lost, late or doubled, a step ends with the right cells or a clear failure."""

import random
import weakref
from contextlib import suppress

import pytest
from redis.exceptions import ResponseError

from lifecore.errors import BadInput
from lifecore.world.packing import compress, decompress
from lifeservice.errors import Failed, Unreachable
from lifeservice.jobs import obstacles
from lifeservice.jobs.board import SERVER_ERRORS
from lifeservice.simulations.worlds.stepping import job
from lifeservice.simulations.worlds.stepping.decompositions import base, whole
from lifeservice.simulations.worlds.stepping.run import Cancelled, transition
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.store import keys
from tests.services.simulations.worlds.pool import Died, agrees, engine_at, spec

pytestmark = pytest.mark.usefixtures("short_rounds")

SLICED, WHOLE = {"size": "100x90"}, {"size": "30x20", "topology": "torus"}


def raising(error):
    def fail(*_, **__):
        raise error

    return fail


def die_in_a_job(pool, name, monkeypatch, where=(RunStore, "report")):
    with monkeypatch.context() as patch, suppress(Died):
        patch.setattr(*where, raising(Died))
        pool.turn(name)
    pool.replace(name)
    pool.poll()


def grids(pool):
    return pool.stores.scratch.keys("lifectl:world:*:grid:*")


def test_a_dead_worker_costs_only_its_slice(pool, monkeypatch):
    world = pool.create(spec(**SLICED))
    id = pool.start(10)
    for name in "aab":  # The first job plans the round.
        pool.turn(name)
    die_in_a_job(pool, "c", monkeypatch)
    assert len(pool.runs.read().unfinished()) == 1
    assert pool.turn("a")
    assert agrees(pool.client.outcome(id, timeout=1).state, engine_at(world, 10))


def test_a_slow_worker_is_overtaken_and_its_late_result_leaves_nothing(pool, monkeypatch):
    world, write = pool.create(spec(**SLICED)), base.write_fields
    id = pool.start(50)
    pool.turn("a")

    def freeze_then_write(*arguments):
        monkeypatch.setattr(base, "write_fields", write)
        pool.seconds_skipped = 1
        pool.turn("a"), pool.turn("b"), pool.poll()
        assert agrees(pool.finish(id), engine_at(world, 50))
        write(*arguments)

    monkeypatch.setattr(base, "write_fields", freeze_then_write)
    pool.turn("c")
    assert pool.head.view["generation"] == 50
    assert len(grids(pool)) == 1


@pytest.mark.parametrize("until_stable", [False, True])
@pytest.mark.parametrize("size", [SLICED, WHOLE])
@pytest.mark.parametrize("seed", range(2))
def test_random_faults_change_nothing(pool, monkeypatch, always_saving, seed, size, until_stable):
    chance, world = random.Random(seed), pool.create(spec(seed=seed, reseed=bool(seed), **size))
    scratch, uid = pool.stores.scratch, pool.head.uid
    places = [
        (RunStore, "report"),
        (base, "write_fields"),
        (job, "transition"),
        (RunStore, "call_workers"),
    ]
    faults = [
        lambda: die_in_a_job(pool, chance.choice(pool.names), monkeypatch, chance.choice(places)),
        lambda: scratch.delete("lifectl:rq:queue:slices"),
        lambda: pool.runs.call_workers(3, behind=0),
        lambda: [scratch.delete(key) for key in sorted(grids(pool))[:1]],
        lambda: pool.stores.log.redis.delete(keys.part(uid, "cache")),
        pool.lose_scratch,
        pool.poll,
    ]
    chosen = iter(chance.choice(faults + [int] * 9) for _ in range(70))

    def fault():
        next(chosen, int)()
        assert len(grids(pool)) <= 3

    engine = engine_at(world)
    cycle = (engine.seek_cycle if until_stable else engine.advance)(80)
    state = pool.finish(pool.start(80, until_stable), fault)
    assert agrees(state, engine)
    assert state["period"] == (cycle and cycle.period)
    assert pool.client.verify("w") is None


@pytest.mark.parametrize("until_stable", [False, True])
def test_a_long_step_resumes_from_its_last_checkpoint(pool, always_saving, until_stable):
    pool.create(spec("glider", size="64x64", topology="torus"))
    id = pool.start(256, until_stable)
    pool.reach(50)
    pool.lose_scratch()
    pool.poll()
    assert (pool.runs.run().grid.place, pool.runs.run().grid.generation) == ("checkpoint", 40)
    assert pool.finish(id)["period"] == (256 if until_stable else None)


def test_a_cancel_right_after_a_restart_keeps_the_work_that_was_saved(pool, always_saving):
    world = pool.create(spec(**SLICED))
    pool.start(10**6)
    pool.reach(50)
    pool.lose_scratch()
    assert agrees(pool.cancel(), engine_at(world, 40))


def test_a_run_that_was_stopped_for_a_history_lost_in_a_failover_starts_again(pool):
    world = pool.create(spec(**SLICED))
    id = pool.start(60)
    pool.reach(20)
    runs = RunStore(pool.stores.scratch, pool.head.uid)
    run = runs.run()
    assert runs.move(run, transition(run, Cancelled()))
    assert agrees(pool.finish(id), engine_at(world, 60))


def test_a_damaged_checkpoint_is_dropped(pool, always_saving):
    world = pool.create(spec(**SLICED))
    pool.step(25)
    checkpoints = Checkpoints(pool.stores.log, pool.head.uid)
    damaged = checkpoints.all()[-1]
    checkpoints.write({f"{damaged.token}:3": b"rubbish"})
    assert "is damaged" in pool.client.verify("w").detail
    pool.lose_scratch()
    assert agrees(pool.step(5), engine_at(world, 30))
    assert pool.client.verify("w") is None


@pytest.mark.parametrize("size", [SLICED, WHOLE])
def test_a_job_that_always_kills_its_worker_fails_its_step_alone(pool, monkeypatch, size):
    world = pool.create(spec(**size))
    deadly, queued = pool.start(10**6), pool.start(5)
    reached = pool.reach(10)
    for _ in range(100):
        if pool.head.answered["main"] < 2:
            die_in_a_job(pool, next(iter(pool.paused), pool.names[0]), monkeypatch)
    with pytest.raises(Failed, match=f"stopped at generation {reached}.*died 9 times"):
        pool.client.outcome(deadly, timeout=1)
    assert agrees(pool.finish(queued), engine_at(world, reached + 5))


@pytest.mark.parametrize(
    ("error", "message"),
    [(BadInput("Set LIFECTL_X."), "Set LIFECTL_X"), (MemoryError(), "MemoryError")],
)
def test_an_engine_s_error_ends_the_step_and_the_world_can_go_on(pool, monkeypatch, error, message):
    world = pool.create(spec(**WHOLE))
    with monkeypatch.context() as patch, pytest.raises(Failed, match=message):
        patch.setattr(whole, "open_engine", raising(error))
        pool.step(5)
    assert agrees(pool.step(5), engine_at(world, 5))


@pytest.mark.parametrize("size", [SLICED, WHOLE])
def test_a_pattern_that_is_not_the_one_stored_is_never_stepped(pool, size):
    pool.create(spec("glider", **size))
    redis, key = pool.stores.log.redis, keys.part(pool.head.uid, "attachment")
    redis.hset(key, "0", compress(b"\7" + decompress(redis.hget(key, "0"))[1:]))
    with pytest.raises(Failed, match="Restore a backup"):
        pool.step(5)
    assert pool.client.verify("w").version == 1


@pytest.mark.parametrize("arguments", [(), (7,), ("*",), ("nobody",), ({"a": 1}, [], None)])
def test_forged_arguments_do_nothing(client, arguments):
    assert not list(job.work(client.stores, *arguments))
    assert not client.stores.scratch.keys() and not client.stores.log.redis.keys()


def test_deleting_a_world_in_mid_step_leaves_none_of_it(pool, always_saving):
    pool.create(spec(**SLICED))
    pool.start(1000)
    pool.reach(30)
    head = pool.head
    pool.client.delete("w")
    while pool.turn("a"):
        pass
    Checkpoints(pool.stores.log, head.uid).write({"late:0": b""})
    for server in (pool.stores.scratch, pool.stores.log.redis):
        assert not server.keys(f"*{head.uid}*")


def test_what_a_step_leaves_in_scratch_is_prefixed_and_expires(pool):
    pool.create(spec(**SLICED))
    pool.step(30)
    left = set(pool.stores.scratch.keys()) - set(pool.stores.scratch.keys("lifectl:rq:*"))
    assert len(left - {b"lifectl:canary"}) == 2
    assert all(key.startswith(b"lifectl:") and pool.stores.scratch.ttl(key) > 0 for key in left)


@pytest.mark.parametrize("size", [SLICED, WHOLE])
@pytest.mark.parametrize(
    "error", [ResponseError("BUSY Redis is busy"), Unreachable("The server is LOADING.")]
)
@pytest.mark.parametrize("can_release", [True, False])
def test_a_server_s_errors_hold_a_step_up_and_never_fail_it(
    pool, monkeypatch, size, error, can_release
):
    world = pool.create(spec(**size))
    id, failures = pool.start(40), 0
    with monkeypatch.context() as patch:
        patch.setattr(base, "write_fields", raising(error))
        while failures < 40:
            with patch.context() as inner:
                if not can_release:
                    inner.setattr(RunStore, "release", raising(error))
                try:
                    pool.turn("a")
                except type(error):
                    failures += 1
            # The worker lives, and no longer has the job.
            pool.seconds_skipped += 10
            pool.has_jobs = False
            pool.poll()
            assert pool.head.busy
    assert str(error) in obstacles.latest(pool.stores.scratch, pool.head.uid)
    assert agrees(pool.finish(id), engine_at(world, 40))


def test_a_step_outlasts_a_server_that_keeps_refusing_writes(pool):
    world, scratch = pool.create(spec(**SLICED)), pool.stores.scratch
    id = pool.start(300)
    scratch.retry_seconds = pool.stores.log.redis.retry_seconds = 0
    for _ in range(30):
        scratch.config_set("min-replicas-to-write", 1)
        try:
            with pytest.raises(SERVER_ERRORS):
                pool.poll()
        finally:
            scratch.config_set("min-replicas-to-write", 0)
        pool.turn("a")
    assert agrees(pool.finish(id), engine_at(world, 300))


@pytest.mark.parametrize("stop", ["cancel", "delete"])
def test_an_engine_is_stopped_in_mid_call_and_freed(pool, monkeypatch, stop):
    class NeverReturns:
        generation = 0

        def __init__(self, *_, check_stop):
            self.check_stop = check_stop
            engines.add(self)

        def advance(self, _):
            pool.cancel() if stop == "cancel" else pool.client.delete("w")
            while True:
                self.check_stop()

    engines = weakref.WeakSet()
    monkeypatch.setattr(whole, "open_engine", NeverReturns)
    pool.create(spec(**WHOLE))
    pool.start(10**9)
    uid = pool.head.uid
    pool.run_until(lambda: not ((head := pool.stores.log.head(uid)) and head.busy))
    assert not pool.paused and not engines
