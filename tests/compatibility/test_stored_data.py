"""What release 1.0.0 stored opens whole, even while its service runs."""

import json
import os
import signal
import time

import redis

from lifeservice.local.service import LocalService
from tests.support.processes import eventually, is_running

SOUP = ["--size", "2048x1024", "--topology", "torus", "--seed", "7"]
FIRST_STEP, SECOND_STEP = 30_000, 10


def interrupt_a_step(old):
    """Leave the old service running, with its workers frozen part of the way through a step."""
    report = old.json("up", "--workers", "1")
    commands, slices = (worker["pid"] for worker in report["workers"])
    old("submit", "-", input=f"pet new rex\nfeed\nlife new soup {' '.join(SOUP)}\n")
    os.kill(slices, signal.SIGSTOP)
    old("life", "step", "soup", "-n", FIRST_STEP, "--id", "first", "--no-wait")
    with redis.Redis.from_url(report["url"], protocol=2, decode_responses=True) as log:
        head = f"lifectl:entity:{log.hget('lifectl:names', 'soup')}:head"

        def has_begun():
            # In bursts, so that no machine is fast enough to finish between two looks.
            os.kill(slices, signal.SIGCONT)
            time.sleep(0.005)
            os.kill(slices, signal.SIGSTOP)
            time.sleep(0.1)
            return json.loads(log.hget(head, "progress") or "{}").get("done")

        assert eventually(has_begun, 60) < FIRST_STEP
    os.kill(commands, signal.SIGSTOP)
    pending = f"life step soup -n {SECOND_STEP}\npet clean rex\npet play rex\n"
    old("submit", "-", "--id", "pending", "--no-wait", input=pending)
    return [LocalService(old.home).supervisor.pid(), commands, slices]


def test_a_home_and_a_backup_open_whole_with_a_step_under_way(lifectl_in, tmp_path):
    old = lifectl_in("home", old=True)
    old_processes = interrupt_a_step(old)
    old("backup", tmp_path / "backup")
    report = old.json("status")
    assert (report["pending"], [step["name"] for step in report["steps"]]) == (3, ["soup"])
    assert all(map(is_running, old_processes))

    upgraded, restored = lifectl_in("home", old=False), lifectl_in("restored", old=False)
    assert upgraded.json("outcome", "first")["generation"] == FIRST_STEP
    assert not any(map(is_running, old_processes))
    assert restored.json("restore", tmp_path / "backup")["entities"] == 2

    expected = old.json("life", "run", *SOUP, "-n", FIRST_STEP + SECOND_STEP)
    for new in (upgraded, restored):
        assert new.json("outcome", "pending")["applied"] == 3
        with new.client() as client:
            world, pet = client.show("soup").state, client.show("rex").state
        assert (world["generation"], world["digest"]) == (
            expected["generation"],
            expected["digest"],
        )
        assert pet["age"] == 3
        assert [line["ok"] for line in new.lines("replay", "--verify")] == [True, True]


def test_down_stops_the_releases_service(lifectl_in):
    old = lifectl_in("home", old=True)
    (worker,) = old.json("up", "--workers", "0")["workers"]
    daemons = [each.pid() for each in LocalService(old.home).daemons.values()]
    assert lifectl_in("home", old=False).json("down")["was_running"]
    assert not any(map(is_running, [*daemons, worker["pid"]]))
