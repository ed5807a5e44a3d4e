"""Finding the primary through real Sentinels."""

import signal

import pytest

from lifecore.errors import BadInput
from lifecore.text import redact
from lifeservice.errors import Unreachable
from lifeservice.store.connection.server import Server
from lifeservice.store.connection.urls import connection_pool
from tests.support.processes import eventually, free_port
from tests.support.sentinel import SERVICE, ReplicaSet, SentinelProcess


@pytest.fixture(scope="module")
def servers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sentinel")
    with ReplicaSet(folder, 1, password="secret", sentinel_password="hidden") as servers:
        yield servers


def port_of(url):
    with Server.at(url) as server:
        return server.info("server")["tcp_port"]


def test_a_url_gives_hosts_a_service_a_database_and_credentials():
    pool = connection_pool("rediss+sentinel://ann:a%40b@one:1,[::1]:2/my%20log/3", "client")
    sentinels = [each.get_connection_kwargs() for each in pool.sentinel_manager.sentinels]
    assert [(each["host"], each["port"]) for each in sentinels] == [("one", 1), ("::1", 2)]
    options = pool.connection_kwargs
    assert (options["username"], options["password"], options["db"]) == ("ann", "a@b", 3)
    assert pool.service_name == "my log"


@pytest.mark.parametrize(
    "rest",
    ["h:1", "h:1/", "h/log", "h:1,/log", "h:x/log", "h:1/log/x", "h:1/log?x=1", ":se/cret@h:1/log"],
)
def test_a_malformed_url_is_refused_with_the_form_to_use(rest):
    with pytest.raises(BadInput, match="HOST:PORT,HOST:PORT/SERVICE") as caught:
        connection_pool(f"redis+sentinel://{rest}", "client")
    assert "cret" not in caught.value.message


def test_neither_password_is_shown():
    url = "redis+sentinel://ann:secret@a:1,b:2/log?sentinel_password=hid@den"
    assert redact(url) == "redis+sentinel://ann@a:1,b:2/log?sentinel_password=***"


def test_each_wrong_part_of_a_url_is_named(servers):
    good = f"{servers.url}?sentinel_password=hidden"
    assert port_of(good) == servers.primary().port
    for url, cause in {
        servers.url: "Sentinels that want another password",
        good.replace("secret", "secreted"): "wants another password",
        good.replace(f"/{SERVICE}", "/other"): 'no service "other"',
        good.replace(servers.hosts, f"127.0.0.1:{free_port()}"): "no Sentinel answers",
        servers.url.replace(servers.hosts, f"127.0.0.1:{servers.nodes[0].port}"): "not a Sentinel",
    }.items():
        with pytest.raises(Unreachable, match=cause) as caught:
            port_of(url)
        assert "secret" not in caught.value.message
        assert "hidden" not in caught.value.message


@pytest.mark.parametrize("password", [None, "secret"])
def test_a_sentinel_may_have_the_servers_password_or_none(servers, password, tmp_path):
    with _lone_sentinel(tmp_path, servers.nodes[0].port, password=password) as sentinel:
        url = servers.url.replace(servers.hosts, f"127.0.0.1:{sentinel.port}")
        assert port_of(url) == servers.nodes[0].port


def _lone_sentinel(folder, port, epoch=0, password=None):
    """It has no password for the server, so it meets no other Sentinel and changes nothing."""
    lines = [
        f"sentinel monitor {SERVICE} 127.0.0.1 {port} 2",
        f"sentinel config-epoch {SERVICE} {epoch}",
    ]
    return SentinelProcess(folder / str(epoch), lines, password)


def test_the_latest_epoch_wins_and_a_frozen_sentinel_is_passed_over(servers, tmp_path):
    old, new = (node.port for node in servers.nodes)
    with (
        _lone_sentinel(tmp_path, old, epoch=1) as stale,
        _lone_sentinel(tmp_path, new, epoch=2) as current,
    ):
        hosts = f"127.0.0.1:{stale.port},127.0.0.1:{current.port}"
        url = servers.url.replace(servers.hosts, hosts)
        assert port_of(url) == new
        stale.process.send_signal(signal.SIGSTOP)
        assert port_of(url) == new


def test_closing_ends_the_watch(servers):
    server = Server.at(f"{servers.url}?sentinel_password=hidden")
    server.ping()
    server.close()
    eventually(lambda: not server.connection_pool.sentinel_manager._is_watching)
