"""apgcodes, the names that Catagolue gives to still lifes, oscillators and spaceships."""

import re

import numpy as np

from lifecore.life.credits import Credits
from lifecore.life.formats.parse_error import ParseError
from lifecore.life.formats.pattern import Floating, Pattern
from lifecore.life.formats.runs import Runs, gather
from lifecore.life.limits import Limits
from lifecore.text import quote

CODE = re.compile(r"x([spq])([0-9]{1,18})_([0-9a-z]*)|(?:yl[0-9]+|ov|zz)_\w+", re.I | re.A)

_STRIP_ROWS = 5
_LONGEST = 1 << 20


def read_apgcode(code: re.Match[str], limits: Limits) -> Pattern:
    """Read a match of `CODE`."""
    if code[3] is None:
        raise ParseError(
            f"{quote(code[0])} is a census label that holds no cells. "
            "Use an apgcode that starts with xs, xp or xq, or the pattern's RLE."
        )
    if len(code[3]) > _LONGEST:
        raise ParseError(
            f"The apgcode is too large: the limit is {_LONGEST:,} characters. Use RLE."
        )
    points = _points(code[3].lower())
    ys, xs = np.array(points, np.int64).reshape(-1, 2).T
    cells = gather([Runs(ys, xs, np.ones_like(xs))], limits)
    # A still life's number is its population, which shows up a code that was cut or mistyped.
    doubtful = code[1].lower() == "s" and len(points) != int(code[2])
    doubt = f"The apgcode promises {code[2]} cells and holds {len(points)}. Check that it is whole."
    return Pattern(cells, Floating(), about=Credits(code[0][:200]), warnings=(doubt,) * doubtful)


def _points(strips: str) -> list[tuple[int, int]]:
    points: list[tuple[int, int]] = []
    x = top = 0
    for symbol in re.findall("y?.", strips) or ["y"]:
        if symbol == "y":
            raise ParseError("The apgcode is truncated. Copy it again.")
        if symbol == "z":
            x, top = 0, top + _STRIP_ROWS
        elif symbol[0] == "y":
            x += 4 + int(symbol[1], 36)
        elif symbol in "wx":
            x += 2 if symbol == "w" else 3
        else:
            points += [(top + y, x) for y in range(_STRIP_ROWS) if int(symbol, 32) >> y & 1]
            x += 1
    return points
