"""The tiles of one plane. Each has a slot, which indexes all the arrays; slot 0 stays empty."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Words
from lifecore.life.compiled import compiled, inlined

Slots = NDArray[np.int32]

MARGIN = 8
"""The cells that a tile borrows from each neighbour, and so the most generations in a visit."""
SIDE = 64 - 2 * MARGIN
OWN_BITS = (1 << SIDE) - 1 << MARGIN
"""A tile is a word for each row, with its cells in these bits and room for a margin each side."""

ROW = 1 << 32
"""A tile's key is its row times this, plus its column. Neither is ever negative, or 0."""
AROUND, CENTRE = 9, 4
"""The tiles around one are numbered from north-west to south-east, with itself in the centre."""

_GOLDEN = 0x1E3779B97F4A7C15
_RESERVE_GROWTH = 8
_INDEX_BYTES = 80  # For each slot, apart from its cells.


class Tiles(NamedTuple):
    cells: Words
    """By slot, buffer, bit plane and row. A visit reads one buffer and writes the other."""
    keys: NDArray[np.int64]
    """0 for a free slot."""
    links: Slots
    """The slots of the tiles around each, or 0 where there is none."""
    table: Slots
    """The slots by a hash of their keys, with open addressing."""
    free: Slots
    """Their number, and then a stack of the free slots."""


def slot_bytes(planes: int) -> int:
    return 2 * planes * SIDE * 8 + _INDEX_BYTES


def no_tiles(planes: int) -> Tiles:
    return indexed(np.zeros((1, 2, planes, SIDE), np.uint64), np.zeros(1, np.int64))


def reserve(cells: Words, needed: int, most: int) -> Words:
    """Return a copy of the cells with room for more slots, which take no memory until written.

    The sizes are such that the last copy, to `most` slots, is of a small part of that many.
    """
    while most // _RESERVE_GROWTH >= needed:
        most //= _RESERVE_GROWTH
    words = np.zeros(most * cells[0].size + 8, np.uint64)
    start = -words.ctypes.data % 64 // 8  # A vector that straddles two cache lines is slow.
    room = words[start:][: most * cells[0].size].reshape(most, *cells.shape[1:])
    room[: len(cells)] = cells
    return room


def indexed(cells: Words, keys: NDArray[np.int64]) -> Tiles:
    """Return the tiles with those keys, by slot. Every other slot must be empty, and is free."""
    capacity = len(cells)
    keys = np.concatenate((keys, np.zeros(capacity - len(keys), np.int64)))
    links = np.zeros((capacity, AROUND), np.int32)
    table = np.zeros(1 << (2 * capacity).bit_length(), np.int32)
    tiles = Tiles(cells, keys, links, table, np.zeros(capacity + 1, np.int32))
    _index(tiles)
    return tiles


@compiled
def _index(tiles: Tiles) -> None:
    for slot in range(len(tiles.keys) - 1, 0, -1):
        if tiles.keys[slot]:
            _link(tiles, slot)
        else:
            tiles.free[0] += 1
            tiles.free[tiles.free[0]] = slot


@compiled
def add(tiles: Tiles, key: int) -> int:
    """Add an empty tile that is not there yet. Return its slot, or 0 if none is free."""
    if not tiles.free[0]:
        return 0
    slot = int(tiles.free[tiles.free[0]])
    tiles.free[0] -= 1
    tiles.keys[slot] = key
    _link(tiles, slot)
    return slot


@inlined
def find(tiles: Tiles, key: int) -> int:
    """Return the slot of the tile with that key, or 0."""
    return int(tiles.table[_place_in_table(tiles, key)])


@inlined
def key_beside(key: int, direction: int) -> int:
    return key + (direction // 3 - 1) * ROW + direction % 3 - 1


@inlined
def _link(tiles: Tiles, slot: int) -> None:
    key = tiles.keys[slot]
    tiles.table[_place_in_table(tiles, key)] = slot
    for direction in range(AROUND):
        other = find(tiles, key_beside(key, direction))
        if other:
            tiles.links[slot, direction] = other
            tiles.links[other, AROUND - 1 - direction] = slot


@inlined
def _place_in_table(tiles: Tiles, key: int) -> int:
    mask = len(tiles.table) - 1
    place = key * _GOLDEN >> 36 & mask
    while tiles.table[place] and tiles.keys[tiles.table[place]] != key:
        place = place + 1 & mask
    return place
