"""A part that keeps dying is restarted ever more slowly, and the waiting client is told why."""

import subprocess
import sys
import time

import pytest

from lifeservice.errors import Unreachable
from lifeservice.jobs import obstacles
from lifeservice.local.service import LocalService
from tests.support.pets import immortal
from tests.support.processes import LIFECTL, eventually


def limited(lifectl, limit, *words):
    """Run a command under a `ulimit`, which the service that it starts inherits."""
    command = ["bash", "-c", f'ulimit {limit}; exec "$@"', "bash", LIFECTL, *map(str, words)]
    return subprocess.run(command, env=lifectl.env, capture_output=True, text=True, timeout=60)


def test_a_file_size_limit_is_named_and_loses_nothing(lifectl, tmp_path):
    with lifectl.client() as client:
        immortal(client, "rex")
    LocalService(lifectl.home).stop()
    (tmp_path / "care").write_text("wait\n" * 10_000)
    submit = ["submit", tmp_path / "care", "--pet", "rex", "--id", "care"]
    failed = limited(lifectl, "-f 300", *submit)
    assert failed.returncode == 3
    assert "log server keeps stopping" in failed.stderr
    assert "300 KiB (ulimit -f)" in failed.stderr
    assert (lifectl.home / "logs" / "log.out").read_text().count("Exiting") < 10
    lifectl("down")
    assert lifectl.json(*submit)["applied"] == 10_000
    assert lifectl.json("pet", "show", "rex")["age"] == 10_000


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_a_memory_limit_that_step_workers_cannot_start_under_is_named(lifectl):
    assert limited(lifectl, "-v 330000", "pet", "feed").returncode == 0
    LocalService(lifectl.home).want_step_workers(1)
    with lifectl.client() as client:
        report = eventually(lambda: obstacles.latest(client.stores.scratch))
    assert "keep dying" in report
    assert "330,000 KiB (ulimit -v)" in report


def test_a_supervisor_that_dies_as_it_starts_is_named(lifectl, tmp_path, monkeypatch):
    (tmp_path / "rq.py").write_text("raise ImportError('a broken install')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    service = LocalService(lifectl.home)
    service.start()
    with pytest.raises(Unreachable, match=r"supervisor keeps stopping.*a broken install"):
        eventually(lambda: service.revive() or time.sleep(0.1))
    assert service.supervisor.output.read_text().count("Traceback") < 10
    monkeypatch.delenv("PYTHONPATH")
    assert lifectl.json("pet", "feed")["age"] == 1, "a new command tries at once"
