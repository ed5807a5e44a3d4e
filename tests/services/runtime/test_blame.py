"""A command fails only for what it did itself."""

import threading
from contextlib import suppress
from dataclasses import replace

import pytest
from redis.exceptions import ResponseError

from lifeservice import Command, Failed, TimedOut, Unreachable
from lifeservice.runtime import command_handler
from lifeservice.runtime.blame import Claim
from lifeservice.runtime.command_handler import handle_commands
from lifeservice.store import keys
from lifeservice.store.records import fresh_id
from tests.support import counter
from tests.support.by_hand import action_request, amounts, head, settle
from tests.support.counter import add


class Died(BaseException):
    """Stands for SIGKILL."""


@pytest.fixture
def mortal(client, monkeypatch):
    """Handles commands as a new worker each time, which dies at a `Kill` and releases nothing."""

    def die(*_):
        client.stores.scratch.hdel = lambda *_: None
        raise Died

    def work(uid):
        name = fresh_id()
        monkeypatch.setattr(command_handler, "current_worker", lambda: name)
        vars(client.stores.scratch).pop("hdel", None)
        with suppress(Died):
            handle_commands(client.stores, uid)
            return True

    monkeypatch.setattr(counter, "die", die)
    work.die = die
    return work


def outcomes(client, name):
    return [each["outcome"] for each in client.commands(name)]


def test_twelve_workers_on_one_entity_fail_nothing(client, monkeypatch):
    monkeypatch.setattr(command_handler, "current_worker", lambda: str(threading.get_ident()))
    client.stores.log.append_many([add("c", *[1] * 100) for _ in range(60)])
    racers = [threading.Thread(target=settle, args=[client]) for _ in range(12)]
    for racer in racers:
        racer.start()
    for racer in racers:
        racer.join()
    assert outcomes(client, "c") == ["applied"] * 6000


@pytest.mark.parametrize("error", [Unreachable("gone"), ResponseError("NOREPLICAS")])
def test_a_server_s_errors_never_count(client, monkeypatch, error):
    def fail(_, batches):
        list(batches)
        raise error

    uid = client.stores.log.append(add("c", 1, id="patient")).uid
    with monkeypatch.context() as patch:
        patch.setattr(client.stores.log, "commit", fail)
        for _ in range(20):
            with pytest.raises(type(error)):
                handle_commands(client.stores, uid)
    settle(client)
    assert client.outcome("patient").state["total"] == 1


def test_only_the_deadly_command_of_a_request_is_failed_after_six_deaths(client, mortal):
    uid = client.stores.log.append(add("c", 1)).uid
    client.stores.log.append_many([add("c", 2, "Kill", 3), add("c", 4)])
    assert [mortal(uid) for _ in range(7)] == [None] * 6 + [True]
    assert outcomes(client, "c") == ["applied", "applied", "failed", "applied", "applied"]
    assert amounts(client, "c") == [1, 2, 3, 4]
    assert not client.stores.scratch.keys("lifectl:claims:*")


def test_workers_that_die_together_count_as_one_crash(client):
    uid, scratch = client.stores.log.append(add("c", 1)).uid, client.stores.scratch
    Claim(scratch, uid, "first")
    for wave in range(2):
        for claim in [Claim(scratch, uid, f"{wave}-{number}") for number in range(12)]:
            claim.admit("main:1")
    settle(client)
    assert outcomes(client, "c") == ["applied"]


def test_a_real_time_pet_keeps_its_clock_when_a_command_is_given_up(client, mortal, monkeypatch):
    client.store(Command("rex", "new", {"preset": "companion"}, "pet"))
    settle(client)
    uid = client.stores.log.append(action_request("feed", "rex", "deadly")).uid
    with monkeypatch.context() as patch:
        patch.setattr("lifecore.pet.decider.take_turn", mortal.die)
        while not mortal(uid):
            pass
    with pytest.raises(Failed, match="crashed its worker"):
        client.outcome("deadly")
    assert client.stores.log.redis.zscore(keys.DUE, uid) == head(client, "rex").next_tick > 0


@pytest.mark.parametrize(
    ("unknown", "words"),
    [
        ({"kind": "martian"}, "martian.* is not installed"),
        ({"commands": ['{"amount":1}', '{"type":"Multiply"}']}, "does not know a command"),
        ({"commands": ['{"amount":1,"colour":"red"}']}, "does not know a command"),
    ],
)
def test_what_a_worker_does_not_know_stays_pending_and_the_sender_is_told(client, unknown, words):
    request = replace(add("c", 1), **unknown)
    uid = client.stores.log.append(request).uid
    for _ in range(20):
        handle_commands(client.stores, uid)
    assert set(outcomes(client, "c")) == {"pending"}
    with pytest.raises(TimedOut, match=words):
        client.outcome(request.id, timeout=0)
