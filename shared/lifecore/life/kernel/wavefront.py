"""Many generations of one tile of a grid, for one reading and one writing of memory.

A band of rows is folded into a small buffer and advanced through every generation while it is
in cache. Each generation stays one row behind the last, so two buffers suffice and no cell is
computed twice. Around the tile goes a margin as wide as the generations are many, which shrinks
by a cell each generation: so tiles need nothing from each other, and may be stepped in any order.
"""

from typing import NamedTuple

import numpy as np

from lifecore.life.bitmap import Words
from lifecore.life.compiled import compiled_lean
from lifecore.life.kernel.counting import fingerprint, own_cells, population
from lifecore.life.kernel.rows import Bytes, load_rows, seal_rows, store_rows
from lifecore.life.kernel.strips import Strip
from lifecore.life.kernel.sweep import UNROLL, call_sweep

DEPTH = 64  # The most generations in a pass: as far as a side margin of one word lasts.
_BAND_BYTES = 12_000  # A band and its next generation stay in the first-level cache.
_LEAST_BAND = 24  # Rows. Each band sums the two above it again.
_BUFFER_BYTES = 1 << 18  # Room for the wavefront to travel before it is moved back to the top.


class Plan(NamedTuple):
    """Step rows `top` to `bottom` with the sweep at that address."""

    sweep: int
    top: int
    bottom: int
    wrap_y: bool
    generations: int


def advance_tile(
    plan: Plan,
    strip: Strip,
    source: Words,
    target: Words,
    counted: tuple[int, int, int],
    tallies: Words,
) -> None:
    """Write one tile of `target`: the same cells of `source`, up to DEPTH generations later.

    `counted` is the first row to add to `tallies`, the row past the last, and the y of row 0.
    """
    band = min(max(_BAND_BYTES // strip.stride, _LEAST_BAND), DEPTH) // UNROLL * UNROLL
    room = max(_BUFFER_BYTES // strip.stride, 4 * DEPTH)
    capacity = min(room, plan.bottom - plan.top + 2 * plan.generations + 2)
    memory = np.empty(2 * (capacity + 2) * strip.stride, np.uint8)
    line = np.empty(strip.length // 8, np.uint64)
    own = own_cells(strip) if len(tallies) else line
    _travel(plan, strip, source, target, memory, capacity, band, line, counted, own, tallies)


@compiled_lean
def _travel(
    plan: Plan,
    strip: Strip,
    source: Words,
    target: Words,
    memory: Bytes,
    capacity: int,
    band: int,
    line: Words,
    counted: tuple[int, int, int],
    own: Words,
    tallies: Words,
) -> None:
    sweep, top, bottom, wrap_y, generations = plan
    height, length, stride = len(source), strip.length, strip.stride
    start, stop = top - generations, bottom + generations
    if not wrap_y:
        start, stop = max(start, 0), min(stop, height)
    address = int(np.int64(memory.ctypes.data))
    even = 64 + (-address & 63)  # Where the two buffers start, each on a cache line.
    odd = even + capacity * stride
    origin = start - 1  # The row at the top of both buffers.

    for front in range(start, bottom + generations, band):
        if min(front + band, stop) - origin >= capacity:
            oldest = front - generations - 1
            for buffer in (even, odd):
                _move_back(
                    memory, buffer - 1, (oldest - origin) * stride, (generations + 1) * stride
                )
            origin = oldest
        for age in range(generations + 1):
            upper = max(front - age, top - generations + age, start)
            lower = min(front - age + band, bottom + generations - age, stop)
            if upper >= lower:
                continue
            rows, offset = lower - upper, (upper - origin) * stride
            here, before = (
                (odd + offset, even + offset) if age & 1 else (even + offset, odd + offset)
            )
            if age:
                call_sweep(sweep, address + before, address + here, rows, length, stride)
            else:
                load_rows(strip, source, upper, rows, line, memory, here)
            seal_rows(strip, memory, here, rows)
            if upper == 0 and not wrap_y:
                _clear(memory, here - stride - 1, length + 2)
            if lower == height and not wrap_y:
                _clear(memory, here + rows * stride - 1, length + 2)
            if len(tallies):
                y = max(upper, top, counted[0])
                span = (address + here + (y - upper) * stride, min(lower, bottom, counted[1]) - y)
                place = ((y + counted[2]) << 32) + 2 * strip.left
                tallies[0, age] += population(*span, length, stride, own.ctypes.data, place)
                if len(tallies) > 1:
                    tallies[1, age] += fingerprint(*span, length, stride, own.ctypes.data, place)
            if age == generations:
                store_rows(strip, target, upper, rows, line, memory, here)


@compiled_lean
def _move_back(memory: Bytes, target: int, distance: int, count: int) -> None:
    for index in range(np.uint64(count)):
        memory[np.uint64(target) + index] = memory[np.uint64(target + distance) + index]


@compiled_lean
def _clear(memory: Bytes, start: int, count: int) -> None:
    for index in range(np.uint64(count)):
        memory[np.uint64(start) + index] = 0
