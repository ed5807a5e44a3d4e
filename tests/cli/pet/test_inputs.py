import os
import pty
import sys
from contextlib import contextmanager
from itertools import islice

import pytest

from lifectl.pet.game import inputs
from lifectl.pet.game.controls import Controls, stdin_controls
from tests.shared.pet.games import egg, play


@contextmanager
def piping(data):
    reader, writer = os.pipe()
    os.write(writer, data)
    os.close(writer)
    yield Controls(reader)
    os.close(reader)


@contextmanager
def pressing(keys):
    keyboard, terminal = pty.openpty()
    with os.fdopen(terminal, "w") as stream, pytest.MonkeyPatch.context() as patch:
        for name in ("stdin", "__stdin__", "stdout", "__stdout__"):
            patch.setattr(sys, name, stream)
        with stdin_controls() as controls:
            os.write(keyboard, keys)
            yield controls
    os.close(keyboard)


def words(source, most=None):
    return list(islice(filter(None, source), most))


def test_piped_words_are_read_however_they_were_typed():
    with piping(b"\xef\xbb\xbfFeed\r\n\n  clean # now\rp w\nquit") as controls:
        assert words(inputs.manual(controls)) == ["feed", "clean", "play", "wait", "exit"]


def test_a_piped_word_may_straddle_two_reads():
    with piping(b"clean\n" * 1000) as controls:
        assert words(inputs.manual(controls)) == ["clean"] * 1000


def test_an_unknown_piped_word_is_named_and_skipped(capsys):
    with piping(b"fead\nwait\n") as controls:
        assert words(inputs.manual(controls)) == ["wait"]
    assert 'Did you mean "feed"?' in capsys.readouterr().err


@pytest.mark.parametrize(
    ("keys", "meant"),
    [
        (b"fCp sw", ["feed", "clean", "play", "toggle", "sleep", "wait"]),
        (b"\x1b[C\x1b[1;5F\x1bOPz\xc3\xa9h", ["hint"]),
        (b"sleep\nexit\n", ["sleep", "exit"]),
        (b"q\x04\x1b", ["exit", "exit", "exit"]),
    ],
    ids=["letters", "arrows and strays", "pasted words", "ways out"],
)
def test_a_keyboard_answers_single_keys(keys, meant):
    with pressing(keys) as controls:
        assert words(inputs.manual(controls), len(meant)) == meant


def test_auto_plays_the_players_words_and_waits_when_there_are_none():
    with piping(b"feed\n") as controls:
        assert words(inputs.auto(controls, 0.01), 3) == ["feed", "wait", "wait"]


def test_a_script_is_hurried_by_a_key_and_ended_by_exit():
    with pressing(b" wq") as controls:
        assert words(inputs.scripted(["feed", "clean", "play"], controls, 60)) == ["feed", "clean"]


def test_the_preloaded_game_is_a_dragons_whole_life():
    pet = play(egg(), inputs.PRELOADED_GAME)
    assert (pet.species, pet.cause) == ("dragon", "old_age")
    assert len(inputs.PRELOADED_GAME.split()) == pet.age
