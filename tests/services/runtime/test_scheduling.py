"""Due entities are worked through in bulk, and none of them hides another."""

import time
from dataclasses import replace

import pytest

from lifeservice import Command
from lifeservice.runtime import scheduling
from lifeservice.runtime.blame import Claim
from lifeservice.runtime.scheduling import handle_due
from lifeservice.store.due import Due
from lifeservice.store.log import Log
from lifeservice.store.records import CommitBatch, Outcome
from tests.support.by_hand import amounts, head, settle
from tests.support.counter import add


@pytest.fixture(autouse=True)
def long_turns(monkeypatch):
    monkeypatch.setattr(scheduling, "_TURN_SECONDS", 60)


def counts(client):
    return Due(client.stores.log.redis, client.stores.log.now()).counts()


def test_a_page_of_entities_is_committed_together(client):
    client.stores.log.append_many([add(f"c{n}", n, -1, "Crash") for n in range(150)], in_bulk=True)
    handle_due(client.stores, "backlog")
    assert [each["total"] for each in client.states()] == sorted(range(150), key=str)
    assert client.stores.log.commit_count() == 1
    measured = client.stores.log.redis.hgetall("lifectl:metrics")
    assert [
        measured[f"commands:counter:{each}".encode()] for each in ("applied", "refused", "failed")
    ] == [b"150"] * 3
    assert (
        sum(
            int(count)
            for field, count in measured.items()
            if field[:8] == b"latency:" and field != b"latency:sum"
        )
        == 150
    )


def test_workers_take_different_shares_of_a_backlog(client):
    client.stores.log.append_many([add(f"c{n}", 1) for n in range(100)])
    handle_due(client.stores, "backlog", 0, 2)
    assert 0 < counts(client)["backlog"] < 100
    handle_due(client.stores, "backlog", 1, 2)
    assert counts(client)["backlog"] == 0


def test_entities_that_are_stuck_or_huge_do_not_hide_those_behind(client):
    log = client.stores.log
    log.append_many([replace(add(f"m{n}", 1), kind="martian") for n in range(25)])
    log.append_many([add("huge", *[1] * 1000) for _ in range(60)])
    time.sleep(0.002)
    log.append(add("last", 1))
    for _ in range(3):
        handle_due(client.stores, "backlog", size=10)
    assert amounts(client, "last") == [1]
    assert 0 < head(client, "huge").version < 60_000


def test_busy_worlds_do_not_hide_ticks_and_are_all_polled_in_the_end(client):
    for n in range(40):
        client.store_batch(
            [Command(f"w{n}", "new", {"size": "8x8"}, "world"), Command(f"w{n}", "step")]
        )
    client.store(Command("rex", "new", {"tick": 0.1}, "pet"))
    handle_due(client.stores, "backlog")
    time.sleep(0.11)
    assert counts(client) == {"backlog": 0, "busy": 40, "ticks": 1}
    handle_due(client.stores, "ticks")
    assert head(client, "rex").version > 1
    client.stores.scratch.delete(*client.stores.scratch.keys("lifectl:board:*"))
    for _ in range(2):
        handle_due(client.stores, "busy")
    assert len(client.stores.scratch.keys("lifectl:board:*")) == 40


def test_after_a_crash_in_bulk_each_entity_is_claimed_by_itself(client):
    Claim(client.stores.scratch, "bulk", "dead")
    client.stores.log.append_many([add(f"c{n}", 1) for n in range(5)])
    handle_due(client.stores, "backlog")
    assert client.stores.log.commit_count() == 5


def test_a_commit_is_refused_where_its_request_s_number_has_gone_to_another(client):
    log = client.stores.log
    before = log.head(log.append(add("c", 1)).uid)
    (request,) = log.requests(before.uid, "main")
    for lost in (request._replace(id="lost"), request._replace(time=1)):
        batch = CommitBatch(b"", {}, outcomes={"main": [Outcome(0)]}, decided=[("main", lost)])
        assert not log.commit(before, [batch])
    assert not log.commit(replace(before, checksum=1), [replace(batch, decided=())])
    settle(client)
    assert amounts(client, "c") == [1]


def test_choosing_the_default_pet_reads_a_graveyard_only_once(client, server):
    for n in range(30):
        client.store_batch([Command(f"p{n}", "new", kind="pet"), *[Command(f"p{n}", "wait")] * 20])
        settle(client)
    assert client.default_pet() == "p29"
    client.store(Command("alive", "new", kind="pet"))
    settle(client)
    server.redis.config_resetstat()
    assert client.default_pet() == "alive"
    assert server.redis.info("commandstats")["cmdstat_hgetall"]["calls"] == 1


def test_a_batch_whose_header_is_lost_in_a_failover_is_opened_again(client, monkeypatch):
    # The first write is lost, and the next is not.
    monkeypatch.setattr(Log, "open_batch", lambda *_: monkeypatch.undo())
    client.store_batch([Command("a", "new", kind="counter")], id="file")
    settle(client)
    assert client.summary("file").applied == 1
