"""Hear what the player wants: single keys on a terminal, lines of words from a pipe."""

import os
import re
import select
import sys
import termios
import time
import tty
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from lifecore.command_lines import unknown_word
from lifecore.text import decode
from lifectl.common.output import notice
from lifectl.common.terminal import borrowed

_KEYS = {
    "f": "feed",
    "c": "clean",
    "p": "play",
    "s": "sleep",
    "w": "wait",
    "h": "hint",
    "q": "exit",
}
_WORDS = (*_KEYS.values(), "pause", "resume")
_MEANINGS = {word: word for word in _WORDS} | _KEYS | {"quit": "exit"}
_KEY_MEANINGS = _MEANINGS | {" ": "toggle", "x": "exit", "\x04": "exit", "\x1b": "exit"}
# An arrow key sends letters after an ESC, and a pasted word is one action, not one a letter.
_KEYSTROKE = re.compile(rf"\x1b(?:\[[0-?]*[ -/]*.|O?.)|{'|'.join(_WORDS)}|.", re.DOTALL)
_MAX_LINE_BYTES = 4096


class Controls:
    """Standard input, as words. `has_ended` turns true when it has ended and every word was heard."""

    def __init__(self, descriptor: int | None) -> None:
        self._descriptor = descriptor
        self._words: deque[str] = deque()
        self._unfinished_line = b""
        self.at_keyboard = descriptor is not None and os.isatty(descriptor)

    @property
    def has_ended(self) -> bool:
        return self._descriptor is None and not self._words

    def next_word(self, seconds: float) -> str | None:
        """The next word, or None if there is none within this long."""
        if not self._words:
            if self._descriptor is None:
                time.sleep(seconds)
            elif select.select([self._descriptor], [], [], seconds)[0]:
                data = os.read(self._descriptor, _MAX_LINE_BYTES)
                self._words.extend(_keys(data) if self.at_keyboard else self._lines(data))
                if not data:
                    self._descriptor = None
        return self._words.popleft() if self._words else None

    def _lines(self, data: bytes) -> Iterator[str]:
        lines = re.split(rb"[\r\n]", self._unfinished_line + data)
        self._unfinished_line = lines.pop()[:_MAX_LINE_BYTES] if data else b""
        for line in lines:
            for word in decode(line).partition("#")[0].lower().split():
                if word in _MEANINGS:
                    yield _MEANINGS[word]
                else:
                    notice(f"{unknown_word(word, _WORDS).message} It was skipped.")


def _keys(data: bytes) -> list[str]:
    strokes = _KEYSTROKE.findall(data.decode("latin-1"))
    return [_KEY_MEANINGS[key] for key in map(str.lower, strokes) if key in _KEY_MEANINGS]


@contextmanager
def player_on_stdin() -> Iterator[Controls]:
    """A terminal answers single keys until the block ends, however it ends."""
    descriptor = sys.stdin.fileno() if sys.stdin else None
    if descriptor is None or not os.isatty(descriptor):
        yield Controls(descriptor)
        return
    as_found = termios.tcgetattr(descriptor)
    with borrowed(
        take=lambda: tty.setcbreak(descriptor, termios.TCSANOW),
        give_back=lambda: termios.tcsetattr(descriptor, termios.TCSAFLUSH, as_found),
    ):
        yield Controls(descriptor)
