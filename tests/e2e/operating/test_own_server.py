"""lifectl on a server that the user runs."""

import json
import os
import pickle
import subprocess
import threading
from contextlib import ExitStack

import pytest
from rq.job import Callback

from lifeservice.api.client import Client
from lifeservice.errors import Failed, TimedOut
from lifeservice.jobs import queues
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.runtime import waiting
from tests.support.counter import WITH_COUNTER, add
from tests.support.pets import immortal
from tests.support.processes import Lifectl, RedisServer, eventually, free_port
from tests.support.proxy import Proxy

PASSWORD = "hunter2secret"


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A server with a password and two command workers, which race for every entity."""
    folder = tmp_path_factory.mktemp("served")
    with RedisServer(folder, password=PASSWORD) as server, ExitStack() as stack:
        lifectl = Lifectl(folder / "unused", LIFECTL_URL=server.url)
        for _ in range(2):
            stack.enter_context(lifectl.background("worker", "-n", "0", stderr=subprocess.DEVNULL))
        client = stack.enter_context(lifectl.client())
        eventually(lambda: len(live_workers(client.stores.scratch)) == 2)
        yield server, lifectl, client
    assert not lifectl.home.exists()


def test_eight_clients_on_one_entity_lose_and_double_nothing(served):
    _, lifectl, client = served
    immortal(client, "shared")
    ages = [[] for _ in range(8)]

    def care(seen):
        with lifectl.client() as own:
            seen += [own.act("wait", "shared").state["age"] for _ in range(50)]

    clients = [threading.Thread(target=care, args=[seen]) for seen in ages]
    for each in clients:
        each.start()
    for each in clients:
        each.join()
    assert sorted(age for seen in ages for age in seen) == list(range(1, 401))
    assert all(seen == sorted(seen) for seen in ages)
    assert client.verify("shared") is None


def test_a_reply_lost_after_its_write_does_not_double_the_command(served):
    server, _, client = served
    immortal(client, "unlucky")
    with Proxy(server.port) as proxy:
        proxy.lose_reply_to = b"Feed"
        with Client(proxy.url.replace("//", f"//:{PASSWORD}@")) as unlucky:
            assert unlucky.act("feed", "unlucky").state["age"] == 1
        assert proxy.lose_reply_to is None
    assert [each["type"] for each in client.commands("unlucky")] == ["Create", "Feed"]


def test_every_key_has_the_prefix_and_finished_jobs_leave_none(served):
    server, _, client = served
    immortal(client, "tidy")
    client.act("wait", "tidy")
    client.pet_stats()  # It waits for the projection, which has lasting keys of its own.

    def lasting_keys():
        return {key for key in server.redis.scan_iter() if server.redis.ttl(key) == -1}

    before = lasting_keys() - {b"lifectl:due"}
    for _ in range(100):
        client.act("wait", "tidy")
    eventually(lambda: lasting_keys() <= before and not server.redis.keys("*:rq:job:*"))
    assert all(key.startswith(b"lifectl:") for key in server.redis.scan_iter())


def test_a_forged_job_runs_nothing(served, tmp_path):
    server, _, client = served
    mark = tmp_path / "ran"
    queue = queues.PrefixedQueue.named(queues.COMMANDS, client.stores.scratch)

    class Payload:
        def __reduce__(self):
            return os.mkdir, (str(mark),)

    queue.enqueue("os.mkdir", str(mark))
    queue.enqueue(queues.COMMANDS_JOB, "nobody", on_success=Callback("os._exit"))
    queue.enqueue(queues.COMMANDS_JOB, {"not": "a uid"}, 2)
    server.redis.hset(queues.PrefixedJob.key_for("pickled"), "data", pickle.dumps(Payload()))
    server.redis.rpush(queue.key, "pickled", "missing")
    workers = {worker.pid for worker in live_workers(client.stores.scratch)}
    eventually(lambda: not queue.count)
    assert immortal(client, "after").state["version"] == 1
    assert not mark.exists()
    assert {worker.pid for worker in live_workers(client.stores.scratch)} == workers


def test_the_password_shows_nowhere(served):
    server, lifectl, client = served
    wrong = server.url.replace(PASSWORD, PASSWORD + "x")
    outputs = [
        lifectl("status"),
        lifectl("status", "--json"),
        lifectl("pet", "list", "--json", "--url", wrong, status=3),
        lifectl("pet", "list", "--url", f"redis://:{PASSWORD}@127.0.0.1:{free_port()}", status=3),
        lifectl("pet", "list", "--url", f"redis://:{PASSWORD}/x@127.0.0.1", status=2),
        lifectl("pet", "list", server.url, status=2),
    ]
    assert "password" in outputs[2].stderr
    assert not any(PASSWORD in each.stdout + each.stderr for each in outputs)
    for worker in live_workers(client.stores.scratch):
        arguments = subprocess.check_output(["ps", "-ww", "-o", "args=", "-p", str(worker.pid)])
        assert b"lifeservice" in arguments
        assert PASSWORD.encode() not in arguments


def test_an_unreachable_server_stores_nothing_and_says_so(tmp_path):
    url = f"redis://127.0.0.1:{free_port()}"
    error = Lifectl(tmp_path).json("pet", "feed", "rex", f"--url={url}", status=3)["error"]
    assert (error["code"], error["stored"]) == ("unreachable", False)
    assert error["id"] in error["message"]


@pytest.mark.parametrize(
    ("options", "status", "words"),
    [
        (["--appendonly", "no"], 0, "no append-only persistence"),
        (["--appendfsync", "everysec"], 0, "appendfsync to always"),
        (["--maxmemory", "1gb", "--maxmemory-policy", "allkeys-lru"], 3, "eviction"),
    ],
)
def test_a_server_that_would_lose_data_is_named(tmp_path, options, status, words):
    with RedisServer(tmp_path, *options) as server:
        assert words in Lifectl(tmp_path)("pet", "list", "--url", server.url, status=status).stderr


def test_with_no_worker_the_client_says_how_to_start_one(tmp_path, monkeypatch):
    monkeypatch.setattr(waiting, "STALL_SECONDS", 0.5)
    with RedisServer(tmp_path) as server, Client(server.url) as client:
        lifectl = Lifectl(tmp_path, LIFECTL_URL=server.url)
        error = lifectl.json("pet", "new", "rex", "--timeout", "0.3", status=3)["error"]
        assert (error["code"], error["stored"]) == ("timeout", True)
        assert f"lifectl outcome {error['id']}" in error["message"]
        with pytest.raises(TimedOut, match="lifectl worker"):
            client.act("feed", "rex")
        assert lifectl.json("status")["pending"] == 2
        with lifectl.background("worker", "-n", "0"):
            assert lifectl.json("outcome", error["id"])["stage"] == "egg"


def test_a_command_that_kills_its_worker_is_reported_and_blocks_nothing(tmp_path):
    with RedisServer(tmp_path) as server, Client(server.url) as client:
        requests = [add("c", 1), add("c", "Kill"), add("c", 2), add("other", 5)]
        client.stores.log.append_many(requests)
        lifectl = Lifectl(tmp_path, LIFECTL_URL=server.url, PYTHONPATH=WITH_COUNTER)
        with lifectl.background("worker", "-n", "0", stderr=subprocess.DEVNULL):
            with pytest.raises(Failed, match="crashed its worker every time"):
                client.outcome(requests[1].id)
            assert [client.outcome(each.id).state["total"] for each in requests[2:]] == [3, 5]


@pytest.mark.slow
def test_a_worker_on_another_scratch_server_is_told(served, tmp_path):
    _, lifectl, _ = served
    with (
        RedisServer(tmp_path) as other,
        lifectl.background("worker", "-n", "0", "--scratch-url", other.url) as worker,
    ):
        assert any("different scratch server" in line for line in worker.stderr)


def test_status_has_the_contracts_fields(served):
    server, lifectl, _ = served
    report = json.loads(lifectl("--url", server.url, "status", "--json").stdout)
    assert report["url"] == f"redis://127.0.0.1:{server.port}"
    assert (report["running"], report["server_pid"]) == (True, None)
    assert {"pid", "host", "queues", "jobs_done"} <= set(report["workers"][0])
