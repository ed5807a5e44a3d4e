"""Supervisors and workers on servers that refuse things, and workers that die."""

import os
import signal
import time
from contextlib import contextmanager, suppress

import pytest
import redis

from lifeservice.jobs import obstacles
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.settings import Settings
from lifeservice.store.connection.server import Server
from lifeservice.workers.pool import WorkerPool
from tests.support.pets import immortal
from tests.support.processes import Lifectl, RedisServer, eventually

USER = ["--user", "app", "on", ">pw", "~lifectl:*", "+@all", "-@dangerous", "-@admin", "-client"]


@contextmanager
def supervised(folder, server, url=None, steppers=0, **variables):
    """Run `lifectl worker`, and yield a client and a function that returns its output so far."""
    output = folder / "output"
    lifectl = Lifectl(folder, LIFECTL_URL=url or server.url, **variables)
    with (
        output.open("w") as file,
        lifectl.background("worker", "-n", steppers, stderr=file) as supervisor,
        Lifectl(folder, LIFECTL_URL=server.url).client() as client,
    ):
        yield client, output.read_text
        assert supervisor.poll() is None, output.read_text()


def pids(client):
    return [each.pid for each in live_workers(client.stores.scratch) if each.state != "starting"]


def plug_in(folder, source):
    """Install a simulation named `extra`, for processes with the folder on PYTHONPATH."""
    (folder / "extra.py").write_text(source)
    (info := folder / "extra-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: extra\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[lifectl.simulations]\nextra = extra:SIMULATION\n")
    return str(folder)


@pytest.mark.parametrize(
    ("rules", "warnings"), [(["&lifectl:*"], 0), (["resetchannels"], 1), (["-@pubsub"], 1)]
)
def test_workers_need_no_dangerous_command_and_no_pub_sub(tmp_path, rules, warnings):
    with RedisServer(tmp_path, *USER, *rules) as server:
        url = server.url.replace("//", "//app:pw@")
        with supervised(tmp_path, server, url) as (client, output):
            immortal(client, "rex")
            assert [client.act("wait", "rex").state["age"] for _ in range(3)] == [1, 2, 3]
            assert output().count("denies pub/sub") == warnings
            assert "Trying again" not in output()
            assert obstacles.latest(client.stores.scratch) is None


def test_no_server_error_ends_a_worker(tmp_path):
    with (
        RedisServer(tmp_path, "--busy-reply-threshold", "10") as server,
        supervised(tmp_path, server) as (client, output),
    ):
        # Its clock gives the supervisor and the worker something to write all the time.
        Lifectl(tmp_path, LIFECTL_URL=server.url)("pet", "new", "clock", "--tick", "300ms")
        immortal(client, "rex")
        before = pids(client)
        for fault, repair in [
            ("CONFIG SET maxmemory 1", "CONFIG SET maxmemory 0"),
            ("CONFIG SET min-replicas-to-write 1", "CONFIG SET min-replicas-to-write 0"),
            ("ACL SETUSER default -@write", "ACL SETUSER default +@write"),
            ("CLIENT KILL TYPE normal", "CLIENT KILL TYPE pubsub"),
        ]:
            server.redis.execute_command(*fault.split())
            time.sleep(1)
            if "maxmemory" in fault:
                assert "memory" in eventually(lambda: obstacles.latest(client.stores.scratch))
            server.redis.execute_command(*repair.split())
        with suppress(redis.TimeoutError):
            hasty = redis.Redis.from_url(server.url, protocol=2, socket_timeout=1.5)
            hasty.eval("while true do end", 0)
        server.redis.script_kill()
        assert client.act("wait", "rex").state["age"] == 1
        assert eventually(lambda: pids(client)) == before
        assert output().count("Started") == 1
        assert "Traceback" not in output()


def test_the_health_check_spares_a_worker_that_cannot_write_and_kills_a_frozen_one(tmp_path):
    with RedisServer(tmp_path) as server:
        pool = WorkerPool(Settings(server.url, None, tmp_path), "supervisor")
        pool.resize("commands", 1)
        try:
            (worker,) = eventually(lambda: live_workers(Server.at(server.url)))
            server.redis.config_set("min-replicas-to-write", 1)
            for _ in range(5):
                time.sleep(1)
                pool.check_health()
            assert not live_workers(Server.at(server.url))
            assert pool.reap() == []
            os.kill(worker.pid, signal.SIGSTOP)
            assert eventually(lambda: pool.check_health() or pool.reap()) == [worker.name]
        finally:
            pool.stop(0)


def test_a_worker_that_dies_at_work_is_unlisted_at_once_and_never_waits_long(tmp_path):
    with RedisServer(tmp_path) as server, supervised(tmp_path, server) as (client, _):
        for _ in range(8):  # With back-off, the last would wait 16 s.
            (pid,) = eventually(lambda: pids(client), 10)
            os.kill(pid, signal.SIGKILL)
            eventually(lambda pid=pid: pid not in pids(client), 3)


def test_workers_that_die_as_they_start_back_off_and_their_last_output_is_reported(tmp_path):
    path = plug_in(tmp_path, "import os\nos.write(2, b'out of cheese\\n')\nos._exit(9)")
    with (
        RedisServer(tmp_path) as server,
        supervised(tmp_path, server, PYTHONPATH=path) as (client, output),
    ):
        report = eventually(lambda: obstacles.latest(client.stores.scratch))
        assert "Command workers keep dying" in report
        assert "status 9" in report
        assert "out of cheese" in report
        server.redis.delete("lifectl:obstacle:")
        assert eventually(lambda: obstacles.latest(client.stores.scratch), 5) == report
        eventually(lambda: output().count("replacing it") == 5)
        time.sleep(2)
        assert output().count("Started") == 5


def test_a_simulation_that_fails_to_load_is_logged_and_the_rest_work(tmp_path):
    path = plug_in(tmp_path, "raise ImportError('no such library')")
    with (
        RedisServer(tmp_path) as server,
        supervised(tmp_path, server, PYTHONPATH=path) as (client, output),
    ):
        assert immortal(client, "rex").state["version"] == 1
        assert "'extra' failed to load" in output()
        assert "no such library" in output()
        assert output().count("Started") == 1
