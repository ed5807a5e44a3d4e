import pytest

from lifeservice.local.service import LocalService
from tests.support.counter import WITH_COUNTER
from tests.support.processes import Lifectl
from tests.web.serving import serving


@pytest.fixture(scope="session")
def lifectl(tmp_path_factory):
    runner = Lifectl(tmp_path_factory.mktemp("home"), PYTHONPATH=WITH_COUNTER)
    runner("up", "--workers", "1")
    yield runner
    LocalService(runner.home).stop()


@pytest.fixture(scope="session")
def server(lifectl):
    with serving(lifectl) as server:
        yield server


@pytest.fixture
def client(lifectl):
    """A client of the server's store, which is empty at the start of each test."""
    with lifectl.client() as client:
        yield client
        for head in client.stores.log.heads():
            client.stores.log.delete(head)


@pytest.fixture
def http(server, client):
    with server.http() as http:
        yield http
