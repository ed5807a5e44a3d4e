"""`status`, `status --check` and `metrics`, on servers and workers in real trouble."""

import os
import signal
import subprocess
import sys

import pytest
from prometheus_client.parser import text_string_to_metric_families

from lifeservice import Command
from lifeservice.jobs import heartbeats
from lifeservice.store import backlog
from lifeservice.store.documents import Checkpoint, Documents, Progress
from tests.support.counter import add
from tests.support.pets import immortal
from tests.support.processes import Lifectl, RedisServer, eventually

LEAST_USER = (
    "lifectl on >secret ~lifectl:* &lifectl:* +@read +@write +@scripting +@transaction +@pubsub "
    "-@dangerous +time +ping +select"
)


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path / "log") as server:
        yield server


@pytest.fixture
def own(server, tmp_path):
    """The installed command on a server that has no workers."""
    return Lifectl(tmp_path / "home", LIFECTL_URL=server.url)


def samples(text):
    families = text_string_to_metric_families(text)
    return {(s.name, *s.labels.values()): s.value for each in families for s in each.samples}


def fake_heartbeat(client):
    heartbeat = heartbeats.Heartbeat("stuck", 1, "host", "supervisor", ["commands"], "working")
    heartbeats.publish(client.stores.scratch, heartbeat)


def test_a_stopped_private_service_is_not_healthy_and_stays_stopped(own_lifectl):
    assert "lifectl up" in own_lifectl("status", "--check", status=3).stderr
    assert samples(own_lifectl("metrics").stdout) == {("lifectl_healthy",): 0}
    assert not own_lifectl.home.exists()


def test_the_check_follows_the_workers(own, server, tmp_path):
    assert "No worker is running" in own("status", "--check", status=3).stderr
    assert "No worker is running" in own("status").stdout
    with own.client() as client, own.background("worker", "-n", 0) as worker:
        eventually(lambda: client.status()["healthy"])
        assert own.json("status", "--check")["healthy"]
        with RedisServer(tmp_path / "other") as other:
            elsewhere = own("status", "--check", "--scratch-url", other.url, status=3)
        assert "another scratch server" in elsewhere.stderr
        client.store(Command("rex", "new", kind="pet"))
        client.stores.log.append(add("unknown", 1))
        eventually(lambda: "counter" in (client.status()["obstacle"] or ""))
        client.delete("unknown")
        assert client.status()["healthy"]

        frozen = [worker.pid, client.status()["workers"][0]["pid"]]
        try:
            for pid in frozen:
                os.kill(pid, signal.SIGSTOP)
            eventually(lambda: "frozen" in (client.status()["obstacle"] or ""))
        finally:
            for pid in frozen:
                os.kill(pid, signal.SIGCONT)
        server.redis.config_set("maxmemory", 1)
        assert "memory" in client.status()["obstacle"]


def test_an_unmigrated_store_is_reported_and_left_alone(own, server):
    server.redis.set("lifectl:format", 1)
    assert "format 1" in own("status", "--check", status=3).stderr
    assert server.redis.get("lifectl:format") == b"1"


def test_too_few_replicas_are_a_reason_and_not_an_error(own):
    wanting = {"LIFECTL_REPLICAS": "1"}
    assert "too few replicas" in own("status", env=wanting).stdout
    assert samples(own("metrics", env=wanting).stdout)["lifectl_healthy",] == 0


def test_an_old_request_with_no_commits_is_a_stall(own, server):
    with own.client() as client:
        uid = client.stores.log.append(add("a", 1)).uid
        fake_heartbeat(client)
        assert client.status()["healthy"]
        server.redis.zincrby("lifectl:due", -60_000, uid)
        fake_heartbeat(client)
        report = client.status()
    assert "the workers commit nothing" in report["obstacle"]
    assert 60 <= report["oldest_pending_seconds"] < 90


def test_a_request_behind_a_running_step_has_an_age(own, server):
    with own.client() as client:
        log = client.stores.log
        uid = log.append(add("a", 1)).uid
        server.redis.hset(f"lifectl:entity:{uid}:head", "busy", "busy")
        server.redis.zadd("lifectl:due", {uid: 0})
        assert backlog.backlog(log).oldest_seconds == 0
        log.append(add("a", 2))
        eventually(lambda: backlog.backlog(log).oldest_seconds > 0)
        assert backlog.backlog(log).waiting_seconds == 0


def test_a_long_backlog_is_counted_without_being_read(own, monkeypatch):
    monkeypatch.setattr(backlog, "MOST_READ", 3)
    with own.client() as client:
        client.stores.log.append_many([add(f"c{n}", 1) for n in range(10)])
        assert len(backlog.backlog(client.stores.log).heads) == 3
        report = client.status()
    assert (report["pending"], report["pending_is_exact"]) == (10, False)


def test_the_least_user_sees_the_largest_entities_and_all_metrics_but_memory(own, server):
    with own.client() as client:
        log = client.stores.log
        log.append_many([add(f"c{n}", 1) for n in range(1500)])
        log.append_many([add("busy", 1) for _ in range(50)])
        server.redis.hset(f"lifectl:entity:{log.find('c7').uid}:cache", "grid", os.urandom(99_999))
        stopped = Checkpoint(1, 0, 0, {"position": 1, "message": "ValueError: unlucky"})
        Documents(log.redis, "totals").commit(Progress(), Progress(stopped), "served", {})
    server.redis.execute_command("ACL", "SETUSER", *LEAST_USER.split())
    least = {"LIFECTL_URL": f"redis://lifectl:secret@127.0.0.1:{server.port}"}
    largest = own.json("status", env=least)["largest"]
    assert [each["name"] for each in largest[:2]] == ["c7", "busy"]
    assert (len(largest), largest[0]["bytes"] > 99_999) == (5, True)
    assert "projection totals, at position 1: ValueError" in own("status", env=least).stdout
    found = samples(own("metrics", env=least).stdout)
    assert found["lifectl_projection_stopped", "totals"] == 1
    assert not any("memory" in name for name, *_ in found)


def test_the_log_s_counts_become_counters_and_a_cumulative_histogram(own, server):
    counts = {"commands:pet:refused": 3, "latency:2": 4, "latency:2500": 1, "latency:inf": 2}
    server.redis.hset("lifectl:metrics", mapping=counts | {"latency:sum": 1500})
    with own.client() as client:
        found = samples(client.metrics())
    assert found["lifectl_commands_total", "pet", "refused"] == 3
    bucket = "lifectl_commit_latency_seconds_bucket"
    assert [found[bucket, le] for le in ("0.001", "0.002", "2.5", "60.0", "+Inf")] == [
        0,
        4,
        5,
        5,
        7,
    ]
    assert found["lifectl_commit_latency_seconds_sum",] == 1.5
    assert found["lifectl_memory_bytes", "log"] > 0


def test_steps_are_counted(client):
    def stepped():
        found = samples(client.metrics())
        return found["lifectl_generations_total",], found["lifectl_cell_updates_total",]

    immortal(client, "rex")
    generations, updates = stepped()
    client.new_world("w", size=(100, 80), seed=1)
    client.step("w", 30)
    eventually(lambda: stepped() == (generations + 30, updates + 30 * 8000))


def test_only_metrics_loads_the_prometheus_client():
    program = "import sys, lifeservice.api.status; sys.exit('prometheus_client' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)
