"""Whatever ends a command, it tells the truth about its write, and leaves nothing behind."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from lifectl.app import run
from lifectl.common.signals import Terminated
from lifeservice.api.client import Client
from tests.e2e.test_pet import lay
from tests.support.processes import LIFECTL, eventually
from tests.support.terminal import in_terminal

needs_dev_full = pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
FULL = pytest.param(">/dev/full", marks=needs_dev_full)


def shell(lifectl, line, input=""):
    command = ["sh", "-c", f'exec "$0" {line}', LIFECTL]
    done = subprocess.run(command, env=lifectl.env, input=input, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


@pytest.mark.parametrize("redirection", [FULL, ">&-"])
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("pet feed rex --id k", "was applied. To see: lifectl outcome k"),
        ("pet feed rex --id k --json", "was applied. To see: lifectl outcome k"),
        ("pet feed rex --id k --no-wait", "is stored and will take effect"),
        ("submit - --id k", "Commands applied: 1. To see: lifectl outcome k"),
        ("fork rex bo --id k", "was applied. To see: lifectl outcome k"),
        ("delete rex --yes", "rex was deleted"),
    ],
)
def test_a_result_that_cannot_be_printed_still_says_what_was_stored(
    lifectl, client, line, said, redirection
):
    lay(client, "rex")
    done = shell(lifectl, f"{line} {redirection}", input="feed")
    assert done.returncode == 4 and said in done.stderr


def test_a_restore_that_cannot_be_reported_says_that_it_was_made(lifectl, client, tmp_path):
    lay(client, "rex")
    lifectl("backup", tmp_path / "saved")
    client.delete("rex")
    assert "was restored" in shell(lifectl, f"restore {tmp_path / 'saved'} >&-").stderr
    assert client.entity("rex")


@pytest.mark.parametrize("redirection", [pytest.param("2>/dev/full", marks=needs_dev_full), "2>&-"])
def test_an_unusable_stderr_leaves_the_json_error_alone_on_stdout(lifectl, redirection):
    done = shell(lifectl, f"pet feed nobody --json {redirection}")
    assert done.returncode == 1 and json.loads(done.stdout)["error"]["stored"] is False


def test_a_closed_stdin_is_bad_input_for_a_file_and_ends_a_game(lifectl, client):
    lay(client, "rex")
    assert shell(lifectl, "submit - <&-").returncode == 2
    assert shell(lifectl, "delete rex <&-").returncode == 2
    assert shell(lifectl, "pet run rex <&-").returncode == 0


@pytest.mark.parametrize(
    ("error", "status"),
    [(ValueError(), 4), (MemoryError(), 4), (KeyboardInterrupt(), 130), (Terminated(15), 143)],
)
@pytest.mark.parametrize(
    ("place", "stored"),
    [
        ((Client, "store"), None),
        ((Client, "outcome"), True),
        (("lifectl.common.output.print_json",), True),
    ],
    ids=["storing", "waiting", "printing"],
)
def test_any_exception_carries_the_id_and_what_is_known_of_it(
    lifectl, client, capsys, monkeypatch, place, stored, error, status
):
    def fail(*_, **__):
        raise error

    lay(client, "rex")
    monkeypatch.setattr(*place, fail)
    assert run(["pet", "feed", "rex", "--id", "k", "--json", "--home", str(lifectl.home)]) == status
    reported = json.loads(capsys.readouterr().out)["error"]
    assert (reported["id"], reported["stored"]) == ("k", stored)


STALLED_BACKUP = """
import time
from lifectl.__main__ import main
from lifeservice.store.backup import records

def encode(_):
    yield b"begun"
    time.sleep(60)

records.encode = encode
main()
"""


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_during_a_backup_leaves_no_file(lifectl, tmp_path, number):
    command = [sys.executable, "-c", STALLED_BACKUP, "backup", tmp_path / "saved"]
    with subprocess.Popen(command, env=lifectl.env) as process:
        eventually(lambda: list(tmp_path.iterdir()))
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert not list(tmp_path.iterdir())


def test_ctrl_c_ends_a_local_run_and_says_how_far_it_got(lifectl, tmp_path):
    words = ("life", "run", "--size", "512x512", "--reseed", "-n", "1e12", "-o", tmp_path / "a.rle")
    with in_terminal(lifectl, *words) as terminal:
        terminal.shows("of 1,000,000,000,000 generations")
        terminal.process.sendintr()
        assert terminal.ends() == 130
        assert "Interrupted after" in terminal.text and "[" not in terminal.text
    assert not list(tmp_path.iterdir())
