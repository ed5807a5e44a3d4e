"""apgcodes, the names that Catagolue gives to still lifes, oscillators and spaceships."""

import re
from collections.abc import Collection, Iterable

import numpy as np

from lifecore.life.credits import Credits
from lifecore.life.formats.parse_error import ParseError
from lifecore.life.formats.pattern import Floating, Pattern
from lifecore.life.formats.runs import Runs, gather
from lifecore.life.limits import Limits
from lifecore.life.rules.block import Symmetry
from lifecore.text import quote

CODE = re.compile(r"x([spq])([0-9]{1,18})_([0-9a-z]*)|(?:yl[0-9]+|ov|zz)_\w+", re.I | re.A)

_STRIP_ROWS = 5
_LONGEST = 1 << 20
_LONGEST_WRITTEN = 1280
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_MOST_ZEROS = 39

MOST_CELLS_CODED = _STRIP_ROWS * _LONGEST_WRITTEN

Shape = Collection[tuple[int, int]]


def apgcode(phases: Collection[Shape], period: int, moves: bool, turns: Iterable[Symmetry]) -> str:
    """Return an object's code: the shortest, and then the first, of its phases so turned."""
    population = len(next(iter(phases)))
    texts = (
        _strips([(a * x + b * y, c * x + d * y) for x, y in cells])
        for a, b, c, d in turns
        for cells in phases
        if len(cells) <= MOST_CELLS_CODED
    )
    best = min(filter(None, texts), key=lambda text: (len(text), text), default="")
    if not 0 < len(best) <= _LONGEST_WRITTEN:
        return oversized(population, period, moves)
    return f"x{_prefix(population, period, moves)}_{best}"


def oversized(population: int, period: int, moves: bool) -> str:
    """Return the label of an object that is too large for a code."""
    return f"ov_{_prefix(population, period, moves)}"


def _prefix(population: int, period: int, moves: bool) -> str:
    return f"q{period}" if moves else f"p{period}" if period > 1 else f"s{population}"


def _strips(cells: Shape) -> str:
    """Return the cells in extended Wechsler format, or "" if that is sure to be too long."""
    xs, ys = zip(*cells, strict=True)
    left, top = min(xs), min(ys)
    if max(max(xs) - left, max(ys) - top) > _MOST_ZEROS * _LONGEST_WRITTEN:
        return ""
    strips: list[dict[int, int]] = [{} for _ in range((max(ys) - top) // _STRIP_ROWS + 1)]
    for x, y in cells:
        strip, row = divmod(y - top, _STRIP_ROWS)
        strips[strip][x - left] = strips[strip].get(x - left, 0) | 1 << row
    texts = []
    for columns in strips:
        text, last = "", -1
        for column in sorted(columns):
            runs, zeros = divmod(column - last - 1, _MOST_ZEROS)
            text += "yz" * runs + (
                ("", "0", "w", "x")[zeros] if zeros < 4 else "y" + _DIGITS[zeros - 4]
            )
            text, last = text + _DIGITS[columns[column]], column
        texts.append(text)
    return "z".join(texts)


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
