"""After a delete, only hashes of an entity's names and ids are left, in the servers and on disk."""

import gzip
import io
import os
import signal
from pathlib import Path

import pytest
import redis

from lifeservice import Command
from lifeservice.api.client import Client
from lifeservice.local.service import LocalService
from tests.support.counter import WITH_COUNTER
from tests.support.processes import eventually

SECRET = b"zq7secret"


@pytest.fixture
def service(own_lifectl, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", WITH_COUNTER)
    return LocalService(own_lifectl.home)


@pytest.fixture
def client(service):
    with Client(home=service.home.root) as client:
        client.stores.log.redis.config_set("rdbcompression", "no")  # So that a search is proof.
        yield client


def files_with(secret, home):
    def holds_it(path):
        try:
            return path.is_file() and secret in path.read_bytes()
        except FileNotFoundError:
            return False

    return [str(path.relative_to(home)) for path in Path(home).rglob("*") if holds_it(path)]


def keys_with(secret, url):
    with redis.Redis.from_url(url) as server:
        server.config_set("rdbcompression", "no")
        return [key for key in server.scan_iter() if secret in key + (server.dump(key) or b"")]


def make_secret_counter(client):
    metadata = {"who": "zq7secret-user"}
    client.new("counter", "zq7secret-old", id="zq7secret-new", metadata=metadata)
    client.send("zq7secret-old", "add", amount=2, id="zq7secret-add", metadata=metadata)
    client.rename("zq7secret-old", "zq7secret")
    assert "zq7secret" in str(client.projection("totals"))


def test_nothing_is_left_soon_after_a_delete(client, service):
    make_secret_counter(client)
    client.fork("zq7secret", "copy")
    client.new_pet("zq7secret-pet")
    client.submit([Command("zq7secret-pet", "wait")] * 300, id="zq7secret-batch")
    client.new_world("zq7secret-world", "acorn", size=(64, 64))
    client.step("zq7secret-world", 10, id="zq7secret-step")
    with (service.home.logs / "service.log").open("a") as log:
        log.write("ValueError: zq7secret-old is unlucky\nanother line\n")
    assert keys_with(SECRET, service.urls[0])
    assert files_with(SECRET, service.home.data)

    for name in ("zq7secret", "zq7secret-pet", "zq7secret-world"):
        client.delete(name)
    assert "zq7secret" not in str(list(client.all_events()))
    client.backup(backup := io.BytesIO())
    assert SECRET not in gzip.decompress(backup.getvalue())
    eventually(lambda: not any(keys_with(SECRET, url) for url in service.urls))
    eventually(lambda: not files_with(SECRET, service.home.root))
    assert "another line" in (service.home.logs / "service.log").read_text()
    assert client.verify("copy") is None


@pytest.mark.parametrize("killed", [False, True])
def test_down_completes_the_erasure(client, service, killed):
    make_secret_counter(client)
    client.new("counter", "kept", amount=5)
    os.kill(service.supervisor.pid(), signal.SIGSTOP)  # So no rebuild and no rewrite comes first.
    client.delete("zq7secret")
    (service.home.data / "temp-rewriteaof-1.aof").write_bytes(SECRET)
    for daemon in reversed(service.daemons.values()) if killed else ():
        os.kill(daemon.pid(), signal.SIGKILL)
        assert daemon.wait(5)
    client.down()
    assert files_with(SECRET, service.home.root) == []
    assert not any(daemon.alive() for daemon in service.daemons.values())
    assert [each["name"] for each in client.projection("totals").values()] == ["kept"]
    assert keys_with(SECRET, service.urls[0]) == []


def test_many_deletes_share_a_rewrite(client, service):
    names = [f"zq7secret{n}" for n in range(40)]
    client.submit([Command(name, "new", kind="pet") for name in names])
    assert client.stores.log.redis.info()["aof_rewrites"] == 0
    for name in names:
        client.delete(name)
    eventually(lambda: not files_with(SECRET, service.home.root))
    assert client.stores.log.redis.info()["aof_rewrites"] <= 4
