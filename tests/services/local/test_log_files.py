"""A home opens its whole log, with a server that can read it, or says why not."""

import os
import shutil

import pytest

from lifeservice.errors import Unreachable
from lifeservice.local.binary import log_writer, release_of, server_binary
from lifeservice.local.home import Home
from lifeservice.local.service import LocalService
from tests.support.processes import redis_binary


@pytest.fixture
def home(lifectl):
    """A stopped home that holds one pet."""
    with lifectl.client() as client:
        client.act("feed")
    LocalService(lifectl.home).stop()
    return Home(lifectl.home)


def contents(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def fake_server(folder, name, banner):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / name).write_text(f"#!/bin/sh\necho '{banner} sha=0:0 bits=64'\n")
    (folder / name).chmod(0o755)
    return str(folder / name)


def written_by(root, field, version):
    """Give a home the header of a base file."""
    Home(root).append_only.mkdir(parents=True)
    header = b"REDIS0012\xfa%c%s%c%s\xff" % (len(field), field, len(version), version)
    (Home(root).append_only / "appendonly.aof.1.base.rdb").write_bytes(header)


@pytest.mark.parametrize("is_of_release_1_0", [False, True])
def test_a_missing_manifest_is_an_error_and_not_an_empty_store(lifectl, home, is_of_release_1_0):
    manifest = home.manifest.read_bytes()
    home.manifest.unlink()
    if is_of_release_1_0:
        home.server_record.unlink()
    before = contents(home.data)
    assert f"{home.manifest}, is missing" in lifectl("replay", "--verify", status=3).stderr
    assert contents(home.data) == before
    home.manifest.write_bytes(manifest.splitlines(keepends=True)[0])
    with pytest.raises(Unreachable, match="cut short"):
        LocalService(home.root).start()
    home.manifest.write_bytes(manifest)
    assert lifectl.json("pet", "show")["age"] == 1


def test_a_lost_data_folder_is_an_error_until_the_user_chooses_an_empty_log(lifectl, home):
    for folder in (home.append_only, home.data):
        shutil.rmtree(folder)
        with pytest.raises(Unreachable, match="has held a log") as raised:
            LocalService(home.root).start()
    assert str(home.server_record) in raised.value.message
    home.server_record.unlink()
    assert lifectl.lines("pet", "list") == []


def test_files_lost_under_a_running_server_draw_a_warning_and_can_be_backed_up(lifectl, tmp_path):
    lifectl("pet", "feed")
    shutil.rmtree(lifectl.home / "data")
    saved = lifectl("backup", tmp_path / "backup", "--json")
    assert "files are missing" in saved.stderr
    assert '"entities": 1' in saved.stdout


def test_a_home_remembers_its_server_whatever_comes_first_on_path(home, tmp_path, monkeypatch):
    first = home.server()
    assert log_writer(home) == release_of(first)
    fake_server(tmp_path / "bin", "redis-server", "Redis server v=99.0.0")
    monkeypatch.setenv("PATH", str(tmp_path / "bin"), prepend=os.pathsep)
    assert server_binary(home.root, print) == first


def test_a_log_written_by_the_fetched_redis_is_not_given_to_an_older_one(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    fake_server(tmp_path / "bin", "redis-server", "Redis server v=7.0.15")
    fetched = fake_server(tmp_path / "redis" / "bin", "redis-server", "Redis server v=8.2.1")
    (tmp_path / "redis" / "fetched").touch()
    written_by(tmp_path, b"redis-ver", b"8.2.1")
    assert server_binary(tmp_path, print) == fetched


def test_a_log_written_by_valkey_is_given_to_valkey(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    fake_server(tmp_path / "bin", "redis-server", "Redis server v=9.0.0")
    valkey = fake_server(tmp_path / "bin", "valkey-server", "Valkey server v=9.0.0")
    written_by(tmp_path, b"valkey-ver", b"9.0.0")
    assert server_binary(tmp_path, print) == valkey


def test_a_log_that_no_server_here_can_read_names_its_writer_and_is_not_called_damaged(lifectl):
    home = Home(lifectl.home)
    written_by(home.root, b"valkey-ver", b"99.1.0")
    base = home.append_only / "appendonly.aof.1.base.rdb"
    base.write_bytes(base.read_bytes().replace(b"REDIS0012", b"VALKEY999"))
    home.manifest.write_text(f"file {base.name} seq 1 type b\n")
    home.server_record.write_text(redis_binary())
    message = lifectl("pet", "list", status=3).stderr
    assert "written by Valkey 99.1" in message
    assert "damaged" not in message
