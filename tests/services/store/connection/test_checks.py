import pytest
from redis.exceptions import ResponseError

from lifeservice import Client, Unreachable
from lifeservice.store.connection.server import Server
from tests.support.processes import RedisServer, free_port


def test_a_node_of_a_cluster_is_refused(tmp_path):
    with (
        RedisServer(
            tmp_path, "--cluster-enabled", "yes", "--cluster-port", str(free_port())
        ) as server,
        pytest.raises(Unreachable, match="part of a cluster"),
    ):
        Client(server.url).states()


@pytest.mark.parametrize("old", ["log", "scratch"])
def test_a_server_before_redis_7_is_refused(server, monkeypatch, old):
    urls, real = {"log": server.url, "scratch": f"{server.url}/1"}, Server.eval

    def as_redis_6_answers(self, *arguments):
        if self.label == urls[old]:
            raise ResponseError("Error compiling script: unexpected symbol near '#'")
        return real(self, *arguments)

    monkeypatch.setattr(Server, "eval", as_redis_6_answers)
    with pytest.raises(Unreachable, match=rf"{urls[old]} .* Redis 7\+"):
        Client(urls["log"], scratch_url=urls["scratch"]).states()


def test_a_database_that_the_server_lacks_is_named(server):
    with pytest.raises(Unreachable, match="no database of that number"):
        Client(f"{server.url}/99").states()
