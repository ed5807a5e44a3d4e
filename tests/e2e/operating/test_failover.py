"""Clients, workers and followers across a failover, with real Sentinels."""

import json
from contextlib import ExitStack

import pytest

from lifeservice import Command, Unreachable
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.store.connection.server import Server
from tests.support.pets import immortal
from tests.support.processes import Lifectl, eventually
from tests.support.sentinel import Node, ReplicaSet


def feed(client):
    return client.outcome(client.store(Command("rex", "feed")))


def test_everyone_follows_each_new_primary_without_a_restart(tmp_path):
    with ExitStack() as stack:
        servers = stack.enter_context(ReplicaSet(tmp_path, replicas=2, password="secret"))
        lifectl = Lifectl(tmp_path / "unused", LIFECTL_URL=servers.url)
        stack.enter_context(lifectl.background("worker", "-n", "0"))
        client = stack.enter_context(lifectl.client())
        immortal(client, "rex")
        follower = stack.enter_context(lifectl.background("events", "--follow", "--json"))
        seen = [json.loads(follower.stdout.readline())]
        (worker,) = lifectl.json("status")["workers"]
        for hurt, mend in (
            (Node.kill, Node.start),
            (Node.freeze, Node.thaw),
            # It goes on answering as a primary, so nothing but the Sentinels tells anyone to leave.
            (lambda old: old.network.cut_off("replicas", "sentinels"), lambda o: o.network.heal()),
        ):
            hurt(old := servers.primary())
            new = servers.await_failover(old)
            feed(client)
            while seen[-1]["position"] < client.position():
                seen.append(json.loads(follower.stdout.readline()))
            channel = client.stores.log.channel
            eventually(lambda: new.redis.pubsub_numsub(channel)[0][1] == 1)  # noqa: B023
            assert [each["pid"] for each in lifectl.json("status")["workers"]] == [worker["pid"]]
            if hurt not in (Node.kill, Node.freeze):
                with Server.at(old.url) as deposed:
                    assert deposed.role()[0] == b"master"
                    eventually(lambda: not live_workers(deposed))
            mend(old)
            servers.await_calm()
        assert seen == list(client.all_events())
        assert len(list(client.commands("rex"))) == 4


def test_without_its_replica_a_command_is_not_acknowledged_and_nor_is_its_repeat(
    tmp_path, monkeypatch
):
    monkeypatch.setenv("LIFECTL_REPLICAS", "1")
    with ExitStack() as stack:
        primary, replica = (stack.enter_context(Node(tmp_path / name)) for name in "ab")
        replica.follow(primary)
        lifectl = Lifectl(tmp_path / "unused", LIFECTL_URL=primary.url, LIFECTL_REPLICAS="1")
        stack.enter_context(lifectl.background("worker", "-n", "0"))
        client = stack.enter_context(lifectl.client())
        immortal(client, "rex")
        version = client.entity("rex").version
        primary.network.cut_off("replicas")
        words = ("pet", "feed", "rex", "--id", "lunch", "--json")
        first = stack.enter_context(lifectl.background(*words))
        eventually(lambda: client.entity("rex").version > version)
        client.stores.log.redis.retry_seconds = 0
        for ask in (
            lambda: client.store(Command("rex", "feed", kind="pet"), id="lunch"),
            lambda: client.outcome("lunch"),
            lambda: list(client.all_events()),
        ):
            with pytest.raises(Unreachable, match="too few replicas"):
                ask()
        error = json.loads(first.communicate()[0])["error"]
        assert (first.returncode, error["stored"], error["id"]) == (3, None, "lunch")
        assert "too few replicas" in error["message"]
        primary.network.heal()
        lifectl(*words)
        assert [each["id"] for each in client.commands("rex")][1:] == ["lunch"]


def test_the_private_service_has_no_replicas_to_require(tmp_path):
    lifectl = Lifectl(tmp_path / "home", LIFECTL_REPLICAS="1")
    assert "has no replicas" in lifectl("pet", "feed", status=2).stderr
