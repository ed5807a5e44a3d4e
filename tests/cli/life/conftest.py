import pytest

from lifectl.app import run


@pytest.fixture
def life(capsys, tmp_path, monkeypatch):
    """Calls a `life` command in this process. It must not start the service."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("LIFECTL_HOME", str(tmp_path / "home"))

    def call(*words, status=0):
        assert run(["life", *map(str, words)]) == status
        assert not (tmp_path / "home").exists(), "the service was started"
        return capsys.readouterr()

    return call
