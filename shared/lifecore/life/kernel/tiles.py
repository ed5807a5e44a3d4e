"""A tile: the piece of a leap that one call of compiled code makes."""

from itertools import pairwise
from typing import NamedTuple


class Tile(NamedTuple):
    """Write rows `top` to `bottom` as they will be after that many generations."""

    sweeps: tuple[tuple[int, int], tuple[int, int]]  # for the first generation, and the second
    top: int
    bottom: int
    generations: int
    counted: tuple[int, int]  # the first of its rows in the trace, and the row past the last
    origin: int  # which row of the world is row 0 here


def bands(rows: range, most: int, parts: int) -> list[tuple[int, int]]:
    """Return tops and bottoms of equal bands of at most `most` rows, in a multiple of `parts`."""
    count = min(-(-len(rows) // (most * parts)) * parts, len(rows))
    cuts = [rows.start + len(rows) * band // count for band in range(count)]
    return list(pairwise([*cuts, rows.stop]))
