"""The way into the kernel: `step` for a bitmap, `Stepper` for callers that keep their buffers.

A leap is one pass over a grid's memory, which takes it many generations on (temporal blocking).
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import reduce
from itertools import pairwise
from operator import add
from typing import TypeVar

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words, words_for
from lifecore.life.cells.geometry import Box
from lifecore.life.kernel.strips import Strip, strips_of
from lifecore.life.kernel.sweep import native_lanes, sweep_code
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.kernel.wavefront import DEPTH, Tiling, advance_tile
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop, never_stop

Item = TypeVar("Item")
Tile = tuple[Strip, int, int]

_TILE_ROWS = 8192  # Work can be stopped only between tiles.
_DEEPEST = 256  # Generations in a pass. By then, folding and unfolding cost next to nothing.
_CARRIED_BYTES = 400_000  # Two rows of each generation stay in the second-level cache.
_CELLS_PER_THREAD = 1 << 20  # With fewer, waking a thread costs more than it saves.


def threads_for(box: Box, most: int) -> int:
    return max(min(most, box.area // _CELLS_PER_THREAD), 1)


def step(
    bitmap: Bitmap,
    rule: Rule,
    generations: int = 1,
    *,
    wrap_x: bool = False,
    wrap_y: bool = False,
    lanes: int | None = None,
) -> Bitmap:
    """Return a new bitmap, that many generations on.

    Past an edge that does not wrap, all is dead.
    """
    words = np.array(bitmap.words, order="C")
    stepper = Stepper(rule, wrap_x=wrap_x, wrap_y=wrap_y, lanes=lanes)
    words, _ = stepper.advance(words, np.empty_like(words), bitmap.box.width, generations)
    return Bitmap(bitmap.box, words)


class Stepper:
    """Steps grids of any size under one rule. It holds no cells, so threads may share it.

    A grid is a C-contiguous array laid out like `Bitmap.words`. `lanes` forces a vector width of
    1, 2, 4 or 8 words; any width runs on any CPU, and gives the same cells. Up to `threads` step
    the tiles of a pass, and `check_stop` is called between tiles on the caller's thread.
    """

    def __init__(
        self,
        rule: Rule,
        *,
        wrap_x: bool = False,
        wrap_y: bool = False,
        lanes: int | None = None,
        threads: int = 1,
        check_stop: CheckStop = never_stop,
    ) -> None:
        self._sweep = sweep_code(rule, lanes or native_lanes())
        self._wrap_x, self._wrap_y = wrap_x, wrap_y
        self._pool = ThreadPoolExecutor(threads, "life") if threads > 1 else None
        self._check_stop = check_stop

    def depth(self, width: int, height: int, parts: int = 1) -> int:
        """Return the most generations in a leap over such a grid: DEPTH, or more if that pays."""
        strips = strips_of(width, self._wrap_x)
        if len(strips) != 1:
            return DEPTH
        depth = min(_DEEPEST, _CARRIED_BYTES // (2 * strips[0].stride))
        if parts > 1:
            depth = min(depth, height // parts // 8)  # A tile's margins are stepped in vain.
        return max(depth, DEPTH)

    def advance(
        self,
        grid: Words,
        spare: Words,
        width: int,
        generations: int,
        parts: int = 1,
    ) -> tuple[Words, Words]:
        """Step any distance, overwriting both arrays. Return the result, then the other one."""
        depth = self.depth(width, len(grid), parts)
        for done in range(0, generations, depth):
            leap = min(depth, generations - done)
            self.leap(grid, spare, width, leap, parts=parts)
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
        counters: Counters = Counters.NOTHING,
        counted: range | None = None,
        origin: int = 0,
        parts: int = 1,
    ) -> Trace:
        """Write `rows` of `target` as `source` will be after at most `depth` generations.

        The trace covers the `counted` rows, and `origin` tells it which row of the world is row 0
        here. The work is cut up to suit `parts` threads.
        """
        rows = range(len(source)) if rows is None else rows
        counted = rows if counted is None else counted
        # The compiled code checks no bounds.
        if not source.shape == target.shape == (len(source), words_for(width)):
            raise ValueError(f"{source.shape} and {target.shape} are not grids {width} wide")
        depth = self.depth(width, len(source), parts)
        if not (0 <= generations <= depth and 0 <= rows.start <= rows.stop <= len(source)):
            raise ValueError(f"Cannot leap {generations} generations in {rows} of {len(source)}")

        def run(tile: Tile) -> Trace:
            trace = Trace.zeros(counters, generations)
            strip, top, bottom = tile
            tiling = Tiling(self._sweep.address, top, bottom, self._wrap_y, generations)
            advance_tile(
                tiling, strip, source, target, (counted.start, counted.stop, origin), trace.counts
            )
            return trace

        bands = min(-(-len(rows) // (_TILE_ROWS * parts)) * parts, len(rows))
        cuts = [*(rows.start + len(rows) * band // bands for band in range(bands)), rows.stop]
        strips = strips_of(width, self._wrap_x)
        tiles = [(strip, top, bottom) for strip in strips for top, bottom in pairwise(cuts)]
        pool = self._pool if parts > 1 else None
        traces = self._on_threads(pool, run, tiles) if pool else map(run, self._checked(tiles))
        return reduce(add, traces) if tiles else Trace.zeros(counters, generations)

    def _on_threads(
        self, pool: ThreadPoolExecutor, run: Callable[[Tile], Trace], tiles: list[Tile]
    ) -> list[Trace]:
        jobs: list[Future[Trace]] = []
        try:
            jobs.extend(pool.submit(run, tile) for tile in self._checked(tiles))
            return [job.result() for job in self._checked(jobs)]
        finally:
            # Once the caller is stopped, no thread may go on writing to the target.
            wait([job for job in jobs if not job.cancel()])

    def _checked(self, items: list[Item]) -> Iterator[Item]:
        for item in items:
            self._check_stop()
            yield item
