"""Cutting a universe's cells into shapes, and looking each up among those that are known.

Compiled code tells no objects apart. It leaves an unknown shape for `analysis.objects` to
classify, and the soup is then run again. So results never depend on what was known.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.analysis.soups.passes import COLUMN, SIDE, bit_length, lowest_bit, signed
from lifecore.life.analysis.soups.universe import Numbers, Universe, Unsigned
from lifecore.life.compiled import compiled, inlined

SLOTS = 1 << 16
UNKNOWN, NO_OBJECT = -1, -2
"""What a lookup returns in place of a slot. A shape that is too large to hold is no object."""

HEIGHT = 128
MOST_FOUND = 4096
_MIDDLE = HEIGHT // 2
_LEFT = 20  # A wide row has this many cells of the tile to the left, its own, and 18 more.
_EDGES = 3 | 3 << 60
_MOST_CLUSTERS = 64
_ODD = 0x2545F4914F6CDD1D


class Shapes(NamedTuple):
    keys: Numbers
    """An open-addressed table of the known shapes' hashes."""
    velocities: NDArray[np.float64]
    """For each slot, its cells a generation along x and y; NaN for a shape that is no object."""
    live: Numbers
    envelope: Numbers
    """The shape that was last looked up, as rows."""
    missed: Numbers
    """If that was unknown: its slot, hash, first and last row, and longest possible period."""
    found: Numbers
    """The objects of one soup, each as a slot and the left, top, right and bottom of its box."""
    seeds: Numbers

    @staticmethod
    def empty() -> "Shapes":
        sizes = (HEIGHT, HEIGHT, 5, (MOST_FOUND, 5), (_MOST_CLUSTERS, 2))
        keys, velocities = np.zeros(SLOTS, np.int64), np.zeros((SLOTS, 2))
        return Shapes(keys, velocities, *(np.zeros(size, np.int64) for size in sizes))


@inlined
def look_up(shapes: Shapes, low: int, high: int, left: int, period: int) -> int:
    """Return the slot of the shape in those rows of `live` and `envelope`, or why it has none."""
    key = period
    for y in range(low, high + 1):
        key = (key ^ shapes.live[y] >> left) * _ODD
        key = (key ^ key >> 29 ^ shapes.envelope[y] >> left) * _ODD
        key ^= key >> 32
    key |= 1
    slot = key >> 1 & SLOTS - 1
    while shapes.keys[slot] != key:
        if not shapes.keys[slot]:
            missed = shapes.missed
            missed[0], missed[1], missed[2], missed[3], missed[4] = slot, key, low, high, period
            return UNKNOWN
        slot = slot + 1 & SLOTS - 1
    return NO_OBJECT if np.isnan(shapes.velocities[slot, 0]) else slot


@compiled
def find_objects(universe: Universe, shapes: Shapes, used: int, first: int, period: int) -> int:
    """List the objects in `found`, from index `first`. Return the list's length, or why not.

    Most islands of touching cells are objects alone. One that is not is taken together with all
    that is within reach of it.
    """
    clusters = 0
    while clusters < _MOST_CLUSTERS:
        for index in range(used):
            tile = signed(universe.used[index])
            for row in range(SIDE * tile, SIDE * (tile + (universe.populations[tile] != 0))):
                universe.uncounted[np.uint64(row)] = universe.rows[np.uint64(row)]
        count, index, slot, row = first, -clusters, 0, -1
        while index < used:
            # The seeds of clusters come first, and then every uncounted cell.
            if index < 0:
                row, bit = shapes.seeds[-index - 1, 0], shapes.seeds[-index - 1, 1]
                reach, index = 2, index + 1
                if not universe.uncounted[row] >> bit & 1:
                    continue
            else:
                tile, reach = signed(universe.used[index]), 1
                row, stop = SIDE * tile, SIDE * (tile + (universe.populations[tile] != 0))
                while row < stop and not universe.uncounted[np.uint64(row)]:
                    row += 1
                if row == stop:
                    index += 1
                    continue
                bit = lowest_bit(signed(universe.uncounted[row]))
            if count == MOST_FOUND:
                return NO_OBJECT
            slot = _take(universe, shapes, row, bit, reach, period, count)
            if slot < 0:
                break
            count += 1
        if slot >= 0:
            return count
        if slot != NO_OBJECT or reach == 2:
            return slot
        shapes.seeds[clusters, 0], shapes.seeds[clusters, 1] = row, bit
        clusters += 1
    return NO_OBJECT


@inlined
def _wide(rows: Unsigned, row: int) -> int:
    west, east = signed(rows[np.uint64(row - COLUMN)]), signed(rows[np.uint64(row + COLUMN)])
    own = signed(rows[np.uint64(row)])
    return int(west >> SIDE - _LEFT | own << _LEFT | (east & (1 << 18) - 1) << _LEFT + SIDE)


@inlined
def _take(
    universe: Universe, shapes: Shapes, row: int, bit: int, reach: int, period: int, index: int
) -> int:
    """Flood the envelope from a cell, mark that shape as counted, and note it in `found`."""
    region, base = shapes.envelope, row - _MIDDLE
    for y in range(_MIDDLE - 4, _MIDDLE + 5):
        region[y] = 0
    region[_MIDDLE] = columns = 1 << bit + _LEFT
    low = high = _MIDDLE
    grows = True
    while grows:
        grows, y = False, low - reach
        while y <= high + reach:
            at = np.uint64(y - 2)
            near = region[at + np.uint64(1)] | region[at + np.uint64(2)] | region[at + np.uint64(3)]
            if reach == 2:
                near |= region[at] | region[at + np.uint64(4)]
                near |= near << 1 | near >> 1
            cells = _wide(universe.envelope, base + y)
            near = (near | near << 1 | near >> 1) & cells
            near = (near | near << 1 | near >> 1) & cells
            if near != region[y]:
                if near & _EDGES or not 8 < y < HEIGHT - 8:
                    return NO_OBJECT
                region[y], columns, grows = near, columns | near, True
                if y > high:
                    high, region[y + 3], region[y + 4] = y, 0, 0
                if y < low:
                    low, region[y - 3], region[y - 4] = y, 0, 0
            y += 1
    for y in range(low, high + 1):
        shapes.live[y] = cells = _wide(universe.rows, base + y) & region[y]
        universe.uncounted[np.uint64(base + y - COLUMN)] &= ~(cells << SIDE - _LEFT)
        universe.uncounted[np.uint64(base + y)] &= ~(cells >> _LEFT) | -1 << SIDE
        universe.uncounted[np.uint64(base + y + COLUMN)] &= ~(cells >> _LEFT + SIDE)
    x, y = row // COLUMN * SIDE, base % COLUMN
    found, left = shapes.found, lowest_bit(columns)
    found[index, 1], found[index, 3] = x + left, x + bit_length(columns) - 1
    found[index, 2], found[index, 4] = y + low, y + high
    found[index, 0] = slot = look_up(shapes, low, high, left, period)
    return slot


@compiled
def may_collide(shapes: Shapes, first: int, stop: int) -> bool:
    """Return whether a ship among those objects will come within reach of another's box."""
    found, velocities = shapes.found, shapes.velocities
    for ship in range(first, stop):
        if velocities[found[ship, 0], 0] == 0 and velocities[found[ship, 0], 1] == 0:
            continue
        for other in range(first, stop):
            begin, end, closes = 0.0, np.inf, False
            for axis in range(2):
                closing = velocities[found[ship, 0], axis] - velocities[found[other, 0], axis]
                gap_from = found[other, 1 + axis] - found[ship, 3 + axis] - 2.5
                gap_to = found[other, 3 + axis] - found[ship, 1 + axis] + 2.5
                closes |= closing != 0
                inverse = 1 / closing if closing else 1e30
                begin = max(begin, min(gap_from * inverse, gap_to * inverse))
                end = min(end, max(gap_from * inverse, gap_to * inverse))
            if closes and begin <= end:
                return True
    return False
