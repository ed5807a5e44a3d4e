"""What another release left in the caches is used if it can be, and otherwise made again."""

import json

import pytest

from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from tests.services.simulations.worlds.pool import agrees, engine_at, spec

pytestmark = pytest.mark.usefixtures("short_rounds")

SLICED = {"size": "100x90"}
FIRST_INDEX_FIELDS = (
    "census place token layout recent searched_from bounds tiles columns stored_bytes"
)


def test_a_run_of_the_first_release_is_left_to_its_workers_until_the_step_is_over(pool):
    world, scratch = pool.create(spec(**SLICED)), pool.stores.scratch
    key, old = f"lifectl:world:{pool.head.uid}:run", {b"token": b"old", b"run": b'{"pace": {}}'}
    scratch.hset(key, mapping=old)
    id = pool.start(50)
    pool.reach(20)
    pool.poll()
    assert scratch.hgetall(key) == old
    assert agrees(pool.finish(id), engine_at(world, 50))
    assert not scratch.exists(key)


@pytest.mark.parametrize("field", ["run", "result:0"])
def test_a_record_that_does_not_parse_is_discarded_and_the_step_resumes(pool, field):
    world = pool.create(spec(**SLICED))
    id = pool.start(50)
    pool.reach(20)
    pool.stores.scratch.hset(pool.runs.key, field, '{"renamed": 1}')
    assert pool.client.cells("w", 0).any()
    assert agrees(pool.finish(id), engine_at(world, 50))


@pytest.mark.parametrize("size", [SLICED, {"size": "30x20"}])
def test_a_run_stops_once_another_release_has_completed_its_step(pool, monkeypatch, size):
    monkeypatch.setattr("lifeservice.jobs.board.STOP_CHECK_SECONDS", 0)
    pool.create(spec(reseed=True, **size))
    pool.start(10**9)
    pool.reach(20)
    scratch, key = pool.stores.scratch, pool.runs.key
    scratch.rename(key, "elsewhere")
    pool.cancel()
    scratch.rename("elsewhere", key)
    for name in pool.names * 2:
        pool.turn(name)
    assert pool.runs.run().ending and not pool.paused


@pytest.mark.parametrize(("version", "place"), [(None, "checkpoint"), (2, "origin")])
def test_an_index_with_no_version_is_used_and_one_of_another_is_rebuilt(
    pool, always_saving, version, place
):
    world, redis = pool.create(spec(**SLICED)), pool.stores.log.redis
    pool.step(25)
    checkpoints = Checkpoints(pool.stores.log, pool.head.uid)
    stored = json.loads(redis.hget(checkpoints.key, "index"))
    assert list(stored[0]) == FIRST_INDEX_FIELDS.split()
    assert redis.hdel(checkpoints.key, "index:version")
    if version:
        redis.hset(checkpoints.key, "index:version", version)
    pool.lose_scratch()
    id = pool.start(25)
    assert pool.runs.run().grid.place == place
    assert agrees(pool.finish(id), engine_at(world, 50))
    assert checkpoints.all()[-1].generation > 25
