"""`lifectl pet run` in a pseudo-terminal."""

import signal
from contextlib import contextmanager

import pytest

from tests.e2e.test_pet import lay
from tests.support.processes import eventually
from tests.support.terminal import in_terminal


@contextmanager
def playing(lifectl, *options):
    with in_terminal(lifectl, "pet", "run", *options) as game:
        game.shows("[q]uit")
        yield game


def test_single_keys_play_and_the_picture_is_redrawn_in_place(lifectl, client):
    with playing(lifectl) as game:
        assert not game.is_as_found()
        game.press("fcp")
        game.shows("then hatches!")
        assert "".join(game.screen.display).count("hunger") == 1
        game.press("h")
        game.shows("Next: ")
        game.press("q")
        assert game.ends() == 0
    assert client.show("tama").state["age"] == 3


def test_a_real_time_pets_turns_are_shown_as_they_pass_and_space_pauses(lifectl, client):
    lay(client, "rex", "pause", preset="companion", tick=0.2)
    with playing(lifectl) as game:
        game.press(" ")
        game.shows("rex: basic")
        game.press(" ")
        game.shows("its clock is paused")


def test_at_a_death_keys_for_care_go_nowhere_and_a_new_egg_is_offered(lifectl, client):
    with playing(lifectl) as game:
        game.press("w" * 40)
        game.shows("[n]ew egg")
        game.press("ffn")
        game.shows("tama (generation 2): egg, age 0")
        game.press("q")
        assert game.ends() == 0


def test_an_idle_pet_moves(lifectl, client):
    lay(client, "rex", "wait " * 4)
    with playing(lifectl) as game:
        first = game.text
        eventually(lambda: game.text != first)
    assert client.show("rex").state["age"] == 4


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
        game.press("f")
        game.shows("wiggles")
        client.delete("tama")
        assert game.ends() == 1
        assert "was applied" not in game.output
        assert "no pet named" in game.output.rpartition("\x1b[?1049l")[2]


def test_a_suspended_game_gives_the_terminal_back_until_it_goes_on(lifectl):
    with playing(lifectl) as game:
        game.process.sendcontrol("z")
        eventually(game.is_as_found)
        # Sent until it lands: the terminal is given back just before the game stops.
        eventually(lambda: game.process.kill(signal.SIGCONT) or not game.is_as_found())
        game.press("f")
        game.shows("wiggles")
