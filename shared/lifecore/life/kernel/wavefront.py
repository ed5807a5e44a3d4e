"""Many generations of one tile of a grid, for one reading and one writing of memory.

A band of rows is folded into a small buffer and advanced through every generation while it is
in cache. Each generation stays one row behind the last, so no cell is computed twice. It is
written over the last, a row higher and a cache line to the left: that spares what the sweep has
yet to read, and the last two rows, which the next band needs.

Around the tile goes a margin as wide as the generations are many, which shrinks by a cell each
generation: so tiles need nothing from each other, and may be stepped in any order.

A tile as tall as its torus is a ring, and needs no margin above or below. Each generation starts
a row further round, and its first two rows are kept to be laid again after its last.
"""

from typing import NamedTuple

import numpy as np

from lifecore.life.cells.bitmap import Words
from lifecore.life.compiled import compiled
from lifecore.life.kernel.addresses import address_of, clear_bytes, copy_bytes, prefetch
from lifecore.life.kernel.counting import add_counts, own_cells
from lifecore.life.kernel.families.moore import UNROLL
from lifecore.life.kernel.rows import Bytes, fill_ghost_cells, load_rows, store_rows
from lifecore.life.kernel.strips import CACHE_LINE, MARGIN_WORDS, Strip, strips_of
from lifecore.life.kernel.sweep import call_sweep, relative_cost
from lifecore.life.kernel.tiles import Tile, bands
from lifecore.life.rules.rule import Rule

DEPTH = 64  # Generations that any pass can take.
_DEEPEST = 256  # By then, folding and unfolding cost next to nothing.
_CARRIED_BYTES = 400_000  # Two rows of each generation stay in the second-level cache.
_BAND_BYTES = 21_000  # A band stays in the first-level cache.
_LEAST_BAND = 12  # Rows. Each band sums the two above it again.
_TRAVEL_BYTES = 1 << 18  # How far the wavefront goes before it is moved back to the top.
_TILE_ROWS = 8192  # Work can be stopped only between tiles.
_DEAR_RULE = 4  # A rule that costs more than this has shorter tiles.


class _Layout(NamedTuple):
    """The buffer holds the seams, the carried rows, and then room for the front to travel."""

    band: int  # rows
    seams: int  # bytes for the first two rows of each generation, in a ring only
    carried: int  # bytes for the last two rows of each generation


class Wavefront:
    """Cuts a leap into tiles and steps them, under a rule of range 1."""

    def __init__(self, rule: Rule, wrap_x: bool, wrap_y: bool) -> None:
        self._planes, self._wrap_x, self._wrap_y = rule.planes, wrap_x, wrap_y
        dearness = max(relative_cost(rule) / rule.planes / _DEAR_RULE, 1)
        self._tile_rows = int(_TILE_ROWS / dearness)

    def depth(self, width: int, height: int, parts: int) -> int:
        """Return the most generations in a pass: DEPTH, or more if that pays."""
        strips = strips_of(width, self._wrap_x, self._planes)
        if not strips:
            return DEPTH
        depth = min(_DEEPEST, _CARRIED_BYTES // (2 * self._planes * strips[0].pitch))
        if len(strips) > 1:
            depth = min(depth, 64 * MARGIN_WORDS)
        if parts > 1 or height > self._tile_rows:
            # A tile's margins are stepped in vain.
            depth = min(depth, min(height // parts, self._tile_rows) // 8)
        return max(depth, DEPTH)

    def tiles(self, width: int, rows: range, parts: int) -> list[tuple[Strip, int, int]]:
        cut = bands(rows, self._tile_rows, parts)
        strips = strips_of(width, self._wrap_x, self._planes)
        return [(strip, *band) for strip in strips for band in cut]

    def advance(
        self, tile: Tile, strip: Strip, source: Words, target: Words, counts: Words
    ) -> None:
        """Write one tile of `target`, and add its share to a trace's `counts`."""
        stride, rows, wrap_y = strip.planes * strip.pitch, tile.bottom - tile.top, self._wrap_y
        band = max(_BAND_BYTES // stride, _LEAST_BAND) // UNROLL * UNROLL
        travel = min(max(_TRAVEL_BYTES // stride, 2 * DEPTH, band), rows + 2 * tile.generations)
        # Counting takes rows by their place in the grid, so it cannot follow them round a ring.
        ring = wrap_y and rows == len(source) // strip.planes > 1 and not len(counts)
        pairs = (tile.generations + 1) * (2 * stride + CACHE_LINE)
        layout = _Layout(band, seams=pairs if ring else 0, carried=pairs)
        memory = np.empty(CACHE_LINE + layout.seams + pairs + (travel + 2) * stride, np.uint8)
        line = np.empty(strip.length // 8, np.uint64)
        own = own_cells(strip) if len(counts) else line
        _run_wavefront(tile, strip, source, target, wrap_y, memory, layout, line, own, counts)


@compiled
def _run_wavefront(
    tile: Tile,
    strip: Strip,
    source: Words,
    target: Words,
    wrap_y: bool,
    memory: Bytes,
    layout: _Layout,
    line: Words,
    own: Words,
    counts: Words,
) -> None:
    top, bottom, generations = tile.top, tile.bottom, tile.generations
    band, seams, carried = layout
    planes, length, pitch = strip.planes, strip.length, strip.pitch
    height, stride = len(source) // planes, planes * pitch
    slide = stride + CACHE_LINE  # From a row back to the same row, a generation earlier.
    ring = seams > 0
    row = stride - pitch + length + 2  # The bytes of a row, with its ghost cells.
    pair = stride + row
    margin, turn = (0, generations) if ring else (generations, 0)
    start, stop = top - margin, bottom + margin
    if not wrap_y:
        start, stop = max(start, 0), min(stop, height)
    address, words = address_of(memory), source.shape[1]
    base = address + -address % CACHE_LINE + seams
    head = base + carried  # Where the row at the front is loaded.

    for front in range(start, bottom + turn + generations, band):
        if head + (min(band, stop - front) + 2) * stride > address + len(memory):
            copy_bytes(head - carried, base, carried)
            head = base + carried
        for age in range(generations + 1):
            first = max(top - margin + age, start)
            last = height + age if ring else min(bottom + margin - age, stop)
            upper, lower = max(front - age, first), min(front - age + band, last)
            if upper >= lower:
                continue
            rows, here = lower - upper, head + (upper - front) * stride - age * slide
            if age < band and strip.right - strip.left < words:
                # The CPU does not see the next rows coming, as those of a strip lie far apart.
                for y in range((front + age) * planes, (front + age + 1) * planes):
                    at = 8 * (y * words + strip.first)
                    prefetch(address_of(source) + at + 8 * band * planes * words, length)
                    prefetch(address_of(target) + at - 8 * generations * planes * words, length)
            if age:
                sweep = tile.sweeps[(age - 1) % 2]
                call_sweep(sweep, here + slide, here, rows, length, pitch)
            else:
                load_rows(strip, source, upper * planes, rows * planes, line, here)
            fill_ghost_cells(strip, memory, here - address, rows * planes)
            if ring and upper == first:
                copy_bytes(here - 1, address + age * pair, pair)
            if ring and lower == last:
                copy_bytes(address + age * pair, here + rows * stride - 1, pair)
            if upper == 0 and not wrap_y:
                clear_bytes(here - stride - 1, row)
            if lower == height and not wrap_y:
                clear_bytes(here + rows * stride - 1, row)
            if len(counts):
                add_counts(counts, age, tile, strip, own, here, upper, rows)
            if age == generations:
                store_rows(strip, target, upper * planes, rows * planes, line, here)
        head += band * stride
