"""`lifectl pet run` in a pseudo-terminal."""

import signal
import termios
from contextlib import contextmanager

import pexpect
import pyte
import pytest

from tests.e2e.test_pet import lay
from tests.support.processes import LIFECTL, eventually


class Game:
    def __init__(self, process):
        self.process = process
        self.screen = pyte.Screen(80, 24)
        self.output = ""
        self._stream = pyte.Stream(self.screen)

    def shows(self, text):
        eventually(lambda: self._read() or text in "\n".join(self.screen.display))

    def terminal_is_as_found(self):
        self._read()
        modes = termios.tcgetattr(self.process.child_fd)[3]
        return (
            modes & termios.ECHO
            and modes & termios.ICANON
            and not self.screen.cursor.hidden
            and self.output.count("\x1b[?1049h") == self.output.count("\x1b[?1049l")
        )

    def ends(self):
        eventually(lambda: self._read() or not self.process.isalive())
        assert self.terminal_is_as_found()
        assert "Traceback" not in self.output
        return self.process.exitstatus

    def _read(self):
        try:
            text = self.process.read_nonblocking(1 << 16, timeout=0)
        except (pexpect.TIMEOUT, pexpect.EOF):
            return
        self.output += text
        self._stream.feed(text)


@contextmanager
def playing(lifectl, *options):
    env = lifectl.env | {"TERM": "xterm", "LC_ALL": "C.UTF-8"}
    with pexpect.spawn(LIFECTL, ["pet", "run", *options], env=env, encoding="utf-8") as process:
        game = Game(process)
        game.shows("[q]uit")
        yield game


def test_single_keys_play_and_the_picture_is_redrawn_in_place(lifectl, client):
    with playing(lifectl) as game:
        assert not game.terminal_is_as_found()
        game.process.send("fcp")
        game.shows("then hatches!")
        assert "".join(game.screen.display).count("hunger") == 1
        game.process.send("h")
        game.shows("Next: ")
        game.process.send("q")
        assert game.ends() == 0
    assert client.show("tama").state["age"] == 3


def test_a_real_time_pets_turns_are_shown_as_they_pass_and_space_pauses(lifectl, client):
    lay(client, "rex", "pause", preset="companion", tick_seconds=0.2)
    with playing(lifectl) as game:
        game.process.send(" ")
        game.shows("rex: basic")
        game.process.send(" ")
        game.shows("its clock is paused")


def test_a_watched_script_ends_with_the_gravestone_on_screen(lifectl):
    with playing(lifectl, "--input", "preloaded", "--tick", "1ms") as game:
        assert game.ends() == 0
        assert "Died of old age" in game.output.rpartition("\x1b[?1049l")[2]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
def test_a_signal_leaves_the_terminal_as_it_was_found(lifectl, number, status):
    with playing(lifectl, "--input", "auto", "--style", "naive") as game:
        game.process.kill(number)
        assert game.ends() == status


def test_an_error_leaves_the_terminal_as_it_was_found(lifectl, client):
    with playing(lifectl) as game:
        client.delete("tama")
        assert game.ends() == 1
        assert "no pet named" in game.output.rpartition("\x1b[?1049l")[2]


def test_a_suspended_game_gives_the_terminal_back_until_it_goes_on(lifectl):
    with playing(lifectl) as game:
        game.process.sendcontrol("z")
        eventually(game.terminal_is_as_found)
        # Sent until it lands: the terminal is given back just before the game stops.
        eventually(lambda: game.process.kill(signal.SIGCONT) or not game.terminal_is_as_found())
        game.process.send("f")
        game.shows("wiggles")
