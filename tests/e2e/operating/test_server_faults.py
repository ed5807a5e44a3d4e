"""Servers that refuse, hide things or evict: the work goes on, or the user is told the truth."""

import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest

from lifeservice import Client, Command, Unreachable
from lifeservice.runtime import waiting
from tests.chaos.single_servers import SPIN, is_taken
from tests.support.pets import immortal
from tests.support.processes import Lifectl, RedisServer, eventually, free_port

MANUAL = (Path(__file__).parents[3] / "docs" / "service.md").read_text()


@contextmanager
def working(folder, url, step_workers=0, **variables):
    lifectl = Lifectl(folder / "unused", LIFECTL_URL=url, **variables)
    with lifectl.background("worker", "-n", step_workers, stderr=subprocess.DEVNULL):
        yield lifectl


@pytest.fixture
def server(tmp_path):
    with RedisServer(tmp_path) as server:
        yield server


def as_user(server, *rules):
    server.redis.execute_command("ACL", "SETUSER", "app", "reset", "on", ">secret", *rules)
    return server.url.replace("//", "//app:secret@")


def test_the_main_path_works_as_the_manual_s_least_user(server, tmp_path):
    rules = re.search(r"^ACL SETUSER lifectl on >PASSWORD (.*)$", MANUAL, re.M)[1].split()
    url = as_user(server, *rules, "-client", "-info", "-config")
    (tmp_path / "care.txt").write_text(
        "feed\nlife new soup --size 2048x2048\nlife step soup -n 9\n"
    )
    first = Lifectl(tmp_path, LIFECTL_URL=url)("pet", "list").stderr
    assert first.count("durability was not checked") == 1
    with working(tmp_path, url, 2) as lifectl:
        assert lifectl("pet", "feed").stderr == ""
        assert lifectl.json("submit", tmp_path / "care.txt")["applied"] == 3
        lifectl("life", "new", "gun", "gosper-gun", "--size", "64x64")
        lifectl("life", "step", "gun", "-n", "1e30", "--until-stable")
        lifectl("life", "step", "soup", "-n", "1e9", "--no-wait")
        lifectl("life", "show", "soup")
        lifectl("life", "cancel", "soup")
        assert lifectl.json("fork", "gun", "twig", "--gen", "7")["generation"] == 7
        assert len(lifectl.json("status")["workers"]) == 3
        assert "INFO" in lifectl("status").stdout
        assert lifectl.json("backup", tmp_path / "b")["entities"] == 4
        for name in ("tama", "soup", "gun", "twig"):
            lifectl("delete", name, "--yes")
        lifectl("restore", tmp_path / "b")
        assert [each["ok"] for each in lifectl.lines("replay", "--verify")] == [True] * 4
    denied = {each["object"] for each in server.redis.acl_log(1000)}
    assert denied <= {"info", "config|get"}


@pytest.mark.parametrize("query", ["decode_responses=True", "protocol=3"])
def test_a_url_cannot_change_how_replies_are_read(server, tmp_path, query):
    with working(tmp_path, f"{server.url}?{query}") as lifectl:
        assert lifectl.json("pet", "feed")["age"] == 1


def test_a_user_who_may_not_publish_can_work(server, tmp_path):
    with working(tmp_path, as_user(server, "~lifectl:*", "+@all")) as lifectl:
        assert lifectl.json("pet", "feed")["age"] == 1


@pytest.mark.parametrize("command", ["XADD", "ZADD", "HINCRBY"])
def test_a_denied_command_is_named_before_anything_is_written(server, command):
    with pytest.raises(Unreachable, match=command) as caught:
        Client(as_user(server, "~*", "+@all", f"-{command}")).new_pet("rex")
    assert caught.value.stored is False
    assert server.redis.keys() == []


def test_hidden_settings_are_reported_as_unchecked(server):
    told = []
    server.redis.config_set("appendfsync", "no")
    Client(as_user(server, "~*", "+@all", "-config"), notify=told.append).states()
    assert ["does not allow CONFIG" in each for each in told] == [True]


def test_a_server_that_can_evict_takes_no_writes_and_gives_up_its_data(server, tmp_path):
    with working(tmp_path, server.url) as lifectl:
        lifectl("pet", "new", "rex", "--tick", "100ms")
        server.redis.config_set("maxmemory", "1gb", "maxmemory-policy", "volatile-lru")
        lifectl("backup", tmp_path / "b")
        for words in (["pet", "feed"], ["fork", "rex", "x"], ["life", "new", "x", "glider"]):
            error = lifectl.json(*words, status=3)["error"]
            assert ("eviction" in error["message"], error["stored"]) == (True, False)
        assert lifectl.json("pet", "show")["name"] == "rex"
        lifectl("delete", "rex", "--yes")
        assert "eviction" in lifectl("restore", tmp_path / "b", status=3).stderr


def test_a_world_whose_pattern_was_evicted_is_not_made(server, monkeypatch):
    with Client(server.url) as client:
        append = client.stores.log.append

        def evict_then_append(request):
            server.redis.hdel(f"lifectl:entity:{request.new_uid}:attachment", "0")
            return append(request)

        monkeypatch.setattr(client.stores.log, "append", evict_then_append)
        with pytest.raises(Unreachable, match="eviction"):
            client.new_world("w", "glider")
        assert server.redis.keys() == []


def test_a_step_and_a_command_outlast_a_lack_of_replicas(server, tmp_path):
    with (
        RedisServer(tmp_path / "scratch", "--appendonly", "no") as scratch,
        working(tmp_path, server.url, 1, LIFECTL_SCRATCH_URL=scratch.url) as lifectl,
        lifectl.client() as client,
    ):
        immortal(client, "rex")
        client.new_world("w", size=(512, 512), seed=1, reseed=True)
        client.step("w")
        workers = lifectl.json("status")["workers"]
        ids = [client.store(Command("w", "step", {"generations": 20_000}))]
        ids += [client.store(Command("rex", "clean")) for _ in range(20)]
        server.redis.config_set("min-replicas-to-write", 1)
        error = lifectl.json("pet", "feed", "rex", status=3)["error"]
        assert ("too few replicas" in error["message"], error["stored"]) == (True, False)
        assert "too few replicas" in lifectl.json("status")["obstacle"]
        server.redis.config_set("min-replicas-to-write", 0)
        assert client.outcome(ids[0]).state["generation"] == 20_001
        assert client.outcome(ids[-1]).state["age"] == 20
        eventually(
            lambda: (
                {each["pid"] for each in client.status()["workers"]}
                == {each["pid"] for each in workers}
            )
        )


def test_a_full_server_is_named_to_a_client_that_waits_and_a_repeat_is_known(server, monkeypatch):
    monkeypatch.setattr(waiting, "STALL_SECONDS", 0.3)
    with Client(server.url) as client:
        egg = Command("rex", "new", kind="pet")
        client.store(egg, id="once")
        server.redis.config_set("maxmemory", 1)
        assert client.store(egg, id="once") == "once"
        with pytest.raises(Unreachable, match="out of memory") as caught:
            client.outcome("once")
        assert caught.value.stored is True


def test_the_user_s_own_id_may_be_in_a_log_that_cannot_be_reached(tmp_path):
    lifectl = Lifectl(tmp_path, LIFECTL_URL=f"redis://127.0.0.1:{free_port()}")
    assert lifectl.json("pet", "feed", "rex", "--id", "old", status=3)["error"]["stored"] is None


def test_a_client_that_connects_during_a_long_script_waits_for_it(server):
    server.redis.config_set("busy-reply-threshold", 10)
    with ThreadPoolExecutor() as pool:
        pool.submit(server.redis.eval, SPIN, 0, 2)
        eventually(lambda: not is_taken(server.redis.get, "any"))
        with Client(server.url) as client:
            assert list(client.entities()) == []


def test_a_follower_outlasts_a_server_that_stays_away(server, tmp_path):
    notices = []
    with working(tmp_path, server.url) as lifectl, lifectl.client() as writer:
        immortal(writer, "rex")
        with ThreadPoolExecutor() as pool, Client(server.url, notify=notices.append) as reader:
            records = reader.all_events(follow=True)
            assert next(records)["position"] == 1
            reader.stores.log.redis.retry_seconds = 0.1
            server.kill()
            second = pool.submit(next, records)
            eventually(lambda: notices)
            server.start()
            writer.act("feed", "rex")
            assert second.result(30)["position"] == 2
    assert [each.endswith("Still following.") for each in notices] == [True]
