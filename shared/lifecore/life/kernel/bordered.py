"""One generation at a time, with the cells beyond the grid's edges fetched afresh for each.

This serves what a wavefront cannot: any range, and edges joined in any way. A mirrored halo would
evolve under the mirrored rule, so it lasts only one generation. Each band of rows is laid out
with its border, swept and copied back. For one generation, shifting costs less than folding.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Words, words_for
from lifecore.life.cells.edges import cell_at
from lifecore.life.cells.geometry import Topology
from lifecore.life.compiled import compiled, inlined
from lifecore.life.kernel.addresses import address_of, copy_bytes, put_bits
from lifecore.life.kernel.counting import add_counts
from lifecore.life.kernel.rows import Bytes
from lifecore.life.kernel.strips import CACHE_LINE, Strip
from lifecore.life.kernel.sweep import call_sweep, relative_cost
from lifecore.life.kernel.tiles import Tile, bands
from lifecore.life.rules.rule import Rule

Runs = NDArray[np.int64]

_DEEPEST = 256
_BAND_BYTES = 1 << 16
_ROWS_PER_REACH = 16  # In a band. Each one copies, and starts its counts on, twice its reach more.
# Work is measured in cells stepped under B3/S23 by a wavefront.
_COPYING_COST = 3
_TILE_WORK = 1 << 35  # Work can be stopped only between tiles.
_THREAD_WORK = 1 << 27  # With less in a generation, waking a thread costs more than it saves.


class Bordered:
    """Cuts a leap into tiles and steps them. `twist` is a topology that overrides the wraps."""

    def __init__(self, rule: Rule, wrap_x: bool, wrap_y: bool, twist: Topology | None) -> None:
        self._planes, self._reach = rule.planes, rule.range
        self._cost = relative_cost(rule) + _COPYING_COST * rule.planes
        self._edges = wrap_x, wrap_y, twist

    def depth(self, width: int, height: int, parts: int) -> int:
        """Return the most generations in a pass. That is 1 unless the grid is a single tile."""
        if len(self.tiles(width, range(height), parts)) != 1:
            return 1
        return min(max(_TILE_WORK // (self._row_work(width) * height), 1), _DEEPEST)

    def tiles(self, width: int, rows: range, parts: int) -> list[tuple[Strip, int, int]]:
        if not width:
            return []
        work, strip = self._row_work(width), _whole_row(width, self._planes, self._reach)
        parts = min(parts, max(work * len(rows) // _THREAD_WORK, 1))
        most = max(_TILE_WORK // work, 2 * self._reach)
        return [(strip, *band) for band in bands(rows, most, parts)]

    def advance(
        self, tile: Tile, strip: Strip, source: Words, target: Words, counts: Words
    ) -> None:
        """Write one tile of `target`, and if it takes several generations, rows around it too."""
        reach, stride, height = self._reach, strip.planes * strip.pitch, len(source) // strip.planes
        band = min(max(_BAND_BYTES // stride, _ROWS_PER_REACH * reach), height)
        memory = np.zeros(CACHE_LINE + (4 * reach + 2 + 2 * band) * stride, np.uint8)
        grids = source, target, np.empty_like(target) if tile.generations > 1 else target
        runs = _runs(strip.width, height, reach, *self._edges)
        own = np.frombuffer(((1 << strip.width) - 1).to_bytes(strip.length, "little"), np.uint64)
        _run_bands(tile, strip, grids, runs, self._edges[1], memory, band, own, counts)

    def _row_work(self, width: int) -> int:
        return int((width + -width % (8 * CACHE_LINE)) * self._cost)


def _whole_row(width: int, planes: int, reach: int) -> Strip:
    words = words_for(width)
    lines, border = -(-8 * words // CACHE_LINE), -(-16 * (words_for(reach) + 1) // CACHE_LINE)
    # Rows an odd number of lines apart do not crowd into the same sets of the cache.
    length, pitch = CACHE_LINE * lines, CACHE_LINE * (lines + border | 1)
    return Strip(width, planes, 0, words, 0, words, length, pitch, width, False, False)


@lru_cache(maxsize=8)
def _runs(
    width: int, height: int, reach: int, wrap_x: bool, wrap_y: bool, twist: Topology | None
) -> Runs:
    """Return where each row's cells come from, from `reach` above the grid to as far below.

    A row is three runs: its left border, its middle and its right border. A run is its first
    cell's column and row, the step to the next modulo the sides, and a mask, 0 if it is dead.
    """
    ys = np.arange(-reach, height + reach)[:, np.newaxis]
    xs, lengths = np.array([-reach, 0, width]), np.array([reach, width, reach])
    topology = twist or Topology(width, height, wraps=True)
    columns, rows, _ = cell_at(topology, xs, ys)
    next_columns, next_rows, _ = cell_at(topology, xs + (lengths > 1), ys)
    steps = (next_columns - columns) % width, (next_rows - rows) % height
    present = (wrap_x | (xs == 0)) & (wrap_y | (ys >= 0) & (ys < height))
    return np.stack([columns, rows, *steps, -present.astype(np.int64)], -1)


@compiled
def _run_bands(
    tile: Tile,
    strip: Strip,
    grids: tuple[Words, Words, Words],
    runs: Runs,
    wrap_y: bool,
    memory: Bytes,
    band: int,
    own: Words,
    counts: Words,
) -> None:
    """Step from the first grid into the second, by way of the third."""
    planes, pitch, generations = strip.planes, strip.pitch, tile.generations
    source, height, stride = grids[0], len(grids[0]) // planes, planes * pitch
    sides, size, reach = (strip.width, height), 8 * source.shape[1], (len(runs) - height) // 2
    # Above the halo stay the dead rows that a range rule's sweep needs.
    before = address_of(memory) + -address_of(memory) % CACHE_LINE + (3 * reach + 2) * stride
    after = before + (band + reach) * stride if generations else before

    for age in range(min(generations, 1), generations + 1):
        target = grids[1 + (generations - age) % 2]
        halo = (generations - age) * (height if wrap_y else reach)
        stop = min(tile.bottom + halo, height)
        for top in range(max(tile.top - halo, 0), stop, band):
            rows = min(band, stop - top)
            for plane in range(planes):
                cells = address_of(source) + plane * size
                for y in range(-reach, rows + reach):
                    laid = before + y * stride + plane * pitch - (reach + 63) // 64 * 8
                    _lay_row(runs, top + y + reach, cells, planes * size, sides, laid, reach)
            if age:
                call_sweep(tile.sweeps[(age - 1) % 2], before, after, rows, strip.length, pitch)
            for counted in range(age if age > 1 else 0, age + 1 if len(counts) else 0):
                cells = after if counted else before
                add_counts(counts, counted, tile, strip, own, cells, top, rows)
            for row in range(rows * planes):
                y = top * planes + row
                copy_bytes(after + row * pitch, address_of(target) + y * size, size)
                target[y, size // 8 - 1] &= own[size // 8 - 1]
        source = target


@inlined
def _lay_row(
    runs: Runs, row: int, grid: int, row_bytes: int, sides: tuple[int, int], line: int, reach: int
) -> None:
    """Lay `runs[row]` of the plane at address `grid` so that its middle starts at a word."""
    (width, height), at = sides, -reach % 64
    for run in range(3):
        x, y, mask = runs[row, run, 0], runs[row, run, 1], runs[row, run, 4]
        dx, dy = runs[row, run, 2], runs[row, run, 3]
        end, eastward = at + (width if run == 1 else reach), dx == 1 and dy == 0
        if run == 1 and eastward and mask and not x:
            copy_bytes(grid + y * row_bytes, line + at // 8, (width + 63) // 64 * 8)
            at = end
        while at < end:
            most = min(end - at, width - x) if eastward else 1
            many = put_bits(grid + y * row_bytes, x, line, at, most, mask)
            at, x, y = at + many, x + many * dx, y + dy
            x, y = x - width if x >= width else x, y - height if y >= height else y
