"""Where a HashLife node's cells lie, and their digest, fast enough to ask after every step."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.digest import PLANE_BASE, PRIME, weight
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.tree import root_box
from lifecore.life.compiled import compiled, inlined
from lifecore.life.engines.hashlife.instructions import Pointer, count_ones, high_product, pointer
from lifecore.life.engines.hashlife.leaves import SLOT, LeafShape
from lifecore.life.engines.hashlife.node_table import (
    NOTE,
    RECORD,
    NodeTable,
)
from lifecore.life.stopping import CheckStop

HIGHEST_LEVEL = 62

# A record's bounds are left, top, right and bottom, from the node's top left cell.
_NODE, _LEVEL, _DIGEST, _SQUARES, _BOUNDS = range(5)
_SQUARE_LEVEL, _MOST_SQUARES = 7, 1 << 61
_RECORDS_BETWEEN_CHECKS = 1 << 16
_FAR = 1 << HIGHEST_LEVEL
_INVERSE = (pow(PRIME, -1, 1 << 64) + (1 << 63)) % (1 << 64) - (1 << 63)


class Statistics(NamedTuple):
    bounds: Box
    digest: int
    squares: int  # How many aligned squares of 128x128 hold a live cell.


def statistics_of(
    table: NodeTable, node: int, level: int, check_stop: CheckStop
) -> Statistics | None:
    """Return a non-empty root's statistics, or None if the table has too few records."""
    count = _list_new_branches(table, node, level)
    if count < 0 and table.used[1]:
        table.used[1] = 0
        count = _list_new_branches(table, node, level)
    if count < 0:
        return None
    index = int(table.used[1])
    for stop in range(count, index, -_RECORDS_BETWEEN_CHECKS):
        check_stop()
        _fill_records(table, max(stop - _RECORDS_BETWEEN_CHECKS, index), stop, _weights(table.leaf))
    table.used[1] = count
    record, whole = table.records[index].tolist(), root_box(level)
    left, top, right, bottom = record[_BOUNDS:]
    bounds = Box(whole.left + left, whole.top + top, right - left, bottom - top)
    digest = record[_DIGEST] * weight(whole.left, whole.top) % PRIME
    return Statistics(bounds, digest, record[_SQUARES])


@cache
def _weights(leaf: LeafShape) -> NDArray[np.int64]:
    """Return the weights of each level's corners, then of a leaf's rows, in Montgomery's form."""
    corners, east, south = [], weight(1, 0), weight(0, 1)
    for _ in range(HIGHEST_LEVEL):
        corners += [1, east, south, east * south]
        east, south = east * east % PRIME, south * south % PRIME
    rows = [weight(0, y) for y in range(1 << leaf.level)]
    rows = [row * pow(PLANE_BASE, digit, PRIME) for digit in range(leaf.planes) for row in rows]
    return np.array([(factor << 64) % PRIME for factor in corners + rows], np.int64)


@compiled
def _list_new_branches(table: NodeTable, root: int, level: int) -> int:
    """Start a record for the root and for each branch under it that has none, parents first.

    Return the index past the last, or -1 if they do not fit.
    """
    words, records, room = (
        pointer(table.words, 0),
        pointer(table.records, 0),
        len(table.records) - 1,
    )
    first = table.used[1]
    if first == room:
        return -1
    records[RECORD * first + _NODE], records[RECORD * first + _LEVEL] = root, level
    done, count = first, first + 1
    while done < count and records[RECORD * done + _LEVEL] > table.leaf.level + 1:
        if count + 4 > room:
            return -1
        parent = pointer(records, RECORD * done)
        for quadrant in range(4):
            child = words[SLOT * parent[_NODE] + quadrant]
            # A note may be older than the records: it counts only if its record agrees.
            note = words[SLOT * child + NOTE]
            if child and not (note < count and records[RECORD * note + _NODE] == child):
                words[SLOT * child + NOTE] = count
                records[RECORD * count + _NODE] = child
                records[RECORD * count + _LEVEL] = parent[_LEVEL] - 1
                count += 1
        done += 1
    return int(count)


@compiled
def _fill_records(table: NodeTable, start: int, stop: int, weights: NDArray[np.int64]) -> None:
    """Complete those records, the last first, from their children's."""
    words, records, factors = (
        pointer(table.words, 0),
        pointer(table.records, 0),
        pointer(weights, 0),
    )
    spare = pointer(records, RECORD * (len(table.records) - 1))
    row_factors = pointer(factors, 4 * HIGHEST_LEVEL)
    for index in range(stop - 1, start - 1, -1):
        record = pointer(records, RECORD * index)
        below = record[_LEVEL] - 1
        _clear(record)
        for quadrant in range(4):
            child = words[SLOT * record[_NODE] + quadrant]
            if not child:
                continue
            if below == table.leaf.level:
                part = _leaf_record(table.leaf, pointer(words, SLOT * child), row_factors, spare)
            else:
                part = pointer(records, RECORD * words[SLOT * child + NOTE])
            _include(record, part, (quadrant & 1) << below, quadrant >> 1 << below)
            _add_product(record, part[_DIGEST], factors[4 * below + quadrant])
        if record[_LEVEL] <= _SQUARE_LEVEL:
            record[_SQUARES] = 1


@inlined
def _leaf_record(leaf: LeafShape, words: Pointer, factors: Pointer, record: Pointer) -> Pointer:
    _clear(record)
    side, columns, lines = 1 << leaf.level, 0, 0
    for y in range(leaf.planes * side):
        row = words[y * side >> 5] >> (y * side & 31) & (1 << side) - 1
        if row:
            columns, lines = columns | row, lines | 1 << (y & side - 1)
            _add_product(record, row, factors[y])
    for axis in range(2):
        live = lines if axis else columns
        record[_BOUNDS + axis] = end = count_ones(~live & live - 1)
        while live >> end:
            end += 1
        record[_BOUNDS + 2 + axis] = end
    return record


@inlined
def _clear(record: Pointer) -> None:
    record[_DIGEST] = record[_SQUARES] = 0
    for side in range(4):
        record[_BOUNDS + side] = 0 if side & 2 else _FAR


@inlined
def _include(record: Pointer, part: Pointer, x: int, y: int) -> None:
    record[_SQUARES] = min(record[_SQUARES] + part[_SQUARES], _MOST_SQUARES)
    record[_BOUNDS] = min(record[_BOUNDS], part[_BOUNDS] + x)
    record[_BOUNDS + 1] = min(record[_BOUNDS + 1], part[_BOUNDS + 1] + y)
    record[_BOUNDS + 2] = max(record[_BOUNDS + 2], part[_BOUNDS + 2] + x)
    record[_BOUNDS + 3] = max(record[_BOUNDS + 3], part[_BOUNDS + 3] + y)


@inlined
def _add_product(record: Pointer, value: int, factor: int) -> None:
    product = high_product(value, factor) - high_product(value * factor * _INVERSE, PRIME)
    total = record[_DIGEST] + (product if product < 0 else product - PRIME)
    record[_DIGEST] = total + PRIME if total < 0 else total
