"""Upright strips of a grid, narrow enough that a wavefront across one stays in cache."""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from lifecore.life.cells.bitmap import words_for
from lifecore.life.kernel.folding import FOLDS

STRIP_WORDS = 136  # The widest, with its margins.
MARGIN_WORDS = 2
_NARROWEST = 40  # Several planes share the cache, but a narrower strip is too much margin.
CACHE_LINE = 64
# Between rows, one line holds the byte after a row, and another the byte before the next.
_GAP = 2 * CACHE_LINE


class Strip(NamedTuple):
    """Words `left` to `right` of each row, read with a margin where the row goes on."""

    width: int  # of the whole grid, in cells
    planes: int
    left: int
    right: int
    first: int  # `left` and `right` with the margins, which may lie round the seam of a torus
    last: int
    length: int  # bytes in one plane of a row, in the kernel's buffer
    pitch: int  # bytes from there to the next plane, or to the next row after the last plane
    edge: int  # counting from word `first`, the cell just past the grid, if the row stops there
    joined: bool  # the strip goes all the way round a torus, so its own ends meet
    goes_round: bool  # it is one of several on a torus


@lru_cache(maxsize=64)
def strips_of(width: int, wraps: bool, planes: int = 1) -> tuple[Strip, ...]:
    words, widest = words_for(width), max(STRIP_WORDS // planes // FOLDS * FOLDS, _NARROWEST)
    whole = words <= widest
    goes_round = wraps and not whole

    def strip(left: int, right: int) -> Strip:
        first, last = left - MARGIN_WORDS, right + MARGIN_WORDS
        if not goes_round:
            first, last = max(first, 0), min(last, words)
        length = 64 * -((first - last) // FOLDS)
        edge = FOLDS * length if goes_round else width - 64 * first
        sides = left, right, first, last
        return Strip(
            width, planes, *sides, length, length + _GAP, edge, wraps and whole, goes_round
        )

    # Strips are about equal, and with their margins they fill whole vectors.
    share = -(-words // (1 if whole else -(-words // (widest - 2 * MARGIN_WORDS))))
    sides = [*range(0, words, share + -(share + 2 * MARGIN_WORDS) % FOLDS), words]
    return tuple(strip(left, right) for left, right in pairwise(sides))


def padded(width: int) -> int:
    """Return the cells that the kernel steps for a row of that many."""
    return sum(FOLDS * strip.length for strip in strips_of(width, False))
