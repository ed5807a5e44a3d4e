"""Where the game's frames go: to one place on a terminal, or one after another."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lifectl.common.output import notice, say
from lifectl.common.terminal import borrowed

Presenter = Callable[[str, str], None]
"""Shows a frame, and a note for the player that is no part of it."""

_ALTERNATE_SCREEN, _NORMAL_SCREEN = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


@contextmanager
def scrolling(menu: str) -> Iterator[Presenter]:
    """Frames go to stdout and all else to stderr. A frame of several lines gets a gap after it."""
    shown = ""

    def show(card: str, note: str) -> None:
        nonlocal shown
        if card != shown:
            say(card + "\n" if "\n" in card else card)
            shown = card
        if note:
            notice(note)

    if menu:
        notice(menu)
    yield show


@contextmanager
def full_screen(menu: str) -> Iterator[Presenter]:
    """Redraws in place. Afterwards the terminal is as it was, with the last frame added."""
    shown = page = ""

    def show(card: str, note: str) -> None:
        nonlocal shown, page
        text = f"{menu}\n\n{frame}\n\n{note}".replace("\n", _CLEAR_LINE + "\n")
        shown, page = card, _HOME + text + _CLEAR_BELOW
        _write(page)

    with borrowed(
        take=lambda: _write(_ALTERNATE_SCREEN + page),
        give_back=lambda: _write(_NORMAL_SCREEN + shown + "\n"),
    ):
        yield show


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
