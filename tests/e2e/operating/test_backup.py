"""Backups: consistent, portable, refused whole when damaged, and readable for ever."""

import gzip
import io
import threading
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifeservice import BadInput, Command
from lifeservice.api.client import Client
from lifeservice.errors import NotFound, Refused
from lifeservice.store.backup.check import check
from lifeservice.store.backup.records import decode, encode
from lifeservice.store.backup.save import Backup
from tests.support.pets import immortal
from tests.support.processes import RedisServer

FORMAT_1 = Path(__file__).parents[2] / "cases" / "format-1.backup"


def load(client, data):
    client.restore(io.BytesIO(data))


def test_a_backup_taken_while_busy_restores_elsewhere_and_verifies(
    lifectl, client, own_lifectl, tmp_path
):
    immortal(client, "rex")
    client.new_world("gun", pattern="gosper-gun", size=(80, 80))
    client.step("gun", 30, id="thirty")
    done = threading.Event()

    def keep_busy():
        while not done.is_set():
            client.act("wait", "rex")
            client.step("gun", 1)

    writer = threading.Thread(target=keep_busy)
    writer.start()
    try:
        assert lifectl.json("backup", tmp_path / "b")["entities"] == 2
    finally:
        done.set()
        writer.join()
    own_lifectl("restore", tmp_path / "b")
    own_lifectl("replay", "--verify")
    with own_lifectl.client() as copy:
        for name in ("rex", "gun"):
            events = list(copy.events(name))
            assert events[:3] == list(client.events(name))[:3]
        assert copy.step("gun", 30, id="thirty").state["generation"] == 30
    assert "never overwrites" in own_lifectl("restore", tmp_path / "b", status=1).stderr


def test_a_backup_is_the_store_at_one_moment(client, tmp_path):
    immortal(client, "rex")
    backup = Backup(client.stores.log)
    client.act("feed", "rex", id="later")
    with RedisServer(tmp_path) as server, Client(server.url) as other:
        load(other, b"".join(encode(backup.records())))
        assert other.show("rex").state["version"] == 1
        with pytest.raises(NotFound, match="safe to send"):
            other.outcome("later")
        assert all(server.redis.ttl(key) == -1 for key in server.redis.scan_iter())


def test_pending_commands_are_applied_after_a_restore(client, tmp_path):
    immortal(client, "rex")
    with RedisServer(tmp_path) as server, Client(server.url) as workerless:
        load(workerless, b"".join(encode(Backup(client.stores.log).records())))
        workerless.store(Command("rex", "feed"), id="waiting")
        data = b"".join(encode(Backup(workerless.stores.log).records()))
    client.delete("rex")
    load(client, data)
    assert client.outcome("waiting").state["age"] == 1


def test_one_taken_name_stops_the_whole_restore(client):
    immortal(client, "rex")
    with pytest.raises(Refused, match="rex already exists"):
        load(client, FORMAT_1.read_bytes())
    assert [state["name"] for state in client.states()] == ["rex"]


@given(st.data())
def test_a_flipped_bit_or_a_cut_is_noticed(data):
    damaged = bytearray(FORMAT_1.read_bytes())
    at = data.draw(st.integers(10, len(damaged) - 10))  # gzip's header holds nothing of ours.
    if data.draw(st.booleans()):
        damaged[at] ^= 1
    else:
        del damaged[at:]
    with pytest.raises(ValueError, match=r"cut short|check out|not the one|out of place"):
        check(decode(io.BytesIO(damaged)))


def test_an_edited_backup_is_refused_whole(lifectl, client, tmp_path):
    edited = gzip.decompress(FORMAT_1.read_bytes()).replace(b"Cleaned", b"Played", 1)
    (tmp_path / "b").write_bytes(gzip.compress(edited))
    assert "Nothing was restored" in lifectl("restore", tmp_path / "b", status=2).stderr
    assert client.states() == []


def test_format_1_always_opens(lifectl, client):
    lifectl("restore", FORMAT_1)
    assert all(each["ok"] for each in lifectl.lines("replay", "--verify"))
    states = {state["name"]: state for state in client.states()}
    worlds = {name: state for name, state in states.items() if state["kind"] == "world"}
    assert {name: (each["generation"], each["digest"]) for name, each in worlds.items()} == {
        "box": (50, "30db81ce775647ed"),
        "far": (100, "0b181067e3a1da75"),
        "gun": (2**70, "3ec266fc45bca763"),
        "pond": (3000, "30ec925c4a00a371"),
        "ship": (4, "3a7852825b687e49"),
        "twig": (20, "01ac39e354968c42"),
    }
    assert [states["rex"][key] for key in ("species", "age", "cause")] == ["ghoul", 67, "waste"]
    assert not client.act("resume", "たま").state["paused"]
    assert lifectl.json("outcome", "founding", status=1)["applied"] == 81
    assert client.step("box", 50, id="fifty").state["generation"] == 50
    assert client.step("twig", 30).state["digest"] == worlds["box"]["digest"]


def test_many_entities_are_saved_and_restored_in_few_round_trips(client, tmp_path):
    client.submit([Command(f"pet{number}", "new", kind="pet") for number in range(400)])
    client.submit([Command("pet7", "wait")] * 5)
    client.backup(file := tmp_path / "backup")
    progress = []
    with RedisServer(tmp_path / "server") as server, Client(server.url) as other:
        other.restore(file, on_progress=progress.append)
        assert server.redis.info("commandstats")["cmdstat_exec"]["calls"] < 20
        reads = server.redis.info()["total_reads_processed"]
        other.backup(io.BytesIO())
        assert server.redis.info()["total_reads_processed"] - reads < 100
        assert other.states() == client.states()
    size = file.stat().st_size
    for unit in ("bytes checked", "bytes restored"):
        assert {"done": size, "total": size, "unit": unit} in progress


def test_verify_reports_its_progress_and_goes_on_after_checking_a_period(client):
    client.new_world("w", "blinker", size=(16, 16))
    client.step("w", until_stable=True)
    last = client.step("w", 7).state
    progress = []
    assert client.verify("w", on_progress=progress.append) is None
    assert progress[0] == {"done": last["version"], "total": last["version"], "unit": "events"}
    generations = last["generation"]
    assert progress[-1] == {"done": generations, "total": generations, "unit": "generations"}


@pytest.mark.parametrize("file", [None, 3, io.StringIO()])
def test_what_is_not_a_path_or_a_binary_file_is_refused(client, file):
    for call in (client.backup, client.restore):
        with pytest.raises(BadInput, match="a path or a binary file"):
            call(file)
