import pytest

from lifeservice.local.service import LocalService
from tests.support.processes import Lifectl


@pytest.fixture
def lifectl(tmp_path):
    """The installed command on a home of its own."""
    runner = Lifectl(tmp_path / "home")
    yield runner
    LocalService(runner.home).stop()
