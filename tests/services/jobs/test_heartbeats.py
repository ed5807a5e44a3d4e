"""Heartbeats, which are RQ's worker records."""

import threading

import pytest

from lifeservice.jobs import heartbeats, queues
from lifeservice.jobs.heartbeats import Heartbeat, live_workers
from lifeservice.jobs.worker import Worker
from lifeservice.store.stores import Stores
from tests.support.processes import RedisServer, eventually

BUSY = Heartbeat("w", 7, "host", "boss", ["slices"], "working", "a", 3, ["a", "b"])


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path, "--appendonly", "no") as server:
        yield server


@pytest.fixture
def stores(server):
    stores = Stores.at(server.url, None)
    yield stores
    stores.close()


def test_a_heartbeat_is_read_as_it_was_written_and_withdrawn_whole(server, stores):
    heartbeats.publish(stores.scratch, BUSY)
    assert live_workers(stores.scratch) == live_workers(stores.scratch, "slices") == [BUSY]
    assert live_workers(stores.scratch, "commands") == []
    heartbeats.withdraw(stores.scratch, ["w"], queues.QUEUES)
    assert server.redis.keys() == [b"lifectl:rq:queues"]


def test_a_killed_workers_keys_all_expire(server, stores):
    heartbeats.publish(stores.scratch, BUSY)
    lasting = [key for key in server.redis.scan_iter() if server.redis.ttl(key) == -1]
    assert lasting == [b"lifectl:rq:queues"]
    server.redis.delete("lifectl:rq:worker:w")
    assert live_workers(stores.scratch) == []
    heartbeats.prune(stores.scratch, queues.QUEUES)
    assert server.redis.keys() == lasting


def test_heartbeats_go_on_when_the_server_is_full(server, stores):
    server.redis.config_set("maxmemory", 1)
    heartbeats.publish(stores.scratch, BUSY)
    assert live_workers(stores.scratch) == [BUSY]


def test_a_worker_whose_record_is_of_another_release_still_counts_as_alive(server, stores):
    record = {"pid": "seven", "state": "dreaming", "mood": b"\xff", "hostname": b"\xff"}
    server.redis.hset("lifectl:rq:worker:new", mapping=record)
    server.redis.sadd("lifectl:rq:workers", "lifectl:rq:worker:new")
    assert [(each.name, each.state) for each in live_workers(stores.scratch)] == [
        ("new", "working")
    ]


def test_a_worker_takes_no_job_until_it_is_listed(server, stores, monkeypatch):
    monkeypatch.setattr("lifeservice.jobs.worker._current", None)
    listed = []
    jobs = {"look": lambda stores: listed.append(len(live_workers(stores.scratch)))}
    worker = Worker(stores, Heartbeat("w", 7, "", "", ["slices"]), jobs)
    queues.enqueue(stores.scratch, "slices", "look", {"1": []}, 60)
    server.redis.execute_command("ACL", "SETUSER", "default", "-sadd")
    serving = threading.Thread(target=worker.serve, args=[lambda: None])
    serving.start()
    try:
        eventually(lambda: sum(each["count"] for each in server.redis.acl_log()) >= 3)
        server.redis.execute_command("ACL", "SETUSER", "default", "+sadd")
        assert eventually(lambda: listed) == [1]
    finally:
        worker.stopping.set()
        serving.join()
