"""The keyboard and the full screen, through blessed. It is slow to import, so import this late."""

import os
import select
import sys
import termios
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import Literal, NamedTuple, TextIO

from blessed import Terminal

from lifectl.common.signals import suspendable

END_OF_INPUT = "\x04"  # Ctrl-D

_ESCAPE_SECONDS = 0.05
_COLOUR_VARIABLES = ("NO_COLOR", "FORCE_COLOR", "CLICOLOR_FORCE")
_MOUSE_MODES = (1000, 1002, 1003, 1006)  # Clicks, drags, all motion; reported in the SGR form.


class Mouse(NamedTuple):
    action: Literal["press", "drag", "release", "move", "up", "down"]
    """`up` and `down` are turns of the wheel."""
    button: str
    column: int
    row: int


def output_terminal(stream: TextIO) -> Terminal:
    """Return a Terminal that writes where `stream` does, and never reads."""
    # One that both reads and styles sends queries, and may wait 5 s for each answer.
    duplicate = os.fdopen(os.dup(stream.fileno()), "w", -1, stream.encoding, "replace")
    with _colour_variables_hidden():
        return Terminal(stream=duplicate)


@contextmanager
def _colour_variables_hidden() -> Iterator[None]:
    """Hide NO_COLOR and its like from blessed, which applies them to cursor movement too."""
    hidden = {name: os.environ.pop(name) for name in _COLOUR_VARIABLES if name in os.environ}
    try:
        yield
    finally:
        os.environ.update(hidden)


class Keyboard:
    """The keys pressed on stdin. Blessed reads them only if stdout or stderr is a terminal too."""

    def __init__(self) -> None:
        stream = sys.__stdout__ if sys.stdout.isatty() else sys.__stderr__
        with _colour_variables_hidden():
            self._terminal = Terminal(stream=stream, force_styling=None)
        # Blessed reads mouse reports only in modes that it has set itself, after a slow query.
        self._terminal._dec_mode_cache.update(dict.fromkeys(_MOUSE_MODES, 1))
        self._woken, self._waker = os.pipe()
        os.set_blocking(self._waker, False)

    @contextmanager
    def unbuffered(self) -> Iterator[None]:
        """Deliver keys at once and without echo, until the block ends."""
        modes = ExitStack()
        with suspendable(lambda: modes.enter_context(self._terminal.cbreak()), _closer(modes)):
            yield

    def wake(self) -> None:
        """End the wait in `keys`. Any thread may call it."""
        with suppress(BlockingIOError):
            os.write(self._waker, b".")

    def keys(self, seconds: float) -> Iterator[str]:
        """Wait for keys, or to be woken. Each is a character, or a name such as KEY_UP."""
        return (event for event in self.events(seconds) if isinstance(event, str))

    def events(self, seconds: float) -> Iterator[str | Mouse]:
        """Like `keys`, with what the mouse does on a screen that reports it."""
        ready, _, _ = select.select([sys.stdin, self._woken], [], [], seconds)
        if self._woken in ready:
            os.read(self._woken, 1 << 16)
        try:
            while sys.stdin in ready and (key := self._terminal.inkey(0, _ESCAPE_SECONDS)):
                if not (name := key.name or "").startswith("MOUSE_"):
                    yield name if key.is_sequence and name else str(key)
                elif mouse := _mouse(name.lower().split("_"), *key.mouse_xy):
                    yield mouse
        except EOFError:
            yield END_OF_INPUT


def _mouse(words: list[str], column: int, row: int) -> Mouse | None:
    """Read blessed's name for an event, such as MOUSE_CTRL_LEFT_MOTION."""
    button = next((each for each in ("left", "middle", "right") if each in words), "")
    if "scroll" in words:
        return None if button else Mouse("up" if "up" in words else "down", "", column, row)
    if "motion" in words:
        return Mouse("drag" if button else "move", button, column, row)
    return Mouse("press" if button and "released" not in words else "release", button, column, row)


class Screen:
    """Stdout's terminal, drawn on line by line."""

    def __init__(self, mouse: bool = False) -> None:
        self._output, self._has_mouse = output_terminal(sys.stdout), mouse
        self._shown: dict[int, str] = {}
        self._shown_size = (0, 0)
        self._modes = ExitStack()

    @property
    def size(self) -> tuple[int, int]:
        return self._output.width or 80, self._output.height or 24

    @contextmanager
    def fullscreen(self) -> Iterator[None]:
        """Draw on the alternate screen, until the block ends."""
        with suspendable(self._enter, _closer(self._modes)):
            yield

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
        self._draw(changed)

    def show_text(self, text: str) -> None:
        """Fill the screen with wrapped text, or with its end if it is too long."""
        columns, rows = self.size
        wrapped = (self._output.wrap(line, columns) or [""] for line in text.splitlines())
        lines = [line for paragraph in wrapped for line in paragraph][-rows:]
        self.show([self.fill(line) for line in lines + [""] * (rows - len(lines))])

    def _draw(self, lines: dict[int, str]) -> None:
        self._write("".join(self._output.move_yx(y, 0) + line for y, line in lines.items()))

    def _write(self, text: str) -> None:
        self._output.stream.write(text)
        self._output.stream.flush()

    def _enter(self) -> None:
        output = self._output
        for mode in (output.fullscreen, output.hidden_cursor, output.no_line_wrap):
            self._modes.enter_context(mode())
        self._modes.callback(self._write, output.normal)
        for number in _MOUSE_MODES if self._has_mouse else ():
            self._modes.callback(self._write, f"\x1b[?{number}l")
            self._write(f"\x1b[?{number}h")
        self._write(output.clear)
        self._draw(self._shown)


def _closer(modes: ExitStack) -> Callable[[], None]:
    """Return a function that restores the terminal's modes, unless the terminal has hung up."""

    def close() -> None:
        with suppress(OSError, termios.error):
            modes.close()

    return close
