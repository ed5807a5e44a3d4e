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
from lifecore.life.kernel.counting import fingerprint, own_cells, population
from lifecore.life.kernel.rows import Bytes, fill_ghost_cells, load_rows, store_rows
from lifecore.life.kernel.strips import CACHE_LINE, Strip
from lifecore.life.kernel.sweep import UNROLL, call_sweep

DEPTH = 64  # Generations that any pass can take: as far as a side margin of one word lasts.
_BAND_BYTES = 21_000  # A band stays in the first-level cache.
_LEAST_BAND = 12  # Rows. Each band sums the two above it again.
_TRAVEL_BYTES = 1 << 18  # How far the wavefront goes before it is moved back to the top.


class Tiling(NamedTuple):
    """Step rows `top` to `bottom` with the sweep at that address."""

    sweep: int
    top: int
    bottom: int
    wrap_y: bool
    generations: int


class _Layout(NamedTuple):
    """The buffer holds the seams, the carried rows, and then room for the front to travel."""

    band: int  # rows
    seams: int  # bytes for the first two rows of each generation, in a ring only
    carried: int  # bytes for the last two rows of each generation


def advance_tile(
    tiling: Tiling,
    strip: Strip,
    source: Words,
    target: Words,
    counted: tuple[int, int, int],
    counts: Words,
) -> None:
    """Write one tile of `target`: the same cells of `source`, `tiling.generations` later.

    `counted` is the first row to add to `counts`, the row past the last, and the y of row 0.
    """
    band = max(_BAND_BYTES // strip.stride, _LEAST_BAND) // UNROLL * UNROLL
    travel = max(_TRAVEL_BYTES // strip.stride, 2 * DEPTH, band)
    travel = min(travel, tiling.bottom - tiling.top + 2 * tiling.generations)
    # Counting takes rows by their place in the grid, so it cannot follow them round a ring.
    ring = tiling.wrap_y and tiling.bottom - tiling.top == len(source) > 1 and not len(counts)
    pairs = (tiling.generations + 1) * (2 * strip.stride + CACHE_LINE)
    layout = _Layout(band, seams=pairs if ring else 0, carried=pairs)
    memory = np.empty(CACHE_LINE + layout.seams + pairs + (travel + 2) * strip.stride, np.uint8)
    line = np.empty(strip.length // 8, np.uint64)
    own = own_cells(strip) if len(counts) else line
    _run_wavefront(tiling, strip, source, target, memory, layout, line, counted, own, counts)


@compiled
def _run_wavefront(
    tiling: Tiling,
    strip: Strip,
    source: Words,
    target: Words,
    memory: Bytes,
    layout: _Layout,
    line: Words,
    counted: tuple[int, int, int],
    own: Words,
    counts: Words,
) -> None:
    sweep, top, bottom, wrap_y, generations = tiling
    band, seams, carried = layout
    height, length, stride = len(source), strip.length, strip.stride
    slide = stride + CACHE_LINE  # From a row back to the same row, a generation earlier.
    ring = seams > 0
    pair = stride + length + 2  # The bytes of two rows, with their ghost cells.
    margin, turn = (0, generations) if ring else (generations, 0)
    start, stop = top - margin, bottom + margin
    if not wrap_y:
        start, stop = max(start, 0), min(stop, height)
    address = int(np.int64(memory.ctypes.data))
    base = -address % CACHE_LINE + seams
    head = base + carried  # Where the row at the front is loaded.

    for front in range(start, bottom + turn + generations, band):
        if head + (min(band, stop - front) + 2) * stride > len(memory):
            _copy(memory, head - carried, base, carried)
            head = base + carried
        for age in range(generations + 1):
            first = max(top - margin + age, start)
            last = height + age if ring else min(bottom + margin - age, stop)
            upper, lower = max(front - age, first), min(front - age + band, last)
            if upper >= lower:
                continue
            rows, here = lower - upper, head + (upper - front) * stride - age * slide
            if age:
                call_sweep(sweep, address + here + slide, address + here, rows, length, stride)
            else:
                load_rows(strip, source, upper, rows, line, memory, here)
            fill_ghost_cells(strip, memory, here, rows)
            if ring and upper == first:
                _copy(memory, here - 1, age * pair, pair)
            if ring and lower == last:
                _copy(memory, age * pair, here + rows * stride - 1, pair)
            if upper == 0 and not wrap_y:
                _clear(memory, here - stride - 1, length + 2)
            if lower == height and not wrap_y:
                _clear(memory, here + rows * stride - 1, length + 2)
            if len(counts):
                y = max(upper, top, counted[0])
                span = (address + here + (y - upper) * stride, min(lower, bottom, counted[1]) - y)
                place = ((y + counted[2]) << 32) + 2 * strip.left
                counts[0, age] += population(*span, length, stride, own.ctypes.data, place)
                if len(counts) > 1:
                    counts[1, age] += fingerprint(*span, length, stride, own.ctypes.data, place)
            if age == generations:
                store_rows(strip, target, upper, rows, line, memory, here)
        head += band * stride


@compiled
def _copy(memory: Bytes, source: int, target: int, count: int) -> None:
    for index in range(np.uint64(count)):
        memory[np.uint64(target) + index] = memory[np.uint64(source) + index]


@compiled
def _clear(memory: Bytes, start: int, count: int) -> None:
    for index in range(np.uint64(count)):
        memory[np.uint64(start) + index] = 0
