"""The installed `lifectl` in a pseudo-terminal."""

import re
import termios
from contextlib import contextmanager, suppress

import pexpect
import pyte

from tests.support.processes import LIFECTL, eventually


class Terminal:
    def __init__(self, process):
        self.process = process
        self.screen = pyte.Screen(*process.getwinsize()[::-1])
        self.output = ""
        self._stream = pyte.Stream(self.screen)

    @property
    def text(self):
        self._read()
        return "\n".join(self.screen.display)

    @property
    def picture(self):
        return self.text.splitlines()[:-2]

    @property
    def generation(self):
        found = re.search(r"gen ([\d,]+) ", self.text)
        return int(found[1].replace(",", "")) if found else -1

    def shows(self, text):
        eventually(lambda: text in self.text, seconds=120)

    def press(self, keys):
        self.process.send(keys)

    def mouse(self, *places, button=0):
        """Press a button at the first (column, row), drag it through the others, and let go."""
        codes = [(button, places[0], "M"), *((button + 32, each, "M") for each in places[1:])]
        for code, (column, row), end in [*codes, (button, places[-1], "m")]:
            self.press(f"\x1b[<{code};{column + 1};{row + 1}{end}")

    def resize(self, columns, rows):
        self._read()
        self.screen.reset()
        self.screen.resize(rows, columns)
        self.process.setwinsize(rows, columns)

    def is_as_found(self):
        self._read()
        modes = termios.tcgetattr(self.process.child_fd)[3]
        return (
            modes & termios.ECHO
            and modes & termios.ICANON
            and not self.screen.cursor.hidden
            and pyte.modes.DECAWM in self.screen.mode
            and all(
                self.output.count(f"\x1b[?{mode}h") == self.output.count(f"\x1b[?{mode}l")
                for mode in (1049, 1003, 1006)
            )
        )

    def ends(self):
        """The exit status, once the terminal has been left as it was found."""
        eventually(lambda: self._read() or not self.process.isalive())
        assert self.is_as_found()
        assert "Traceback" not in self.output
        return self.process.exitstatus

    def _read(self):
        """Bounded, because a viewer can write faster than pyte reads."""
        with suppress(pexpect.TIMEOUT, pexpect.EOF):
            for _ in range(16):
                text = self.process.read_nonblocking(1 << 12, timeout=0.005)
                self.output += text
                self._stream.feed(text)


@contextmanager
def in_terminal(lifectl, *words, program=LIFECTL, **variables):
    env = lifectl.env | {"TERM": "xterm-256color", "LC_ALL": "C.UTF-8", "NO_COLOR": "", **variables}
    with pexpect.spawn(program, list(map(str, words)), env=env, encoding="utf-8") as process:
        process.delaybeforesend = None
        yield Terminal(process)
