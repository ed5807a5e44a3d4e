"""Copying between tiles and bitmaps, which may start at any cell.

The bitmaps are of one size and one bit plane, indexed by number, row and word. `corners` has the
x and y of each, counting from the corner of the tile in column and row 0.
"""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Words
from lifecore.life.compiled import compiled, inlined
from lifecore.life.engines.tiled.store import MARGIN, OWN_BITS, ROW, SIDE, Tiles, add, find

Corners = NDArray[np.int64]


@compiled
def copy_in(tiles: Tiles, plane: int, bitmaps: Words, corners: Corners) -> bool:
    """Add the bitmaps' cells to buffer 0. If the slots run out, return False; it can be redone."""
    height, words = bitmaps.shape[1:]
    for number in range(len(bitmaps)):
        left, top = corners[number, 0], corners[number, 1]
        for row in range(top // SIDE, (top + height - 1) // SIDE + 1):
            for column in range(left // SIDE, (left + 64 * words - 1) // SIDE + 1):
                key, above = row * ROW + column, row * SIDE - top
                slot, (word, shift) = find(tiles, key), _start(column, left)
                for y in range(max(-above, 0), min(height - above, SIDE)):
                    line = np.uint64(above + y)
                    cells = np.uint64(0)
                    if word >= 0:
                        cells = bitmaps[number, line, np.uint64(word)] >> shift
                    if word + 1 < words and shift:
                        cells |= bitmaps[number, line, np.uint64(word + 1)] << _rest(shift)
                    cells &= np.uint64(OWN_BITS)
                    if cells:
                        slot = slot or add(tiles, key)
                        if not slot:
                            return False
                        tiles.cells[np.uint64(slot), 0, plane, np.uint64(y)] |= cells
    return True


@compiled
def copy_out(tiles: Tiles, buffer: int, plane: int, bitmaps: Words, corners: Corners) -> None:
    """Add that buffer's cells to the bitmaps."""
    height, words = bitmaps.shape[1:]
    for number in range(len(bitmaps)):
        left, top = corners[number, 0], corners[number, 1]
        for row in range(top // SIDE, (top + height - 1) // SIDE + 1):
            for column in range(left // SIDE, (left + 64 * words - 1) // SIDE + 1):
                slot, above = find(tiles, row * ROW + column), row * SIDE - top
                word, shift = _start(column, left)
                for y in range(max(-above, 0), min(height - above, SIDE) if slot else 0):
                    line = np.uint64(above + y)
                    cells = tiles.cells[np.uint64(slot), buffer, plane, np.uint64(y)]
                    if word >= 0:
                        bitmaps[number, line, np.uint64(word)] |= cells << shift
                    if word + 1 < words and shift:
                        bitmaps[number, line, np.uint64(word + 1)] |= cells >> _rest(shift)


@inlined
def _start(column: int, left: int) -> tuple[int, np.uint64]:
    """Return the word of a bitmap's row, and the bit, at which a tile's word starts."""
    x = column * SIDE - MARGIN - left
    return x >> 6, np.uint64(x & 63)


@inlined
def _rest(shift: np.uint64) -> np.uint64:
    return np.uint64(64) - shift
