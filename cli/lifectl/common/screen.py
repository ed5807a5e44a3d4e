"""The terminal, while the viewer has it."""

import os
import select
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from blessed import Terminal

from lifectl.common.terminal import borrowed

_ESCAPE_SECONDS = 0.05
_COLOUR_VARIABLES = ("NO_COLOR", "FORCE_COLOR", "CLICOLOR_FORCE")


class Screen:
    def __init__(self) -> None:
        # Under NO_COLOR blessed would not move the cursor either.
        hidden = {name: os.environ.pop(name) for name in _COLOUR_VARIABLES if name in os.environ}
        # A Terminal that both reads and styles sends queries, and may wait 5 s for each answer.
        self._keyboard = Terminal(force_styling=None)
        self._output = Terminal(
            stream=os.fdopen(os.dup(1), "w", -1, sys.stdout.encoding, "replace")
        )
        os.environ.update(hidden)
        self._shown: dict[int, str] = {}
        self._shown_size = (0, 0)
        self._modes = ExitStack()
        self._woken, self._waker = os.pipe()
        os.set_blocking(self._waker, False)

    @property
    def size(self) -> tuple[int, int]:
        return self._output.width or 80, self._output.height or 24

    @contextmanager
    def taken(self) -> Iterator[None]:
        with borrowed(self._take, self._modes.close):
            yield

    def wake(self) -> None:
        """End the wait in `keys`. Any thread may call it."""
        with suppress(BlockingIOError):
            os.write(self._waker, b".")

    def keys(self, seconds: float) -> Iterator[str]:
        """Wait for keys, or to be woken. Each is a character, or a name such as KEY_UP."""
        ready, _, _ = select.select([0, self._woken], [], [], seconds)
        if self._woken in ready:
            os.read(self._woken, 1 << 16)
        while 0 in ready and (key := self._keyboard.inkey(0, _ESCAPE_SECONDS)):
            yield key.name if key.is_sequence and key.name else str(key)

    def fill(self, line: str) -> str:
        """Cut or pad a line, which may be styled, to the screen's width."""
        width = self.size[0]
        return self._output.ljust(self._output.truncate(line, width), width)

    def show(self, lines: list[str]) -> None:
        """Send the lines that have changed. On a slow terminal this blocks, and frames go by."""
        if self.size != self._shown_size:
            self._shown, self._shown_size = {}, self.size
        changed = {y: line for y, line in enumerate(lines) if self._shown.get(y) != line}
        self._shown |= changed
        self._write("".join(self._output.move_yx(y, 0) + line for y, line in changed.items()))

    def _write(self, text: str) -> None:
        self._output.stream.write(text)
        self._output.stream.flush()

    def _take(self) -> None:
        output = self._output
        self._shown = {}
        self._modes.enter_context(self._keyboard.cbreak())
        for mode in (output.fullscreen, output.hidden_cursor, output.no_line_wrap):
            self._modes.enter_context(mode())
        self._modes.callback(self._write, output.normal)
        self._write(output.clear)
