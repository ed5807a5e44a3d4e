"""Whatever is lost, late or doubled, a step ends with the right cells or a clear failure."""

import random
from contextlib import suppress

import pytest

from lifecore.errors import BadInput
from lifecore.world.packing import compress, decompress
from lifeservice.errors import Failed
from lifeservice.simulations.worlds.stepping import job, parts
from lifeservice.simulations.worlds.stepping.process import call_workers
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.ledger import Ledger
from lifeservice.store import keys
from tests.services.simulations.worlds.crew import Died, agrees, engine_at, plan

pytestmark = pytest.mark.usefixtures("short_rounds")

SLICED, WHOLE = {"size": "100x90"}, {"size": "30x20", "topology": "torus"}


def raising(error):
    def fail(*_):
        raise error

    return fail


def die_in_a_job(crew, name, monkeypatch, where=(Ledger, "report")):
    with monkeypatch.context() as patch, suppress(Died):
        patch.setattr(*where, raising(Died))
        crew.turn(name)
    crew.replace(name)
    crew.poll()


def grids(crew):
    return crew.stores.scratch.keys("lifectl:world:*:grid:*")


def test_a_dead_worker_costs_only_its_slice(crew, monkeypatch):
    world = crew.create(plan(**SLICED))
    id = crew.start(10)
    for name in "aab":  # The first job plans the round.
        crew.turn(name)
    die_in_a_job(crew, "c", monkeypatch)
    assert len(crew.ledger.read().unfinished()) == 1
    assert crew.turn("a")
    assert agrees(crew.client.outcome(id, timeout=1).state, engine_at(world, 10))


def test_a_slow_worker_is_overtaken_and_its_late_result_leaves_nothing(crew, monkeypatch):
    world, write = crew.create(plan(**SLICED)), parts.write_fields
    id = crew.start(50)
    crew.turn("a")

    def freeze_then_write(*arguments):
        monkeypatch.setattr(parts, "write_fields", write)
        crew.seconds_skipped = 1
        crew.turn("a"), crew.turn("b"), crew.poll()
        assert agrees(crew.finish(id), engine_at(world, 50))
        write(*arguments)

    monkeypatch.setattr(parts, "write_fields", freeze_then_write)
    crew.turn("c")
    assert crew.head.view["generation"] == 50
    assert len(grids(crew)) == 1


@pytest.mark.parametrize("until_stable", [False, True])
@pytest.mark.parametrize("size", [SLICED, WHOLE])
@pytest.mark.parametrize("seed", range(2))
def test_random_faults_change_nothing(crew, monkeypatch, always_saving, seed, size, until_stable):
    chance, world = random.Random(seed), crew.create(plan(seed=seed, reseed=bool(seed), **size))
    scratch, uid = crew.stores.scratch, crew.head.uid
    places = [(Ledger, "report"), (parts, "write_fields"), (job, "close"), (job, "call_workers")]
    faults = [
        lambda: die_in_a_job(crew, chance.choice(crew.names), monkeypatch, chance.choice(places)),
        lambda: scratch.delete("lifectl:rq:queue:slices"),
        lambda: call_workers(scratch, uid, 3, again=True),
        lambda: [scratch.delete(key) for key in sorted(grids(crew))[:1]],
        lambda: crew.stores.log.redis.delete(keys.part(uid, "cache")),
        crew.lose_scratch,
        crew.poll,
    ]
    chosen = iter(chance.choice(faults + [int] * 9) for _ in range(70))

    def fault():
        next(chosen, int)()
        assert len(grids(crew)) <= 3

    engine = engine_at(world)
    cycle = (engine.seek_cycle if until_stable else engine.advance)(80)
    state = crew.finish(crew.start(80, until_stable), fault)
    assert agrees(state, engine)
    assert state["period"] == (cycle and cycle.period)
    assert crew.client.verify("w") is None


@pytest.mark.parametrize("until_stable", [False, True])
def test_a_long_step_resumes_from_its_last_checkpoint(crew, always_saving, until_stable):
    crew.create(plan("glider", size="64x64", topology="torus"))
    id = crew.start(256, until_stable)
    crew.reach(50)
    crew.lose_scratch()
    crew.poll()
    assert (crew.ledger.run().grid.place, crew.ledger.run().grid.generation) == ("checkpoint", 40)
    assert crew.finish(id)["period"] == (256 if until_stable else None)


def test_a_cancel_right_after_a_restart_keeps_the_work_that_was_saved(crew, always_saving):
    world = crew.create(plan(**SLICED))
    crew.start(10**6)
    crew.reach(50)
    crew.lose_scratch()
    assert agrees(crew.cancel(), engine_at(world, 40))


def test_a_damaged_checkpoint_is_dropped(crew, always_saving):
    world = crew.create(plan(**SLICED))
    crew.step(25)
    checkpoints = Checkpoints(crew.stores.log, crew.head.uid)
    damaged = checkpoints.all()[-1]
    checkpoints.write({f"{damaged.token}:3": b"rubbish"})
    assert "is damaged" in crew.client.verify("w").detail
    crew.lose_scratch()
    assert agrees(crew.step(5), engine_at(world, 30))
    assert crew.client.verify("w") is None


@pytest.mark.parametrize("size", [SLICED, WHOLE])
def test_a_job_that_always_kills_its_worker_fails_its_step_alone(crew, monkeypatch, size):
    world = crew.create(plan(**size))
    deadly, queued = crew.start(10**6), crew.start(5)
    reached = crew.reach(10)
    for _ in range(100):
        if crew.head.answered["main"] < 2:
            die_in_a_job(crew, next(iter(crew.paused), crew.names[0]), monkeypatch)
    with pytest.raises(Failed, match=f"stopped at generation {reached}.*lost 9 times"):
        crew.client.outcome(deadly, timeout=1)
    assert agrees(crew.finish(queued), engine_at(world, reached + 5))


@pytest.mark.parametrize(
    ("error", "message"),
    [(BadInput("Set LIFECTL_X."), "Set LIFECTL_X"), (MemoryError(), "MemoryError")],
)
def test_an_engine_s_error_ends_the_step_and_the_world_can_go_on(crew, monkeypatch, error, message):
    world = crew.create(plan(**WHOLE))
    with monkeypatch.context() as patch, pytest.raises(Failed, match=message):
        patch.setattr(parts, "open_engine", raising(error))
        crew.step(5)
    assert agrees(crew.step(5), engine_at(world, 5))


@pytest.mark.parametrize("size", [SLICED, WHOLE])
def test_a_pattern_that_is_not_the_one_stored_is_never_stepped(crew, size):
    crew.create(plan("glider", **size))
    redis, key = crew.stores.log.redis, keys.part(crew.head.uid, "attachment")
    redis.hset(key, "0", compress(b"\7" + decompress(redis.hget(key, "0"))[1:]))
    with pytest.raises(Failed, match="Restore a backup"):
        crew.step(5)
    assert crew.client.verify("w").version == 1


@pytest.mark.parametrize("arguments", [(), (7,), ("*",), ("nobody",), ({"a": 1}, [], None)])
def test_forged_arguments_do_nothing(client, arguments):
    assert not list(job.work(client.stores, *arguments))
    assert not client.stores.scratch.keys() and not client.stores.log.redis.keys()


def test_deleting_a_world_in_mid_step_leaves_none_of_it(crew, always_saving):
    crew.create(plan(**SLICED))
    crew.start(1000)
    crew.reach(30)
    head = crew.head
    crew.client.delete("w")
    while crew.turn("a"):
        pass
    Checkpoints(crew.stores.log, head.uid).write({"late:0": b""})
    for server in (crew.stores.scratch, crew.stores.log.redis):
        assert not server.keys(f"*{head.uid}*")


def test_what_a_step_leaves_in_scratch_is_prefixed_and_expires(crew):
    crew.create(plan(**SLICED))
    crew.step(30)
    left = set(crew.stores.scratch.keys()) - set(crew.stores.scratch.keys("lifectl:rq:*"))
    assert len(left) == 2
    assert all(key.startswith(b"lifectl:") and crew.stores.scratch.ttl(key) > 0 for key in left)
