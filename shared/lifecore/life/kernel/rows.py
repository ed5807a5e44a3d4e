"""Moving a strip's rows between a grid and the kernel's buffer, and filling their ghost cells.

Here each plane of a row counts as a row of its own, in the grid and in the buffer.
`folded` is an address in the buffer, and `line` is room for one unfolded row. Indexes are made
unsigned, which spares Numba's check for negative ones.
"""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Words
from lifecore.life.compiled import compiled
from lifecore.life.kernel.addresses import address_of, copy_bytes, put_bits
from lifecore.life.kernel.folding import FOLDS, fold, unfold
from lifecore.life.kernel.strips import Strip

Bytes = NDArray[np.uint8]


@compiled
def load_rows(strip: Strip, grid: Words, top: int, rows: int, line: Words, folded: int) -> None:
    """Fold the grid's rows from `top` on. Rows outside the grid come round from its other side."""
    (height, words), blocks = grid.shape, strip.length // 64
    first, last, width = strip.first, strip.last, strip.width
    direct = first >= 0 and first + FOLDS * blocks <= width // 64
    outside, y = max(-first, 0), top % height
    # Margins that come round a torus must meet the row exactly where its last word stops.
    beyond = 64 * last - width if strip.goes_round else 0
    seams = (width + 64 * first, 0, 64 * outside), (0, width - 64 * first, beyond)
    for _ in range(rows):
        plain = address_of(grid) + 8 * (y * words + first)
        if not direct:
            inside = min(last, words) - first - outside
            copy_bytes(plain + 8 * outside, address_of(line) + 8 * outside, 8 * inside)
            for x, at, count in seams:
                while count > 0:
                    many = put_bits(plain - 8 * first, x, address_of(line), at, count, -1)
                    x, at, count = x + many, at + many, count - many
            plain = address_of(line)
        fold(plain, folded, blocks)
        y, folded = (y + 1 if y + 1 < height else 0), folded + strip.pitch


@compiled
def store_rows(strip: Strip, grid: Words, top: int, rows: int, line: Words, folded: int) -> None:
    """Unfold into the grid's rows from `top` on, leaving out the margins. Rows come round too."""
    (height, words), blocks = grid.shape, strip.length // 64
    own, y = strip.right - strip.left, top % height
    for _ in range(rows):
        plain, direct = address_of(grid) + 8 * (y * words + strip.left), own == FOLDS * blocks
        unfold(plain if direct else address_of(line), folded, blocks)
        if not direct:
            copy_bytes(address_of(line) + 8 * (strip.left - strip.first), plain, 8 * own)
        if strip.right == words and strip.width & 63:
            grid[y, words - 1] &= ~np.uint64(0) >> np.uint64(-strip.width & 63)
        y, folded = (y + 1 if y + 1 < height else 0), folded + strip.pitch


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
