"""What the log promises for any decider. Commands are handled by hand, on a real server."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import datetime

import pytest

from lifecore.errors import BadInput
from lifeservice.api.client import Client
from lifeservice.errors import Failed, NotFound, Refused, Unreachable
from lifeservice.store import keys
from lifeservice.store.records import CommitBatch, Outcome
from tests.support.by_hand import amounts, send, settle
from tests.support.counter import add


def test_commands_take_effect_in_the_order_they_were_stored(client):
    for amount in range(50):
        client.stores.log.append(add("c", amount))
    settle(client)
    assert amounts(client, "c") == list(range(50))


def test_integers_past_64_bits_survive(client):
    assert send(client, add("c", 2**100, 1))["total"] == 2**100 + 1


def test_a_repeated_id_gets_the_first_outcome(client):
    first = send(client, add("c", 1, id="once"))
    send(client, add("c", 10))
    assert send(client, add("c", 1, id="once")) == first
    assert amounts(client, "c") == [1, 10]


@pytest.mark.parametrize("other", [add("c", 2, id="once"), add("d", 1, id="once")])
def test_an_id_with_other_contents_is_refused(client, other):
    send(client, add("c", 1, id="once"))
    with pytest.raises(BadInput, match="used for something else"):
        client.stores.log.append(other)
    assert [state["total"] for state in client.states()] == [1]


def test_a_refusal_is_recorded_and_moves_no_version(client):
    send(client, add("c", 1))
    with pytest.raises(Refused, match="c only goes up") as caught:
        send(client, add("c", -1))
    assert caught.value.stored
    assert client.show("c").state["version"] == 1
    assert [each["outcome"] for each in client.commands("c")] == ["applied", "refused"]


@pytest.mark.parametrize("bad", ['{"type":"Crash"}', "not json", '{"amount":"x"}'])
def test_a_bad_command_fails_alone(client, bad):
    request = replace(add("c"), commands=['{"amount":1}', bad, '{"amount":2}'])
    with pytest.raises(Failed, match="skipped"):
        send(client, request)
    assert amounts(client, "c") == [1, 2]
    assert [each["outcome"] for each in client.commands("c")] == ["applied", "failed", "applied"]


def test_of_two_commits_from_one_head_only_the_first_is_written(client):
    log = client.stores.log
    stale = log.head(client.stores.log.append(add("c", 1)).uid)
    settle(client)
    assert not log.commit(stale, [CommitBatch(b"", {}, outcomes={"main": [Outcome(0)]})])
    assert client.show("c").state["total"] == 1


def test_a_commit_that_only_moved_the_cursor_also_beats_a_rival(client):
    send(client, add("c", 1))
    log = client.stores.log
    stale = log.head(client.stores.log.append(add("c", -1)).uid)
    settle(client)
    assert not log.commit(stale, [CommitBatch(b"", {}, outcomes={"main": [Outcome(1)]})])


def test_a_commit_for_a_deleted_entity_does_not_reach_its_namesake(client):
    log = client.stores.log
    stale = log.head(client.stores.log.append(add("c", 1)).uid)
    client.delete("c")
    client.stores.log.append(add("c", 5))
    assert not log.commit(stale, [CommitBatch(b"", {}, outcomes={"main": [Outcome(0)]})])
    settle(client)
    assert amounts(client, "c") == [5]


def test_no_change_is_written_after_one_that_lost(client):
    def changes():
        settle(client)  # The rival leaves the very version and cursor that the next one expects.
        for _ in range(2):
            yield CommitBatch(b"", {}, events=[(0, 0, b"{}")], outcomes={"main": [Outcome(0)]})

    log = client.stores.log
    assert not log.commit(log.head(client.stores.log.append(add("c", 1)).uid), changes())
    assert amounts(client, "c") == [1]


def test_racing_workers_apply_each_command_once(client):
    client.stores.log.append_many([add("c", *[1] * 100) for _ in range(100)])
    racers = [threading.Thread(target=settle, args=[client]) for _ in range(4)]
    for racer in racers:
        racer.start()
    for racer in racers:
        racer.join()
    assert client.show("c").state == {
        "name": "c",
        "kind": "counter",
        "version": 10_000,
        "total": 10_000,
    }
    assert client.verify("c") is None


def test_deleting_leaves_no_key_of_the_entity(client, server):
    send(client, add("c", 1, id="gone"))
    client.delete("c")
    lasting = [
        "metrics",
        "format",
        "receipts",
        "commits",
        "feed",
        "position",
        "deleted",
        "rewrites",
    ]
    assert set(server.redis.keys()) == {f"lifectl:{key}".encode() for key in lasting}
    with pytest.raises(NotFound, match="deleted"):
        client.outcome("gone")


def test_the_state_cache_can_be_thrown_away(client, server):
    send(client, add("c", 1, 2))
    server.redis.hdel(keys.part(client.entity("c").uid, "head"), "state")
    assert send(client, add("c", 4))["total"] == 7


def test_a_flushed_script_cache_is_refilled(client, server):
    send(client, add("c", 1))
    server.redis.script_flush()
    assert send(client, add("c", 1))["total"] == 2


def test_a_newer_store_is_refused_when_connecting_and_when_writing(client, server):
    send(client, add("c", 1))
    server.redis.set(keys.FORMAT, 3)
    with pytest.raises(Unreachable, match="newer lifectl"):
        client.stores.log.append(add("c", 1))
    with pytest.raises(Unreachable, match="newer lifectl"):
        Client(server.url).show("c")


def test_a_full_server_refuses_a_write_whole_and_still_allows_deleting(client, server):
    send(client, add("c", 1))
    server.redis.config_set("maxmemory", 1)
    try:
        with pytest.raises(Unreachable, match="out of memory") as caught:
            client.stores.log.append(add("c", 1))
        assert caught.value.stored is False
        assert client.show("c").state["total"] == 1
        client.delete("c")
    finally:
        server.redis.config_set("maxmemory", 0)
    assert client.states() == []


def test_a_fork_shares_the_past_and_not_the_future(client, server):
    send(client, add("c", 1, 2, 4))
    fork = client._fork_request("c", "d", 2, None, "fork")
    assert send(client, fork)["total"] == 3
    send(client, add("d", 8))
    assert (amounts(client, "c"), amounts(client, "d")) == ([1, 2, 4], [1, 2, 8])
    assert client.verify("d") is None
    before = set(server.redis.keys())
    with pytest.raises(Refused, match="already named"):
        client.fork("c", "d")
    assert set(server.redis.keys()) == before


def test_tail_has_no_gap_or_repeat_between_catching_up_and_following(client):
    def keep_adding():
        for _ in range(30):
            send(client, add("c", *[1] * 50))

    send(client, add("c", *[1] * 1500))
    writer = threading.Thread(target=keep_adding)
    writer.start()
    tail = client.tail("c", first=7)
    assert [next(tail).state["total"] for _ in range(7, 3001)] == list(range(7, 3001))
    writer.join()


def rewrite(server, key, number, field, value):
    """Streams cannot be edited, so write the whole stream again with one change."""
    entries = server.redis.xrange(key)
    server.redis.delete(key)
    for id, fields in entries:
        if not id.startswith(b"%d-" % number):
            server.redis.xadd(key, fields, id=id)
        elif value is not None:
            server.redis.xadd(key, fields | {field: value}, id=id)


@pytest.mark.parametrize(
    ("field", "value"),
    [
        (b"event", '{"type":"Added","v":1,"amount":2}'),
        (b"event", "rubbish"),
        (b"time", "1"),
        (b"event", None),
    ],
)
@pytest.mark.parametrize("version", [1, 3, 5])
def test_verify_names_the_first_tampered_version(client, server, version, field, value):
    send(client, add("c", 1, 1, 1, 1, 1))
    assert client.verify("c") is None
    rewrite(server, keys.part(client.entity("c").uid, "events"), version, field, value)
    assert client.verify("c").version == version


@pytest.mark.parametrize("cache", ["state", "view"])
def test_verify_notices_a_wrong_cache(client, server, cache):
    send(client, add("c", 1, 1))
    server.redis.hset(keys.part(client.entity("c").uid, "head"), cache, '{"total":9}')
    assert "stored state" in client.verify("c").detail


def test_verify_notices_a_wrong_view_in_an_outcome_of_format_1(client, server):
    send(client, add("c", 1))
    send(client, add("c", 1))
    wrong = '{"version":1,"view":{"total":9},"events":1,"problems":[]}'
    rewrite(server, keys.outcomes(client.entity("c").uid, "main"), 1, b"outcome", wrong)
    assert client.verify("c").version == 1


def test_a_state_cached_under_another_version_is_folded_again(client, server):
    send(client, add("c", 1, 2))
    stale = {"state": '{"total":9}', "view": '{"sum":9}', "state_version": 0}
    server.redis.hset(keys.part(client.entity("c").uid, "head"), mapping=stale)
    assert client.verify("c") is None
    assert send(client, add("c", 4))["total"] == 7


def test_a_state_cached_before_it_gained_a_field_is_folded_again(client, server):
    send(client, add("c", 1, 2))
    server.redis.hset(keys.part(client.entity("c").uid, "head"), "state", "{}")
    assert send(client, add("c", 4))["total"] == 7


@pytest.mark.parametrize("part", ["head", "events"])
def test_a_fork_that_lost_something_staged_is_not_stored(client, server, part):
    send(client, add("c", 1, 2))
    before, fork = set(server.redis.keys()), client._fork_request("c", "d", None, None, "fork")
    server.redis.delete(keys.part(fork.new_uid, part))
    with pytest.raises(Unreachable, match="eviction") as caught:
        client.stores.log.append(fork)
    assert caught.value.stored is False
    assert set(server.redis.keys()) == before


def test_closing_the_client_ends_a_tail_in_another_thread(client):
    send(client, add("c", 1))
    tail = client.tail("c")
    next(tail)
    with ThreadPoolExecutor() as pool:
        rest = pool.submit(list, tail)
        time.sleep(0.1)
        client.close()
        assert rest.result(timeout=30) == []


def test_an_outcome_is_the_same_when_a_fold_must_give_it(client):
    first = send(client, add("c", *[1] * 300, id="first"))
    for _ in range(3):
        send(client, add("c", *[1] * 300))
    assert client.outcome("first").state == first
    assert [client.show("c", at=version).state["total"] for version in (1, 299, 601)] == [
        1,
        299,
        601,
    ]


def test_a_past_version_is_folded_from_a_snapshot(client, server):
    for _ in range(4):
        send(client, add("c", *[1] * 300))
    rewrite(server, keys.part(client.entity("c").uid, "events"), 1, b"event", "rubbish")
    assert client.show("c", at=700).state["total"] == 700
    assert client.show("c", at=datetime.now()).state["total"] == 1200


def test_a_long_fold_leaves_snapshots_for_the_next(client, server):
    send(client, add("c", *[1] * 6000))
    key = keys.part(client.entity("c").uid, "snapshots")
    server.redis.delete(key)
    assert client.show("c", at=5500).state["total"] == 5500
    assert [version for _, version in server.redis.zrange(key, 0, -1, withscores=True)] == [5000]
