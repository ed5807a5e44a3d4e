import pytest

from lifecore.world import layout
from lifeservice.api.client import Client
from lifeservice.simulations.worlds.stepping import planning
from tests.services.simulations.worlds.pool import ManualPool
from tests.support.processes import RedisServer


@pytest.fixture(scope="session")
def worlds_server(tmp_path_factory):
    with RedisServer(tmp_path_factory.mktemp("worlds"), "--appendfsync", "no") as server:
        yield server


@pytest.fixture
def client(worlds_server):
    worlds_server.redis.flushall()
    url = worlds_server.url
    with Client(url, scratch_url=f"{url}/1", notify=lambda _: None) as client:
        yield client


@pytest.fixture
def pool(client, monkeypatch):
    """Three workers, for whom a grid of 64x32 is worth slicing."""
    monkeypatch.setattr(planning, "_FEWEST_CELLS", 1024)
    monkeypatch.setattr(planning, "_FEWEST_ROWS", 8)
    monkeypatch.setattr(layout, "_SMALLEST_CHUNK", 8)
    return ManualPool(client, monkeypatch)


@pytest.fixture
def short_rounds(monkeypatch):
    """A sliced round is 10 generations, and a whole one a single call of its engine."""
    monkeypatch.setattr(planning, "_generations", lambda *_: 10)
    monkeypatch.setattr(planning, "ROUND_SECONDS", 1e-9)


@pytest.fixture
def always_saving(monkeypatch):
    def needs_saving(run, *_, **__):
        return run.grid.place == "scratch" and run.throughput.unsaved_seconds > 0

    monkeypatch.setattr(planning, "_needs_saving", needs_saving)
