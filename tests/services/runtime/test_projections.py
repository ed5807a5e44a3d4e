"""Projections count each record once, and always equal a fold of the feed as it reads now."""

import threading
from dataclasses import replace

import pytest

from lifeservice import BadInput, Failed, TimedOut
from lifeservice.api import projections as reading
from lifeservice.jobs import queues
from lifeservice.runtime import projections
from lifeservice.runtime.projections import project
from lifeservice.store import feed
from lifeservice.store.documents import Documents
from tests.support import counter
from tests.support.by_hand import send, settle
from tests.support.counter import add


@pytest.fixture(autouse=True)
def small_pages(monkeypatch):
    monkeypatch.setattr(feed, "PAGE", 5)
    monkeypatch.setattr(reading, "_COURTESY_SECONDS", 0)


@pytest.fixture
def install(monkeypatch):
    def install(**changes):
        for module in (projections, reading):
            monkeypatch.setattr(
                module, "projection_named", lambda _: replace(counter.TOTALS, **changes)
            )

    return install


def run(client, name="totals"):
    documents, before = Documents(client.stores.log.redis, name), None
    while (progress := documents.progress()) != before:
        before = progress
        project(client.stores, name)


def totals(client, **options):
    return {each["name"]: each["total"] for each in client.projection("totals", **options).values()}


def line(client, name="totals"):
    return next(each for each in client.projections() if each["name"] == name)


def test_a_projection_folds_its_kinds_and_counts_a_fork_once(client):
    send(client, add("a", 1, 2))
    client.store_fork("a", "b", at=1)
    settle(client)
    assert (line(client)["position"], line(client)["lag"]) == (0, 3)
    run(client)
    send(client, add("b", 10))
    with pytest.raises(TimedOut):
        totals(client, position=4, timeout=0)
    assert (totals(client), client.projection("totals").lag) == ({"a": 3, "b": 1}, 1)
    run(client)
    assert totals(client, position=client.position()) == {"a": 3, "b": 11}
    assert list(client.projection("totals", uid := client.entity("a").uid)) == [uid]
    with pytest.raises(BadInput, match="no position 5"):
        totals(client, position=5)
    with pytest.raises(BadInput, match=r"Choose from: .*totals"):
        client.projection("total")


def test_racing_workers_count_each_record_once(client):
    for name in "abcd":
        send(client, add(name, *[1] * 100))
    racers = [threading.Thread(target=run, args=[client]) for _ in range(6)]
    for racer in racers:
        racer.start()
    for racer in racers:
        racer.join()
    run(client)
    assert totals(client) == dict.fromkeys("abcd", 100)


def test_the_old_documents_are_served_until_a_new_version_is_ready(client, install):
    send(client, add("a", *[1] * 100))
    run(client)
    install(
        version=2,
        evolve=lambda document, record: counter.add_up(document, record) | {"name": "new"},
    )
    project(client.stores, "totals")
    assert (line(client)["state"], totals(client)) == ("rebuilding", {"a": 100})
    install()  # A worker that has not been upgraded leaves the rebuild alone.
    run(client)
    install(
        version=2,
        evolve=lambda document, record: counter.add_up(document, record) | {"name": "new"},
    )
    assert 0 < line(client)["rebuilt_to"] < 100
    run(client)
    assert (line(client)["state"], totals(client)) == ("running", {"new": 100})


def test_after_a_rollback_the_user_is_told_to_rebuild(client, install):
    install(version=2)
    send(client, add("a", 1))
    run(client)
    install()
    assert line(client)["state"] == "running"
    send(client, add("a", 2))
    run(client)
    assert line(client)["state"] == "stopped"
    assert "run: lifectl projection rebuild totals" in line(client)["error"]["message"]
    client.rebuild("totals", wait=False)
    run(client)
    assert (line(client)["state"], totals(client)) == ("running", {"a": 3})


def test_a_delete_or_a_rename_rebuilds_even_during_a_rebuild(client, server):
    for name in ("secret", "b", "c"):
        send(client, add(name, *[1] * 40))
    run(client)
    client.rename("b", "d")
    project(client.stores, "totals")
    assert line(client)["rebuilt_to"]
    client.delete("secret")
    run(client)
    assert totals(client) == {"c": 40, "d": 40}
    assert server.redis.keys("lifectl:projection:*") == [b"lifectl:projection:totals:served"]


def test_one_that_raises_stops_alone_at_that_record_and_still_forgets(client, install):
    send(client, add("secret", 1))
    send(client, add("a", 1, 2, 13, 4))
    run(client), run(client, "records")
    assert line(client)["error"] == {"position": 4, "message": "ValueError: unlucky"}
    assert (line(client)["state"], line(client)["position"]) == ("stopped", 3)
    assert totals(client) == {"secret": 1, "a": 3}
    with pytest.raises(Failed, match="position 4: ValueError"):
        totals(client, position=5)
    assert client.projection("records") == {"Added": 5}
    client.delete("secret")
    run(client)
    assert totals(client) == {"a": 3}
    install(evolve=lambda document, _: {"name": "mended", "total": 0})
    client.rebuild("totals", wait=False)
    run(client)
    assert (line(client)["error"], totals(client)) == (None, {"mended": 0})


@pytest.mark.parametrize("broken", [{"key": lambda _: 7}, {"evolve": lambda *_: {1, 2}}])
def test_a_key_or_a_document_that_cannot_be_stored_stops_it(client, install, broken):
    send(client, add("a", 1, 2))
    install(**broken)
    run(client)
    assert line(client)["error"]["position"] == 1


@pytest.mark.parametrize(("waiting", "position"), [([], 80), (["some-uid"], 5)])
def test_a_turn_ends_sooner_when_a_command_waits(client, monkeypatch, waiting, position):
    monkeypatch.setattr(projections, "_SECONDS_A_TURN", 1000)
    monkeypatch.setattr(projections, "_SECONDS_IF_JOBS_WAIT", 0)
    send(client, add("a", *[1] * 100))
    queues.enqueue_commands(client.stores.scratch, waiting)
    project(client.stores, "totals")
    assert line(client)["rebuilt_to"] == position


def test_a_slow_projection_ends_its_turn_early(client, monkeypatch):
    monkeypatch.setattr(projections, "_SECONDS_A_TURN", 0)
    send(client, add("a", *[1] * 20))
    project(client.stores, "totals")
    assert line(client)["rebuilt_to"] == 5
    run(client)
    assert totals(client) == {"a": 20}
