"""Where the game's frames go: to one place on a terminal, or one after another."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from lifectl.output import notice, say
from lifectl.terminal import borrowed

Screen = Callable[[str, str], None]
"""Shows a frame, and a note for the player that is no part of it."""

_ALTERNATE_SCREEN, _NORMAL_SCREEN = "\x1b[?1049h\x1b[?25l", "\x1b[?25h\x1b[?1049l"
_HOME, _CLEAR_LINE, _CLEAR_BELOW = "\x1b[H", "\x1b[K", "\x1b[J"


@contextmanager
def scrolling(menu: str) -> Iterator[Screen]:
    """Frames go to stdout and all else to stderr. A frame of several lines gets a gap after it."""
    shown = ""

    def show(frame: str, note: str) -> None:
        nonlocal shown
        if frame != shown:
            say(frame + "\n" if "\n" in frame else frame)
            shown = frame
        if note:
            notice(note)

    if menu:
        notice(menu)
    yield show


@contextmanager
def full_screen(menu: str) -> Iterator[Screen]:
    """Redraws in place. Afterwards the terminal is as it was, with the last frame added."""
    shown = page = ""

    def show(frame: str, note: str) -> None:
        nonlocal shown, page
        text = f"{menu}\n\n{frame}\n\n{note}".replace("\n", _CLEAR_LINE + "\n")
        shown, page = frame, _HOME + text + _CLEAR_BELOW
        _write(page)

    with borrowed(
        take=lambda: _write(_ALTERNATE_SCREEN + page),
        give_back=lambda: _write(_NORMAL_SCREEN + shown + "\n"),
    ):
        yield show


def _write(text: str) -> None:
    sys.stdout.write(text)
    sys.stdout.flush()
