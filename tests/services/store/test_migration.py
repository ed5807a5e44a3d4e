"""A store of format 1 is migrated when it is first opened, whatever happens on the way."""

import base64
import gzip
import io
import json
import threading
from collections import Counter
from itertools import groupby
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifeservice import Client, Command, Unreachable
from lifeservice.store import scripts
from lifeservice.store.migration import order_by_time
from tests.support.by_hand import settle

FORMAT_1 = Path(__file__).parents[2] / "cases" / "format-1.backup"


@pytest.fixture
def old(server):
    """The keys that release 1.0 keeps for the backup that it wrote."""
    server.redis.flushall()
    pipe = server.redis.pipeline().set("lifectl:format", 1)
    for record in map(json.loads, gzip.decompress(FORMAT_1.read_bytes()).splitlines()):
        match record:
            case {"uid": uid, "head": head}:
                prefix, lengths = f"lifectl:entity:{uid}:", Counter()
                pipe.hset(prefix + "head", mapping=head).hset("lifectl:names", head["name"], uid)
            case {"stream": stream, "names": names, "rows": rows}:
                for row in rows:
                    lengths[stream] += 1
                    pipe.xadd(
                        prefix + stream, dict(zip(names, row, strict=True)), f"{lengths[stream]}-0"
                    )
            case {"base64": data}:
                pipe.hset(prefix + "attachment", record["name"], base64.b64decode(data))
            case {"receipts": receipts}:
                pipe.hset("lifectl:ids", mapping=receipts)
    pipe.execute()
    return server


def contents(server):
    return {key: server.redis.dump(key) for key in server.redis.scan_iter()}


def check_migrated(client):
    records = list(client.all_events())
    assert [each["position"] for each in records] == list(range(1, len(records) + 1))
    for entity in client.entities():
        own = [each["version"] for each in records if each["uid"] == entity.uid]
        assert own == list(range(1, entity.version + 1))
    assert client.summary("founding").applied == 81
    assert client.store(Command("box", "step", {"generations": 50}), id="fifty") == "fifty"
    assert not client.entity("box").pending
    return records


@given(st.dictionaries(st.sampled_from("abc"), st.lists(st.integers(0, 9))))
def test_events_are_put_in_time_order_with_each_entity_s_own_order_kept(times):
    entries = list(order_by_time(times))
    events = [(uid, first + at) for _, uid, first, size in entries for at in range(size)]
    assert [each.last_position for each in entries[-1:]] == [len(events)][: len(entries)]
    for uid, own in times.items():
        assert [version for each, version in events if each == uid] == list(range(1, len(own) + 1))
    latest = [max(times[uid][:version]) for uid, version in events]
    assert latest == sorted(latest)
    assert len(entries) == len(list(groupby(uid for uid, _ in events)))


def test_the_first_clients_migrate_it_together_and_it_then_takes_commands(old):
    progress = []
    clients = [
        Client(old.url, on_migration=lambda each: progress.append(dict(each))) for _ in range(4)
    ]
    threads = [threading.Thread(target=client.position) for client in clients]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    end = check_migrated(client := clients[0])[-1]["position"]
    assert any(each["done"] == each["total"] for each in progress)
    assert not old.redis.exists("lifectl:ids", "lifectl:migration")
    id = client.store(Command("たま", "resume"))
    settle(client)
    assert next(client.all_events(end))["command_id"] == id


def test_a_restored_backup_of_format_1_gets_the_same_kind_of_feed(client):
    client.restore(FORMAT_1)
    check_migrated(client)


def test_status_backup_and_delete_leave_it_in_format_1(old):
    with Client(old.url) as client:
        client.delete("rex")
        client.backup(file := io.BytesIO())
        assert client.status()["format"] == 1
    assert old.redis.get("lifectl:format") == b"1"
    assert json.loads(gzip.decompress(file.getvalue()).splitlines()[0])["format"] == 1
    assert not old.redis.exists("lifectl:feed")


@pytest.mark.parametrize("steps", range(1, 5))
@pytest.mark.parametrize("deletes", [False, True])
def test_a_migration_that_is_killed_after_any_step_resumes(old, monkeypatch, steps, deletes):
    run, left = scripts.run, iter(range(steps))

    def run_until_killed(server, script, arguments):
        if next(left, None) is None:
            raise KeyboardInterrupt
        return run(server, script, arguments)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(scripts, "run", run_until_killed)
        Client(old.url).position()
    assert int(old.redis.get("lifectl:format")) > 1, "release 1.0 is locked out"
    if deletes:
        Client(old.url).delete("twig")
    check_migrated(Client(old.url))


def test_a_migration_that_does_not_fit_leaves_format_1_as_it_was(old):
    before = contents(old)

    def fill_up(progress):
        if old.redis.exists("lifectl:feed"):
            old.redis.config_set("maxmemory", 1)

    try:
        with pytest.raises(Unreachable, match="still in format 1"):
            Client(old.url, on_migration=fill_up).position()
    finally:
        old.redis.config_set("maxmemory", 0)
    assert contents(old) == before
    check_migrated(Client(old.url))
