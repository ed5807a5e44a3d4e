"""Read the player's words: from single keys on a terminal, or from lines in a pipe."""

import os
import re
import select
import sys
import termios
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING

from lifecore.command_lines import unknown_word
from lifecore.text import decode
from lifectl.common.output import notice

if TYPE_CHECKING:
    from lifectl.common.screen import Keyboard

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
_KEY_MEANINGS = _MEANINGS | {
    " ": "toggle",
    "n": "rebirth",
    "x": "exit",
    "\x04": "exit",
    "key_escape": "exit",
}
# A pasted word is one action, not one a letter.
_KEYSTROKE = re.compile(rf"<(\w+)>|({'|'.join(_WORDS)}|.)", re.DOTALL)
_MAX_LINE_BYTES = 4096


class Controls:
    """Words from a keyboard, or else from a file descriptor, or else none at all."""

    def __init__(self, descriptor: int | None, keyboard: "Keyboard | None" = None) -> None:
        self._descriptor, self._keyboard = descriptor, keyboard
        self._words: deque[str] = deque()
        self._unfinished_line = b""
        self.at_keyboard = keyboard is not None

    @property
    def has_ended(self) -> bool:
        return self._descriptor is None and not self._words

    def next_word(self, seconds: float) -> str | None:
        """Return the next word, or None if there is none within this long."""
        if not self._words:
            if self._keyboard:
                self._words.extend(_meanings(self._keyboard.keys(seconds)))
            elif self._descriptor is None:
                time.sleep(seconds)
            elif select.select([self._descriptor], [], [], seconds)[0]:
                data = b""
                with suppress(OSError):  # A closed stdin has ended.
                    data = os.read(self._descriptor, _MAX_LINE_BYTES)
                self._words.extend(self._lines(data))
                if not data:
                    self._descriptor = None
        return self._words.popleft() if self._words else None

    def discard(self) -> None:
        """Forget the words that have been typed ahead."""
        self._words.clear()

    def _lines(self, data: bytes) -> Iterator[str]:
        lines = re.split(rb"[\r\n]", self._unfinished_line + data)
        self._unfinished_line = lines.pop()[:_MAX_LINE_BYTES] if data else b""
        for line in lines:
            for word in decode(line).partition("#")[0].lower().split():
                if word in _MEANINGS:
                    yield _MEANINGS[word]
                else:
                    notice(f"{unknown_word(word, _WORDS).message} It was skipped.")


def _meanings(keys: Iterable[str]) -> list[str]:
    typed = "".join(key if len(key) == 1 else f"<{key}>" for key in keys)
    strokes = ((name or text).lower() for name, text in _KEYSTROKE.findall(typed))
    return [_KEY_MEANINGS[stroke] for stroke in strokes if stroke in _KEY_MEANINGS]


@contextmanager
def stdin_controls() -> Iterator[Controls]:
    """Yield stdin's controls. A terminal answers single keys until the block ends."""
    if not (sys.stdin.isatty() and (sys.stdout.isatty() or sys.stderr.isatty())):
        yield Controls(sys.stdin.fileno())
        return
    from lifectl.common.screen import Keyboard

    keyboard = Keyboard()
    with keyboard.unbuffered():
        try:
            yield Controls(sys.stdin.fileno(), keyboard)
        finally:
            with suppress(OSError, termios.error):  # Keys meant for the game are not the shell's.
                termios.tcflush(sys.stdin, termios.TCIFLUSH)
