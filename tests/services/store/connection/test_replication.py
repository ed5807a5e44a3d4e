"""What `Server.confirmed` waits for, on a real primary and replica."""

import pytest

from lifecore.errors import BadInput
from lifeservice.cancellation import Closed
from lifeservice.errors import Unreachable
from lifeservice.store.connection.server import Server
from lifeservice.store.stores import Stores
from tests.support.processes import eventually
from tests.support.sentinel import Node

SCRIPT = "return redis.call('GET', 'lifectl:a')"
CALLS = {
    "a write": lambda server: server.set("lifectl:b", 1),
    "a read": lambda server: server.get("lifectl:a"),
    "a repeat": lambda server: server.setnx("lifectl:a", 1),
    "a batch": lambda server: server.batch(lambda pipe: pipe.exists("lifectl:a"), atomic=True),
    "a script": lambda server: server.run_script(SCRIPT, server.script_load(SCRIPT), [[], []]),
}


@pytest.fixture
def pair(tmp_path):
    with Node(tmp_path / "primary") as primary, Node(tmp_path / "replica") as replica:
        replica.follow(primary)
        eventually(lambda: replica.is_in_sync_with(primary))
        with Server.at(primary.url, replicas=1) as server:
            server.retry_seconds = 10
            server.confirmed.ping()
            server.retry_seconds = 0
            yield primary, replica, server


def has_waitaof(node):
    return not str(node.redis.info("server")["redis_version"]).startswith("7.0.")


def calls_of(node, command):
    return node.redis.info("commandstats").get(f"cmdstat_{command}", {}).get("calls", 0)


def test_no_call_returns_until_the_replica_holds_what_others_wrote_before(pair):
    primary, replica, server = pair
    primary.network.cut_off("replicas")
    for name, call in CALLS.items():
        primary.redis.set("lifectl:a", name)
        with pytest.raises(Unreachable, match="too few replicas in sync: 0") as caught:
            call(server.confirmed if name != "a script" else _Scripts(server))
        assert caught.value.stored is None
    assert server.get("lifectl:a") == b"a script", "other calls do not wait"
    primary.network.heal()
    server.retry_seconds = 10
    assert server.confirmed.get("lifectl:a") == replica.redis.get("lifectl:a") == b"a script"


class _Scripts:
    """Loads scripts without the barrier, so that only running one can meet it."""

    def __init__(self, server):
        self.script_load, self.run_script = server.script_load, server.confirmed.run_script


def test_a_full_server_is_read_and_deleted_from(pair):
    primary, replica, server = pair
    server.confirmed.set("lifectl:a", 1)
    primary.redis.config_set("maxmemory", 1)
    assert server.confirmed.get("lifectl:a") == b"1"
    assert server.confirmed.delete("lifectl:a") == 1
    assert replica.redis.keys() == []


def test_an_idle_follower_writes_nothing(pair, monkeypatch):
    monkeypatch.setenv("LIFECTL_REPLICAS", "1")
    primary, _, _ = pair
    stores = Stores.at(primary.url, None)
    stores.log.feed.await_more(0, 0.01)
    before = calls_of(primary, "wait")
    for _ in range(5):
        stores.log.feed.check_position(stores.log.feed.await_more(0, 0.01))
    assert calls_of(primary, "wait") == before
    stores.close()


def test_disks_are_waited_for_where_the_server_and_the_replicas_can(pair, caplog):
    primary, replica, server = pair
    if not has_waitaof(primary):
        pytest.skip("This server has no WAITAOF")
    assert calls_of(primary, "waitaof") == 1
    assert not caplog.text
    replica.redis.config_set("appendonly", "no")
    for _ in range(3):
        server.confirmed.incr("lifectl:a")
    assert replica.redis.get("lifectl:a") == b"3"
    assert calls_of(primary, "waitaof") == 2
    assert caplog.text.count("do not sync to disk") == 1


def test_the_sibling_shares_callbacks_revival_and_closing(pair):
    _, replica, server = pair
    server.set_response_callback("ECHO", lambda reply, **_: reply.upper())
    assert server.confirmed.echo("a") == b"A"
    replica.kill()
    server.retry_seconds, server.revive = 10, server.close
    with pytest.raises(Closed) as caught:
        server.confirmed.set("lifectl:a", 1)
    assert caught.value.stored is None


@pytest.mark.parametrize(
    ("url", "setting", "waits"),
    [
        ("redis://127.0.0.1:1", "", False),
        ("redis://127.0.0.1:1", "2", True),
        ("redis+sentinel://127.0.0.1:1/log", "", True),
        ("redis+sentinel://127.0.0.1:1/log", "0", False),
    ],
)
def test_only_a_log_with_sentinels_waits_by_default(url, setting, waits, monkeypatch):
    monkeypatch.setenv("LIFECTL_REPLICAS", setting)
    stores = Stores.at(url, None)
    assert (stores.log.redis.confirmed is not stores.log.redis) == waits
    assert stores.scratch.confirmed is stores.scratch


@pytest.mark.parametrize("setting", ["-1", "one", "1.5", "²", "9" * 30])
def test_a_bad_number_of_replicas_is_refused(setting, monkeypatch):
    monkeypatch.setenv("LIFECTL_REPLICAS", setting)
    with pytest.raises(BadInput, match=r"LIFECTL_REPLICAS.*such as 1"):
        Stores.at("redis://127.0.0.1:1", None)


def test_the_barrier_needs_only_the_wait_commands_of_a_user(pair):
    primary, _, _ = pair
    user = ("ACL", "SETUSER", "ann")
    primary.redis.execute_command(*user, "on", ">a", "~lifectl:*", "+@read", "+@write", "+eval")
    with Server.at(primary.url.replace("//", "//ann:a@"), replicas=1) as server:
        with pytest.raises(Unreachable, match=r"denies.*wait") as caught:
            server.confirmed.set("lifectl:a", 1)
        assert caught.value.stored is None
        primary.redis.execute_command(*user, "+wait", *["+waitaof"] * has_waitaof(primary))
        assert server.confirmed.set("lifectl:a", 1)
