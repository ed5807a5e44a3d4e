"""The way into the kernel: `step` for a bitmap, `Stepper` for callers that keep their buffers."""

from collections.abc import Callable, Iterable
from functools import lru_cache, reduce
from itertools import pairwise
from operator import add

import numpy as np

from lifecore.life.bitmap import Bitmap, words_for
from lifecore.life.kernel.sweep import native_lanes, sweep_address
from lifecore.life.kernel.trace import Tally, Trace
from lifecore.life.kernel.wavefront import DEPTH, Words, advance_tile
from lifecore.life.rule import Rule

Tile = tuple[int, int, int, int]
Runner = Callable[[Callable[[Tile], Trace], list[Tile]], Iterable[Trace]]

_STRIP_WORDS = 128  # With its margins. Wider rows would push the wavefront out of cache.
_TILE_ROWS = 8192  # Python sees Ctrl-C only between tiles.


def step(
    bitmap: Bitmap,
    rule: Rule,
    generations: int = 1,
    *,
    wrap_x: bool = False,
    wrap_y: bool = False,
    lanes: int | None = None,
) -> Bitmap:
    """A new bitmap, that many generations on. Past an edge that does not wrap, all is dead."""
    words = np.array(bitmap.words, order="C")
    stepper = Stepper(rule, wrap_x=wrap_x, wrap_y=wrap_y, lanes=lanes)
    words, _ = stepper.advance(words, np.empty_like(words), bitmap.box.width, generations)
    return Bitmap(bitmap.box, words)


class Stepper:
    """Steps grids of any size under one rule. It holds no cells, so threads may share it.

    A grid is a C-contiguous array laid out like `Bitmap.words`. `lanes` forces a vector width of
    1, 2, 4 or 8 words; any width runs on any CPU, and gives the same cells.
    """

    def __init__(
        self, rule: Rule, *, wrap_x: bool = False, wrap_y: bool = False, lanes: int | None = None
    ) -> None:
        self._sweep = sweep_address(rule, lanes or native_lanes())
        self._wraps = (wrap_x, wrap_y)

    def advance(
        self, grid: Words, spare: Words, width: int, generations: int
    ) -> tuple[Words, Words]:
        """Step any distance, overwriting both arrays. Returns the result, then the other one."""
        for done in range(0, generations, DEPTH):
            self.leap(grid, spare, width, min(DEPTH, generations - done))
            grid, spare = spare, grid
        return grid, spare

    def leap(
        self,
        source: Words,
        target: Words,
        width: int,
        generations: int,
        *,
        rows: range | None = None,
        tally: Tally = Tally.NOTHING,
        counted: range | None = None,
        origin: int = 0,
        shares: int = 1,
        runner: Runner = map,
    ) -> Trace:
        """Write `rows` of `target` as `source` will be after at most DEPTH generations.

        The trace covers the `counted` rows, and `origin` tells it which row of the world is row 0
        here. The work is cut up to suit `shares` threads, and `runner` is what runs the pieces.
        """
        rows = range(len(source)) if rows is None else rows
        counted = rows if counted is None else counted
        # The compiled code checks no bounds.
        if not source.shape == target.shape == (len(source), words_for(width)):
            raise ValueError(f"{source.shape} and {target.shape} are not grids {width} wide")
        if not (0 <= generations <= DEPTH and 0 <= rows.start <= rows.stop <= len(source)):
            raise ValueError(f"Cannot leap {generations} generations in {rows} of {len(source)}")
        shape, span = (width, *self._wraps), (counted.start, counted.stop, origin)

        def run(tile: Tile) -> Trace:
            trace = Trace.zeros(tally, generations)
            advance_tile(self._sweep, source, target, shape, tile, generations, span, trace.tallies)
            return trace

        tiles = _tiles(rows.start, rows.stop, source.shape[1], shares)
        return reduce(add, runner(run, tiles)) if tiles else Trace.zeros(tally, generations)


@lru_cache(maxsize=16)
def _tiles(top: int, bottom: int, words: int, shares: int) -> list[Tile]:
    """Strips depend on the width alone, because fingerprints depend on the strips."""
    sides = [*range(0, words, _STRIP_WORDS if words <= _STRIP_WORDS else _STRIP_WORDS - 2), words]
    height = bottom - top
    bands = min(-(-height // (_TILE_ROWS * shares)) * shares, height)
    cuts = [top + height * band // bands for band in range(bands)]
    return [(*rows, *strip) for strip in pairwise(sides) for rows in pairwise([*cuts, bottom])]
