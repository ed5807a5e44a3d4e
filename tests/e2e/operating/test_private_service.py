"""The service that starts by itself, and what it survives."""

import os
import shutil
import signal
import stat
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from lifeservice.errors import Unreachable
from lifeservice.local.service import LocalService
from tests.support.pets import immortal
from tests.support.processes import Lifectl, eventually, is_running, redis_binary


def pids(lifectl):
    """The servers', the supervisor's and then the workers'."""
    service = LocalService(lifectl.home)
    daemons = [part.pid() for part in (*service.servers.values(), service.supervisor)]
    return daemons + [worker["pid"] for worker in lifectl.json("status")["workers"]]


def feed(lifectl, times=1):
    with lifectl.client() as client:
        return [client.act("feed") for _ in range(times)][-1].state["age"]


def append_only_file(lifectl):
    (file,) = (lifectl.home / "data" / "appendonlydir").glob("*.incr.aof")
    return file


def test_status_and_down_start_nothing(own_lifectl):
    report = own_lifectl.json("status")
    assert (report["running"], report["server_pid"], report["workers"]) == (False, None, [])
    own_lifectl("down")
    assert not own_lifectl.home.exists()


def test_down_leaves_no_process_and_the_next_command_finds_the_data(own_lifectl):
    feed(own_lifectl)
    report = own_lifectl.json("up", "--workers", "1")
    assert [worker["queues"] for worker in report["workers"]] == [["commands"], ["slices"]]
    running = pids(own_lifectl)
    own_lifectl("down")
    assert not any(map(is_running, running))
    assert own_lifectl.json("pet", "show")["age"] == 1
    assert len(own_lifectl.json("up")["workers"]) == 2, "the size is remembered"
    assert len(own_lifectl.json("up", "--workers", "0")["workers"]) == 1


def test_twenty_first_commands_start_one_service_and_lay_one_egg(own_lifectl):
    with ExitStack() as stack:
        racers = [stack.enter_context(own_lifectl.background("pet", "feed")) for _ in range(20)]
        statuses = [racer.wait() for racer in racers]
    with own_lifectl.client() as client:
        (pet,) = client.states()
        commands = [each["type"] for each in client.commands("tama")]
    assert commands == ["Create"] + ["Feed"] * 20
    # Fed and never cleaned, it dies on the way, and the rest are refused.
    assert sorted(statuses) == [0] * pet["age"] + [1] * (20 - pet["age"])
    assert len(pids(own_lifectl)) == 4


def test_a_deep_home_works_and_its_sockets_are_private(tmp_path):
    lifectl = Lifectl(tmp_path / ("deep é?#% " * 12) / ("down" * 30))
    try:
        assert feed(lifectl) == 1
        sockets = LocalService(lifectl.home).home.sockets
        assert stat.S_IMODE(sockets.stat().st_mode) == 0o700
        with lifectl.client() as client:
            assert client.stores.log.redis.config_get("port") == {"port": "0"}
    finally:
        lifectl("down")
    assert not sockets.exists()


def test_any_part_can_be_killed_and_a_client_revives_it(own_lifectl):
    with own_lifectl.client() as client:
        immortal(client, "rex")
        log, scratch, supervisor, worker = pids(own_lifectl)
        for age, victim in enumerate((worker, log, scratch, supervisor), 1):
            os.kill(victim, signal.SIGKILL)
            assert client.act("feed").state["age"] == age


def test_a_killed_supervisor_leaves_no_orphans_even_frozen_ones(own_lifectl):
    own_lifectl("up", "--workers", "1")
    _, _, supervisor, *workers = pids(own_lifectl)
    if sys.platform == "linux":
        os.kill(workers[0], signal.SIGSTOP)
    os.kill(supervisor, signal.SIGKILL)
    eventually(lambda: not any(map(is_running, workers)))
    assert len(workers) == 2


def test_stale_sockets_and_locks_and_a_torn_tail_are_survived(own_lifectl):
    feed(own_lifectl, times=3)
    log, scratch, supervisor, _ = pids(own_lifectl)
    for pid in (supervisor, log, scratch):
        os.kill(pid, signal.SIGKILL)
        eventually(lambda pid=pid: not is_running(pid))
    assert (LocalService(own_lifectl.home).home.sockets / "log.sock").exists()
    with append_only_file(own_lifectl).open("ab") as file:
        file.write(b"*1\r\n$5\r\nMULTI\r\n*5\r\n$4\r\nXADD\r\n$40\r\nlifectl:en")
    assert feed(own_lifectl) == 4


def test_damage_inside_the_log_is_one_clear_error_and_the_file_is_untouched(own_lifectl):
    feed(own_lifectl, times=3)
    own_lifectl("down")
    file = append_only_file(own_lifectl)
    data = file.read_bytes()
    middle = data.index(b"\r\n*", len(data) // 2) + 2
    file.write_bytes(damaged := data[:middle] + b"damage" + data[middle + 6 :])
    error = own_lifectl.json("pet", "show", status=3)["error"]
    assert "is damaged" in error["message"]
    assert "redis-check-aof" in error["message"]
    assert file.read_bytes() == damaged


@pytest.fixture
def small_disk(tmp_path, monkeypatch):
    """It has no room to fetch a server into."""
    monkeypatch.setenv("PATH", str(Path(redis_binary()).parent), prepend=os.pathsep)
    folder = tmp_path / "disk"
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", folder]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("mounting a small disk needs root")
    yield folder
    subprocess.run(["mount", "-o", "remount,rw", folder], check=True)
    LocalService(folder / "home").stop()
    subprocess.run(["umount", "--lazy", folder], check=True)


def test_a_full_disk_is_named_and_loses_nothing(small_disk):
    lifectl = Lifectl(small_disk / "home")
    with lifectl.client() as client:
        immortal(client, "rex")
    with pytest.raises(OSError, match="No space"):
        (small_disk / "ballast").write_bytes(bytes(8 << 20))
    # The append-only file's last block still has room for a few.
    answers = [lifectl("pet", "feed", "--id", f"meal-{n}", status=None) for n in range(4)]
    assert answers[-1].returncode == 3
    assert "is full" in answers[-1].stderr
    (small_disk / "ballast").unlink()
    with lifectl.client() as client:
        assert [client.act("feed", id=f"meal-{n}").state["age"] for n in range(4)] == [1, 2, 3, 4]
        assert client.verify("rex") is None


def test_a_read_only_home_is_named(small_disk):
    subprocess.run(["mount", "-o", "remount,ro", small_disk], check=True)
    message = Lifectl(small_disk / "home")("pet", "feed", status=3).stderr
    assert "Read-only" in message
    assert "--home" in message


def test_a_file_in_the_way_of_the_home_is_named(tmp_path):
    (tmp_path / "file").touch()
    assert "--home" in Lifectl(tmp_path / "file" / "home")("pet", "feed", status=3).stderr


def test_the_service_retires_when_idle_but_not_while_watched(tmp_path):
    lifectl = Lifectl(tmp_path / "home", LIFECTL_IDLE="1s")
    try:
        lifectl("pet", "feed")
        with lifectl.background("tail", "tama", "--json") as watcher:
            watcher.stdout.readline()
            running = pids(lifectl)
            time.sleep(4)
            assert pids(lifectl) == running
        eventually(lambda: not any(map(is_running, running)))
    finally:
        lifectl("down")


def test_down_ends_a_watcher_instead_of_being_undone_by_it(own_lifectl):
    feed(own_lifectl)
    with own_lifectl.background("tail", "tama", "--json") as watcher:
        watcher.stdout.readline()
        own_lifectl("down")
        assert watcher.wait() == 3
        assert "was stopped" in watcher.stderr.read()
    assert not own_lifectl.json("status")["running"]


def test_a_client_that_met_a_stop_starts_the_service_with_its_next_call(own_lifectl):
    with own_lifectl.client() as client:
        client.act("feed")
        LocalService(own_lifectl.home).stop()
        with pytest.raises(Unreachable, match="was stopped"):
            client.act("feed")
        assert client.act("feed").state["age"] == 2


@pytest.mark.slow
def test_a_frozen_worker_is_replaced(own_lifectl):
    feed(own_lifectl)
    time.sleep(5)  # Until it has passed a health check.
    os.kill(pids(own_lifectl)[3], signal.SIGSTOP)
    assert feed(own_lifectl) == 2


def test_a_newer_client_restarts_an_older_service(own_lifectl):
    feed(own_lifectl)
    supervisor = LocalService(own_lifectl.home).supervisor
    old = supervisor.pid()
    supervisor.lock.write_text(f"{old} 0.9.0\n")
    assert feed(own_lifectl) == 2
    assert supervisor.pid() != old
    assert not is_running(old)


def test_removing_the_home_stops_the_service(own_lifectl):
    feed(own_lifectl)
    running = pids(own_lifectl)
    shutil.rmtree(own_lifectl.home)
    eventually(lambda: not any(map(is_running, running)))


def test_a_foreground_worker_joins_the_private_service(own_lifectl):
    own_lifectl("up", "--workers", "0")
    with own_lifectl.background("worker", "-n", "1") as worker:
        eventually(lambda: len(own_lifectl.json("status")["workers"]) == 3)
        worker.terminate()
        assert worker.wait() == 0
    assert len(own_lifectl.json("status")["workers"]) == 1


@pytest.mark.slow
def test_with_no_redis_on_path_one_is_fetched_once_even_into_a_deep_home(tmp_path):
    lifectl = Lifectl(
        tmp_path / ("deep" * 40) / ("home" * 40), PATH=str(Path(sys.executable).parent)
    )
    try:
        assert "conda-forge" in lifectl("pet", "feed").stderr
        lifectl("down")
        assert lifectl("pet", "feed").stderr == ""
    finally:
        lifectl("down")


@pytest.mark.slow
def test_a_watcher_idle_for_a_minute_still_sees_the_next_event(own_lifectl):
    feed(own_lifectl)
    with own_lifectl.background("tail", "tama", "--json") as watcher:
        watcher.stdout.readline()
        time.sleep(65)
        feed(own_lifectl)
        assert '"age": 2' in watcher.stdout.readline()
