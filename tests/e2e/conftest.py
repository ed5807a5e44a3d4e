import pytest

from lifeservice.local.service import LocalService
from tests.support.processes import Lifectl


@pytest.fixture(scope="session")
def warm_service(tmp_path_factory):
    runner = Lifectl(tmp_path_factory.mktemp("home"))
    yield runner
    LocalService(runner.home).stop()


@pytest.fixture
def client(warm_service):
    """A client of the shared private service, which is empty at the start of each test."""
    with warm_service.client() as client:
        yield client
        for head in client.stores.log.heads():
            client.stores.log.delete(head)
        client.stores.log.redis.delete("lifectl:receipts")


@pytest.fixture
def lifectl(warm_service, client):
    """The installed command, on the same service as `client`."""
    return warm_service


@pytest.fixture
def own_lifectl(tmp_path):
    """The installed command on a home of its own, for tests that stop or harm the service."""
    runner = Lifectl(tmp_path / "home")
    yield runner
    LocalService(runner.home).stop()
