import pytest

from lifeservice import Client
from tests.support.processes import RedisServer


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("log")) as server:
        yield server


@pytest.fixture
def client(server):
    """A client of an empty server with no workers: tests handle the commands themselves."""
    server.redis.flushall()
    with Client(server.url) as client:
        yield client
