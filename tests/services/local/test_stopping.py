"""Every process of a service can be stopped, and no other process is signalled."""

import shutil
import subprocess
import sys

import pytest

from lifeservice.errors import Unreachable
from lifeservice.local.daemon import Daemon
from lifeservice.local.service import LocalService
from tests.support.processes import LIFECTL, Lifectl, eventually, is_running

NAMESPACE = ["unshare", "--pid", "--fork", "--kill-child"]


def daemons(lifectl):
    return [each.pid() for each in LocalService(lifectl.home).daemons.values()]


@pytest.mark.parametrize("folder", ["home", "deep" * 30])
def test_a_home_made_again_at_once_ends_the_old_service_and_keeps_the_new(tmp_path, folder):
    lifectl, old = Lifectl(tmp_path / folder), []
    try:
        for wait in (True, False, False):  # Also before the supervisor has started.
            with lifectl.client() as client:
                assert client.states() == []
                if wait:
                    client.act("feed")
            old += daemons(lifectl)
            shutil.rmtree(lifectl.home, ignore_errors=True)
        with lifectl.client() as client:
            assert client.act("feed").state["age"] == 1
            new = daemons(lifectl)
            eventually(lambda: not any(map(is_running, old)))
            assert client.act("feed").state["age"] == 2
        assert daemons(lifectl) == new
    finally:
        lifectl("down")
    assert not any(map(is_running, new))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has pid namespaces")
def test_a_process_that_only_has_a_stored_pid_is_not_signalled(lifectl):
    lifectl("pet", "feed")
    running = daemons(lifectl)
    with subprocess.Popen(["sleep", "60"]) as bystander:
        try:
            for daemon in LocalService(lifectl.home).daemons.values():
                daemon.lock.write_text(f"{bystander.pid} {daemon.lock.read_text().split()[1]}\n")
            assert lifectl.json("down")["was_running"]
            assert bystander.poll() is None
        finally:
            bystander.kill()
    eventually(lambda: not any(map(is_running, running)))


@pytest.mark.parametrize("options", [["--mount-proc"], []])
def test_down_from_another_pid_namespace_stops_the_service(lifectl, options):
    command = [*NAMESPACE, *options]
    if not shutil.which("unshare") or subprocess.run([*command, "true"]).returncode:
        pytest.skip("making a pid namespace needs root, on Linux")
    lifectl("pet", "feed")
    running = daemons(lifectl)
    subprocess.run([*command, LIFECTL, "down"], env=lifectl.env, check=True)
    eventually(lambda: not any(map(is_running, running)))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has pid namespaces")
def test_a_supervisor_that_can_be_neither_signalled_nor_asked_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("lifeservice.local.service._UNSIGNALLED_STOP_SECONDS", 0.1)
    service = LocalService(tmp_path)
    service.home.prepare()
    deaf = Daemon(service.supervisor.lock, tmp_path / "output")
    deaf.start(["sleep", "60"])
    note = deaf.lock.read_text()
    try:
        deaf.lock.write_text("999999999 1.0.0\n")
        for call in (service.stop, service.start):
            with pytest.raises(Unreachable, match="cannot be stopped from here"):
                call()
        assert not service.home.stopped_mark.exists()
    finally:
        deaf.lock.write_text(note)
        assert deaf.stop(grace=1)
