"""What the terminal can show."""

import os
import re
import sys

from lifecore.errors import BadInput

_ASCII: dict[int, str | int] = {
    **{0x2800 + dots: " .::ooOO@"[dots.bit_count()] for dots in range(256)},
    **str.maketrans("▀▄█·░▒▓▁▂▃▅▆▇▶←↑↓→", "'.#.:oO__-=*#><^v>"),
}


def is_capable() -> bool:
    """Return whether stdout is a terminal that understands colour and cursor codes."""
    return sys.stdout.isatty() and os.getenv("TERM") != "dumb"


def has_colour() -> bool:
    return is_capable() and not os.environ.get("NO_COLOR")


def unstyled(line: str) -> str:
    return re.sub(r"\x1b\[[\d;]*m", "", line)


def printable(line: str) -> str:
    """Return the line, with ASCII for its drawing characters if the locale is not Unicode."""
    return line if "utf" in sys.stdout.encoding.lower() else line.translate(_ASCII)


def require_terminal() -> None:
    """Make sure that there is a screen and a keyboard, even if a pattern came down stdin."""
    if not is_capable():
        raise _no_terminal()
    if not os.isatty(0):
        try:
            os.dup2(os.open(os.ctermid(), os.O_RDONLY), 0)
        except OSError:
            raise _no_terminal() from None


def _no_terminal() -> BadInput:
    return BadInput(
        "The viewer needs a terminal, and this is not one that can be drawn on. "
        "For a still picture use life show, or -o with a .png or .gif file."
    )
