"""What the feed promises, for any simulation."""

import io
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from itertools import islice, pairwise

import pytest

from lifeservice import BadInput, Client, Command, Conflict, NotFound, Refused
from lifeservice.store import feed, subscriptions
from tests.support.by_hand import send, settle, tell
from tests.support.counter import add

FIELDS = [
    "position",
    "name",
    "uid",
    "kind",
    "version",
    "type",
    "v",
    "time",
    "data",
    "command_id",
    "metadata",
]


def brief(records):
    return [(each["name"], each["version"], each["type"]) for each in records]


def positions(records):
    return [each["position"] for each in records]


def test_records_come_in_commit_order_with_their_cause(client):
    tell(client, "a", "new", id="one", metadata={"by": "ann", "n": 2**70})
    client.store_batch(
        [Command("b", "new", kind="counter"), Command("b", "add")], id="two", metadata={"é": "\0"}
    )
    settle(client)
    tell(client, "a", fields={"amount": 2**100})
    records = list(client.all_events())
    assert [list(each) for each in records] == [FIELDS] * 4
    assert [each[:2] for each in brief(records)] == [("a", 1), ("b", 1), ("b", 2), ("a", 2)]
    assert positions(records) == [1, 2, 3, 4]
    assert [each["command_id"] for each in records[:3]] == ["one", "two", "two"]
    assert [each["metadata"] for each in records] == [
        {"by": "ann", "n": 2**70},
        *[{"é": "\0"}] * 2,
        {},
    ]
    assert records[3]["data"] == {"amount": 2**100}
    assert next(client.events("a")) == {key: records[0][key] for key in FIELDS[4:]} | {
        "parent": None
    }


def test_a_tick_has_no_command(client):
    client.store(Command("rex", "new", {"tick": 0.1}, "pet"), id="egg")
    settle(client)
    time.sleep(0.15)
    client.store(Command("rex", "pause"), id="stop")
    settle(client)
    first, *ticks, last = (each["command_id"] for each in client.all_events())
    assert (first, set(ticks), last) == ("egg", {None}, "stop")


@pytest.mark.parametrize("page", [1, 3, 2000])
def test_reading_can_start_at_any_position_whatever_the_page(client, monkeypatch, page):
    monkeypatch.setattr(feed, "PAGE", page)
    for name in "abcab":
        send(client, add(name, 1, 2, 3, 4))
    client.rename("a", "z")
    client.delete("c")
    records = list(client.all_events())
    assert len(records) == 18
    for after in range(client.position() + 1):
        assert list(client.all_events(after)) == [
            each for each in records if each["position"] > after
        ]


def test_pages_are_shorter_where_records_are_larger(client, monkeypatch):
    monkeypatch.setattr(feed, "_FIRST_PAGE", 2)
    monkeypatch.setattr(feed, "_PAGE_BYTES", 4000)
    send(client, add("a", *[10**1000] * 40))
    send(client, add("a", *[1] * 400))
    pages = client.stores.log.feed.pages(0, 440, feed.Selection())
    ends = [page.end for page in pages]
    sizes = {end: end - before for before, end in pairwise([0, *ends])}
    assert ends[-1] == 440
    assert max(size for end, size in sizes.items() if end <= 40) <= 4
    assert max(sizes.values()) > 50


def test_interleaved_commits_keep_their_own_causes(client):
    sent = []
    for number in range(40):
        name, amount = "abc"[number % 3], -1 if number % 7 == 6 else number
        command = Command(
            name,
            "add" if number > 2 else "new",
            {"amount": amount},
            "counter",
            metadata={"n": number},
        )
        client.store(command, id=f"id{number}")
        settle(client)
        if amount >= 0:  # A refused command has no event.
            sent.append((name, amount, f"id{number}", {"n": number}))
    assert sent == [
        (each["name"], each["data"]["amount"], each["command_id"], each["metadata"])
        for each in client.all_events()
    ]


def test_a_page_that_was_read_ahead_may_be_lost_or_left(client, server, monkeypatch):
    monkeypatch.setattr(feed, "PAGE", 2)
    send(client, add("a", *[1] * 9))
    left, records = client.all_events(), client.all_events()
    next(left)
    left.close()
    assert client.position() == 9
    first = next(records)
    server.redis.script_flush()
    middle = list(islice(records, 4))
    server.redis.client_kill_filter(_type="normal")
    assert positions([first, *middle, *records]) == list(range(1, 10))


def test_filters_choose_records_and_name_their_choices(client):
    send(client, add("a", 1))
    time.sleep(0.002)
    between = datetime.now()
    time.sleep(0.002)
    client.store(Command("rex", "new", kind="pet"))
    settle(client)
    for filters in ({"kind": "pet"}, {"type": ["Created"]}, {"name": "rex"}, {"since": between}):
        assert positions(client.all_events(**filters)) == [2]
    assert positions(client.all_events(until=between)) == [1]
    assert list(client.events("a", since=between)) == []
    with pytest.raises(BadInput, match="counter, pet"):
        client.all_events(kind="pets")
    with pytest.raises(BadInput, match="not a time"):
        client.all_events(since="12")
    with pytest.raises(BadInput, match="to its end, 2"):
        client.all_events(3)


def test_a_fork_is_one_record_and_names_its_parent(client):
    send(client, add("a", 1, 2, 4))
    client.store_fork("a", "b", at=2, id="copy")
    settle(client)
    tell(client, "b")
    forked, added = client.all_events(name="b")
    assert brief([forked, added]) == [("b", None, "Forked"), ("b", 3, "Added")]
    assert forked["data"] == {"parent": client.entity("a").uid, "at": 2, "state": {"total": 3}}
    assert forked["command_id"] == "copy"
    assert [each["parent"] for each in client.events("b")] == ["a", "a", None]
    assert [(each.parent, each.forked_at) for each in client.entities()] == [(None, None), ("a", 2)]


def test_a_rename_keeps_the_history_and_its_ids(client):
    first = tell(client, "a", "new", id="made")
    batch = [Command("a", "add"), Command("a", "add")]
    client.store_batch(batch, id="file")
    client.store(Command("a", "add"), id="once")
    tell(client, "other", "new")
    assert client.rename("a", "b").name == "b"
    for name in "ab":
        assert client.store(Command(name, "add"), id="once") == "once"
    assert client.submit(batch, id="file").applied == 2
    assert client.outcome("made").state == first | {"name": "b"}
    assert brief(client.all_events(name="b"))[-2:] == [("b", 4, "Added"), ("b", None, "Renamed")]
    with pytest.raises(Refused, match="already named other"):
        client.rename("b", "other")
    with pytest.raises(NotFound):
        client.show("a")


def test_a_deleted_entity_leaves_one_record_without_its_name(client):
    send(client, add("a", 1, 2))
    uid = client.rename("a", "b").uid
    client.delete("b")
    (record,) = client.all_events(kind="counter")
    assert (brief([record]), record["uid"]) == ([(None, None, "Deleted")], uid)


def test_of_eight_writers_that_read_one_version_one_wins(client):
    tell(client, "a", "new")
    ids = [client.store(Command("a", "add", expected_version=1)) for _ in range(8)]
    settle(client)
    assert client.outcome(ids[0]).state["version"] == 2
    for id in ids[1:]:
        with pytest.raises(Conflict, match="version 2, not 1") as caught:
            client.outcome(id)
        assert (caught.value.code, caught.value.stored) == ("conflict", True)
    assert [each["outcome"] for each in client.commands("a")][2:] == ["refused"] * 7


def test_a_batch_s_lines_have_their_own_expected_versions(client):
    new = Command("a", "new", kind="counter")
    lines = [
        new,
        Command("a", "add", expected_version=5),
        Command("a", "add"),
        new,
        Command("a", "add", expected_version=2),
    ]
    id = client.store_batch(lines)
    settle(client)
    assert [line for line, _ in client.summary(id).problems] == [2, 4]


@pytest.mark.parametrize(
    ("command", "words"),
    [
        (Command("a", "multiply"), "Choose from: add"),
        (Command("a", "add", {"amuont": 1}), "Choose from: amount"),
        (Command("a", "add", {"type": "Kill"}), "Choose from: amount"),
        (Command("a", "add", {"amount": "x"}), "valid integer"),
        (Command("a", "add", metadata={"a": "x" * 5000}), "limit is 4,096"),
        (Command("a", "add", metadata={"a": object()}), "JSON"),
        (Command("a", "add", expected_version=-1), "whole number"),
        (Command("b", "new", kind="martian"), "counter, pet"),
        (Command("w", "Finish", kind="world"), "Choose from: step, cancel"),
    ],
)
def test_a_bad_command_names_the_choices_and_stores_nothing(client, server, command, words):
    tell(client, "a", "new")
    with pytest.raises(BadInput, match=words):
        client.store(command)
    assert server.redis.hlen("lifectl:receipts") == 1


def test_a_follower_misses_nothing_while_others_write(client):
    def write(name):
        for _ in range(20):
            send(client, add(name, *[1] * 25))

    writers = [threading.Thread(target=write, args=[name]) for name in "abc"]
    for writer in writers:
        writer.start()
    assert positions(islice(client.all_events(follow=True), 1500)) == list(range(1, 1501))
    for writer in writers:
        writer.join()


def test_a_subscription_goes_on_from_the_last_record_that_was_taken(client):
    send(client, add("a", *[1] * 6))
    records = client.subscribe("s")
    assert positions(islice(records, 3)) == [1, 2, 3]
    records.close()
    assert positions(client.subscribe("s", follow=False)) == [3, 4, 5, 6]
    assert positions(client.subscribe("s", follow=False)) == []
    assert positions(client.subscribe("s", after=4, follow=False)) == [5, 6]
    assert positions(client.subscribe("other", type="None", follow=False)) == []
    assert client.status()["subscriptions"] == {"other": 6, "s": 6}


def test_one_reader_at_a_time_and_another_takes_over_from_one_that_stalls(
    client, server, monkeypatch
):
    monkeypatch.setattr(subscriptions, "LEASE_SECONDS", 1)
    monkeypatch.setattr("lifeservice.runtime.feed.LEASE_SECONDS", 0.5)
    send(client, add("a", *[1] * 4))
    first = client.subscribe("s")
    assert positions(islice(first, 2)) == [1, 2]
    with pytest.raises(Refused, match="another reader"):
        next(client.subscribe("s", follow=False))
    with Client(server.url) as other, ThreadPoolExecutor() as pool:
        second = other.subscribe("s")
        taken = pool.submit(lambda: positions(islice(second, 3)))
        next(iter(client._session.subscriptions))._stop_renewing()  # As if its process froze.
        assert taken.result(timeout=30) == [2, 3, 4]
        woken = pool.submit(next, first, None)
        time.sleep(0.3)
        assert not woken.done()
        other.close()
        assert woken.result(timeout=30)["position"] == 4
    first.close()


@pytest.fixture
def backup(client):
    send(client, add("gone", 1))
    tell(client, "a", "new", id="made", metadata={"by": "ann"})
    client.store_fork("a", "b")
    settle(client)
    client.rename("b", "c")
    client.delete("gone")
    tell(client, "c")
    list(client.subscribe("s", follow=False))
    client.backup(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


def test_a_backup_keeps_positions_and_subscriptions(client, server, backup):
    before = list(client.all_events())
    server.redis.flushall()
    client.restore(backup)
    assert list(client.all_events()) == before
    assert all(server.redis.ttl(key) == -1 for key in server.redis.scan_iter())
    tell(client, "a")
    assert positions(client.subscribe("s", follow=False)) == [before[-1]["position"] + 1]


def test_a_restore_into_a_store_that_is_not_empty_comes_after_its_last_position(
    client, server, backup
):
    before = [each for each in client.all_events() if each["name"]]
    server.redis.flushall()
    send(client, add("here", *[1] * 10))
    told = []
    Client(server.url, notify=told.append).restore(backup)
    after = list(client.all_events(10))
    assert brief(after) == brief(before)
    assert after[1]["data"]["parent"] == client.entity("a").uid != before[0]["uid"]
    assert client.entity("c").parent == "a"
    assert tell(client, "a", "new", id="made")["version"] == 1
    assert ("left out: s" in told[0], client.status()["subscriptions"]) == (True, {})
    tell(client, "a")
    assert positions(client.all_events(after[-1]["position"])) == [client.position()]
