"""The way into the kernel: `step` for cells, `Stepper` for callers that keep their buffers.

A pass reads and writes a grid's memory once. A wavefront takes it many generations on (temporal
blocking); where that cannot be used, the grid is given a fresh border for each generation.
"""

from functools import lru_cache, reduce
from operator import add

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words, words_for
from lifecore.life.cells.geometry import Box, Topology
from lifecore.life.cells.multistate import MultiState
from lifecore.life.kernel.bordered import Bordered
from lifecore.life.kernel.grid import box_of, cells_of, grid_of
from lifecore.life.kernel.strips import Strip
from lifecore.life.kernel.sweep import native_lanes, sweep_code
from lifecore.life.kernel.sweep import relative_cost as relative_cost
from lifecore.life.kernel.tiles import Tile
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.kernel.wavefront import Wavefront
from lifecore.life.rules.range_rule import RangeRule
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop, never_stop

Piece = tuple[Strip, int, int]

_CELLS_PER_THREAD = 1 << 20  # With fewer, waking a thread costs more than it saves.
_DEAREST_WAVEFRONT = 40  # Under a rule that costs more, a wavefront's margins outweigh its gain.


def threads_for(box: Box, most: int) -> int:
    return max(min(most, box.area // _CELLS_PER_THREAD), 1)


def step(
    cells: Bitmap | MultiState,
    rule: Rule,
    generations: int = 1,
    *,
    wrap_x: bool = False,
    wrap_y: bool = False,
    lanes: int | None = None,
    check_stop: CheckStop = never_stop,
) -> Bitmap | MultiState:
    """Return new bitmaps of the same box, that many generations on.

    Past an edge that does not wrap, all is dead.
    """
    box = box_of(cells)
    grid = grid_of(cells, rule, box)
    stepper = Stepper(rule, wrap_x=wrap_x, wrap_y=wrap_y, lanes=lanes, check_stop=check_stop)
    grid, _ = stepper.advance(grid, np.empty_like(grid), box.width, generations)
    return cells_of(grid, rule, box)


class Stepper:
    """Steps grids of any size under one rule. It holds no cells, so threads may share it.

    A grid is a C-contiguous array, as `lifecore.life.kernel.grid` describes. A finite `topology`
    of the grid's size stands in for `wrap_x` and `wrap_y`. B0 is literal, unless `emulate_b0` asks
    for the rule's `phases`, which go by the `generation` that a step starts from.

    `lanes` forces a vector width of 1, 2, 4 or 8 words; any width runs on any CPU, and gives the
    same cells. Up to `threads` step the tiles of a pass, and `check_stop` is called between tiles
    on the caller's thread.
    """

    def __init__(
        self,
        rule: Rule,
        *,
        wrap_x: bool = False,
        wrap_y: bool = False,
        topology: Topology | None = None,
        emulate_b0: bool = False,
        lanes: int | None = None,
        threads: int = 1,
        check_stop: CheckStop = never_stop,
    ) -> None:
        self.rule = rule
        if topology:
            wrap_x = wrap_y = topology.wraps
        self._twist = topology if topology and topology.twisted else None
        folded = not (
            self._twist or isinstance(rule, RangeRule) or relative_cost(rule) > _DEAREST_WAVEFRONT
        )
        self._method = method = (
            Wavefront(rule, wrap_x, wrap_y)
            if folded
            else Bordered(rule, wrap_x, wrap_y, self._twist)
        )
        # Working these out for each pass would take as long as stepping a small grid.
        self._depth, self._tiles = lru_cache(8)(method.depth), lru_cache(8)(method.tiles)
        phases = rule.phases() if emulate_b0 else (rule, rule)
        self._sweeps = [sweep_code(phase, lanes or native_lanes(), folded) for phase in phases]
        self._check_stop, self._threads = check_stop, None
        if threads > 1:
            # Imported here because a thread pool takes longer to load than a small grid to step.
            from lifecore.life.kernel.threads import Threads

            self._threads = Threads(threads, check_stop)

    def depth(self, width: int, height: int, parts: int = 1) -> int:
        """Return the generations in one pass over such a grid. A longer leap needs a third grid."""
        return self._depth(width, height, parts)

    def advance(
        self,
        grid: Words,
        spare: Words,
        width: int,
        generations: int,
        parts: int = 1,
        *,
        generation: int = 0,
    ) -> tuple[Words, Words]:
        """Step any distance, overwriting both arrays. Return the result, then the other one."""
        depth = self.depth(width, len(grid), parts)
        for done in range(0, generations, depth):
            leap = min(depth, generations - done)
            self.leap(grid, spare, width, leap, parts=parts, generation=generation + done)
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
        generation: int = 0,
    ) -> Trace:
        """Write `rows` of `target` as `source` will be. Its other rows may be overwritten.

        The trace covers the `counted` rows, and `origin` tells it which row of the world is row 0
        here. The work is cut up to suit `parts` threads.
        """
        height = len(source)
        rows = range(height) if rows is None else rows
        counted = rows if counted is None else counted
        self._check(source, target, width, generations, rows)
        depth, span = self.depth(width, height, parts), (counted.start, counted.stop)
        if generations <= depth:
            tile = Tile(self._phases(generation), rows.start, rows.stop, generations, span, origin)
            return self._pass(tile, source, target, width, counters, parts)
        span = max(counted.start, rows.start), min(counted.stop, rows.stop)
        trace, grids = Trace.zeros(counters, generations), (target, np.empty_like(target))
        for done in range(0, generations, depth):
            leap, later = min(depth, generations - done), (generations - done - 1) // depth
            top, bottom = (0, height) if later else (rows.start, rows.stop)
            tile = Tile(self._phases(generation + done), top, bottom, leap, span, origin)
            passed = self._pass(tile, source, grids[later % 2], width, counters, parts)
            source = grids[later % 2]
            trace.counts[:, done : done + leap + 1] = passed.counts
        return trace

    def _check(
        self, source: Words, target: Words, width: int, generations: int, rows: range
    ) -> None:
        """Refuse what would overrun memory, since the compiled code checks no bounds."""
        height = len(source)
        fits = source.shape == target.shape == (height, self.rule.planes * words_for(width))
        if not (fits and source.flags.c_contiguous and target.flags.c_contiguous):
            raise ValueError(f"{source.shape} and {target.shape} are not grids {width} wide")
        if self._twist and (width, height) != (self._twist.width, self._twist.height):
            raise ValueError(f"A twisted grid is stepped whole, not as {width} by {height}")
        if not (generations >= 0 and 0 <= rows.start <= rows.stop <= height):
            raise ValueError(f"Cannot leap {generations} generations in {rows} of {height}")

    def _phases(self, generation: int) -> tuple[tuple[int, int], tuple[int, int]]:
        return self._sweeps[generation % 2].addresses, self._sweeps[1 - generation % 2].addresses

    def _pass(
        self, whole: Tile, source: Words, target: Words, width: int, counters: Counters, parts: int
    ) -> Trace:
        shape = len(source) * self.rule.planes, words_for(width)
        source, target = source.reshape(shape), target.reshape(shape)

        def run(piece: Piece) -> Trace:
            trace = Trace.zeros(counters, whole.generations)
            strip, top, bottom = piece
            counted = max(whole.counted[0], top), min(whole.counted[1], bottom)
            tile = Tile(whole.sweeps, top, bottom, whole.generations, counted, whole.origin)
            self._method.advance(tile, strip, source, target, trace.counts)
            return trace

        tiles = self._tiles(width, range(whole.top, whole.bottom), parts)
        if self._threads and parts > 1 and len(tiles) > 1:
            return reduce(add, self._threads.map(run, tiles))
        traces = []
        for piece in tiles:
            self._check_stop()
            traces.append(run(piece))
        return reduce(add, traces) if tiles else Trace.zeros(counters, whole.generations)
