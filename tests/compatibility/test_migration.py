"""A store that release 1.0.0 wrote is migrated, even while that release is still connected."""

import os
import signal
import subprocess
import sys
import time

import pytest

from tests.support.processes import Lifectl, RedisServer, eventually
from tests.support.terminal import in_terminal

STAYS_CONNECTED = """
from lifeservice import Client, LifectlError

with Client() as client:
    client.new_pet("rex")
    input("connected\\n")
    try:
        client.act("feed", "rex", id="late")
    except LifectlError as error:
        print(error.message)
"""
DIES_HALF_WAY = """
import os, signal
from lifeservice import Client

def die(progress):
    if progress["done"] > progress["total"] / 2:
        os.kill(os.getpid(), signal.SIGKILL)

Client(on_migration=die).position()
"""
LINES = "pet new rex\nfeed\npet new max\nplay\npet clean rex\n"


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path / "redis") as server:
        yield server


@pytest.fixture
def old(tmp_path, server, release_path):
    """The release's command, with a worker of its own."""
    lifectl = Lifectl(tmp_path / "old", LIFECTL_URL=server.url, PYTHONPATH=release_path)
    with lifectl.background("worker", "-n", 0):
        yield lifectl


@pytest.fixture
def new(tmp_path, server):
    return Lifectl(tmp_path / "new", LIFECTL_URL=server.url)


def check_that_the_feed_is_whole(client):
    records = list(client.all_events())
    assert [each["position"] for each in records] == list(range(1, len(records) + 1))
    for entity in client.entities():
        own = [each["version"] for each in records if each["uid"] == entity.uid]
        assert own == list(range(1, entity.version + 1))


def test_the_releases_worker_and_client_cannot_write_after_a_migration(server, old, new):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    program = subprocess.Popen([sys.executable, "-c", STAYS_CONNECTED], env=old.env, **pipes)
    with program, new.client() as client:
        assert program.stdout.readline() == "connected\n"
        (worker,) = old.json("status")["workers"]
        os.kill(worker["pid"], signal.SIGSTOP)
        old("pet", "play", "rex", "--id", "pending", "--no-wait")
        assert client.position() == 1
        server.redis.config_resetstat()
        os.kill(worker["pid"], signal.SIGCONT)
        # Its commit is the only call that the server has reason to refuse.
        eventually(lambda: "errorstat_ERR" in server.redis.info("errorstats"), 10)

        assert "upgrade" in program.communicate("\n")[0].lower()
        assert not client.is_stored("late")
        assert (client.entity("rex").version, client.entity("rex").pending) == (1, 1)
        with new.background("worker", "-n", 0):
            assert client.outcome("pending").state["age"] == 1
        check_that_the_feed_is_whole(client)


def test_a_killed_migration_loses_nothing_and_resumes_under_a_progress_bar(server, old, new):
    old("submit", "-", "--id", "first", input=LINES)
    histories = {name: old.lines("log", name) for name in ("rex", "max")}
    killed = subprocess.run([sys.executable, "-c", DIES_HALF_WAY], env=new.env)
    assert killed.returncode == -signal.SIGKILL
    assert server.redis.exists("lifectl:migration", "lifectl:feed") == 2

    # The bar shows only if there is a wait.
    server.redis.client_pause(20_000, all=False)
    with in_terminal(new, "list") as terminal:
        terminal.shows("Migrating the log")
        time.sleep(0.3)
        server.redis.client_unpause()
        assert terminal.ends() == 0
        assert "records migrated" in terminal.output
        assert "records migrated" not in terminal.text

    with new.client() as client:
        check_that_the_feed_is_whole(client)
        assert client.summary("first").applied == 5
        for name, history in histories.items():
            events = [{field: each[field] for field in history[0]} for each in client.events(name)]
            assert events == history
            assert client.verify(name) is None
