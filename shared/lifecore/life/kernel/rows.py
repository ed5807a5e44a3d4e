"""Moving a strip's rows between a grid and the kernel's buffer, and filling their ghost cells.

Here each plane of a row counts as a row of its own, in the grid and in the buffer.
`row` is an offset into `memory`, and `line` is room for one unfolded row. Indexes are made
unsigned, which spares Numba's check for negative ones.
"""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Words
from lifecore.life.compiled import compiled
from lifecore.life.kernel.folding import FOLDS, fold, unfold
from lifecore.life.kernel.strips import Strip

Bytes = NDArray[np.uint8]


@compiled
def load_rows(
    strip: Strip, grid: Words, top: int, rows: int, line: Words, memory: Bytes, row: int
) -> None:
    """Fold the grid's rows from `top` on. Rows outside the grid come round from its other side."""
    (height, words), blocks = grid.shape, strip.length // 64
    direct = strip.first >= 0 and strip.first + FOLDS * blocks <= strip.width // 64
    y = top % height
    for _ in range(rows):
        plain = np.int64(grid.ctypes.data) + 8 * (y * words + strip.first)
        if not direct:
            _copy_with_margins(strip, grid, y, line)
            plain = np.int64(line.ctypes.data)
        fold(plain, memory.ctypes.data + row, blocks, blocks)
        y, row = (y + 1 if y + 1 < height else 0), row + strip.pitch


@compiled
def _copy_with_margins(strip: Strip, grid: Words, y: int, line: Words) -> None:
    words = grid.shape[1]
    for word in range(max(strip.first, 0), min(strip.last, words)):
        line[np.uint64(word - strip.first)] = grid[np.uint64(y), np.uint64(word)]
    # Margins that come round a torus must meet the row exactly where its last word stops.
    used, unused = np.uint64(strip.width & 63), np.uint64(-strip.width & 63)
    if strip.first < 0:
        line[0] = grid[y, words - 1] << unused
        if used:
            line[0] |= grid[y, words - 2] >> used
    if strip.goes_round and strip.last >= words:
        if used:
            line[words - 1 - strip.first] |= grid[y, 0] << used
        if strip.last > words:
            line[words - strip.first] = grid[y, 0] >> unused


@compiled
def store_rows(
    strip: Strip, grid: Words, top: int, rows: int, line: Words, memory: Bytes, row: int
) -> None:
    """Unfold into the grid's rows from `top` on, leaving out the margins. Rows come round too."""
    (height, words), blocks = grid.shape, strip.length // 64
    y = top % height
    for _ in range(rows):
        if strip.right - strip.left == FOLDS * blocks:
            unfold(
                grid.ctypes.data + 8 * (y * words + strip.left), memory.ctypes.data + row, blocks
            )
        else:
            unfold(line.ctypes.data, memory.ctypes.data + row, blocks)
            for word in range(strip.left, strip.right):
                grid[np.uint64(y), np.uint64(word)] = line[np.uint64(word - strip.first)]
        if strip.right == words and strip.width & 63:
            grid[y, words - 1] &= ~np.uint64(0) >> np.uint64(-strip.width & 63)
        y, row = (y + 1 if y + 1 < height else 0), row + strip.pitch


@compiled
def fill_ghost_cells(strip: Strip, memory: Bytes, row: int, rows: int) -> None:
    """Set what lies past both ends of each fold, and the cell just past the grid's edge.

    One fold ends where the next begins. The row's own ends meet if joined, and else are dead.
    """
    length, joined = strip.length, strip.joined
    if strip.edge >= FOLDS * length:
        for _ in range(rows):
            head, tail = memory[np.uint64(row)], memory[np.uint64(row + length - 1)]
            memory[np.uint64(row - 1)] = tail << 1 | tail >> 7 if joined else tail << 1
            memory[np.uint64(row + length)] = head >> 1 | head << 7 if joined else head >> 1
            row += strip.pitch
        return
    past_bit, past = divmod(strip.edge, length)
    final_bit, final = divmod(strip.edge - 1, length)
    for _ in range(rows):
        first_cell = memory[np.uint64(row)] & 1 if joined else 0
        final_cell = memory[np.uint64(row + final)] >> final_bit & 1 if joined else 0
        others = memory[np.uint64(row + past)] & ~(1 << past_bit)
        memory[np.uint64(row + past)] = others | first_cell << past_bit
        memory[np.uint64(row - 1)] = memory[np.uint64(row + length - 1)] << 1 | final_cell
        memory[np.uint64(row + length)] = memory[np.uint64(row)] >> 1
        row += strip.pitch
