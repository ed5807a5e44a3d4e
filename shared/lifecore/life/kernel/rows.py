"""Moving a strip's rows between a grid and the kernel's buffer, and filling their ghost cells.

Here each plane of a row counts as a row of its own, in the grid and in the buffer.
`row` is an offset into `memory`, and `line` is room for one unfolded row. Indexes are made
unsigned, which spares Numba's check for negative ones.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Words
from lifecore.life.compiled import compiled, get_or_insert_function, inlined, intrinsic, ir, types
from lifecore.life.kernel.folding import FOLDS, fold, unfold
from lifecore.life.kernel.strips import CACHE_LINE, Strip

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
    first, last, width, words = strip.first, strip.last, strip.width, grid.shape[1]
    start = max(first, 0)
    copy_words(grid, y, start, line, start - first, min(last, words) - start)
    # Margins that come round a torus must meet the row exactly where its last word stops.
    if first < 0:
        put_cells(grid, y, width + 64 * first, line, 0, -64 * first)
    if strip.goes_round and 64 * last > width:
        put_cells(grid, y, 0, line, width - 64 * first, 64 * last - width)


@inlined
def copy_words(grid: Words, y: int, first: int, line: Words, at: int, count: int) -> None:
    for word in range(np.uint64(count)):
        line[np.uint64(at) + word] = grid[np.uint64(y), np.uint64(first) + word]


@inlined
def put_cells(grid: Words, y: int, x: int, line: Words, at: int, count: int) -> None:
    """Copy cells from (x, y) eastward, to cell `at` of the line on. Its last word ends in zeros."""
    end = at + count
    while at < end:
        many = min(end - at, 64 - max(x & 63, at & 63))
        cells = grid[np.uint64(y), np.uint64(x >> 6)] >> np.uint64(x & 63)
        cells = (cells & ~np.uint64(0) >> np.uint64(64 - many)) << np.uint64(at & 63)
        earlier = line[np.uint64(at >> 6)] & ~(~np.uint64(0) << np.uint64(at & 63))
        line[np.uint64(at >> 6)] = earlier | cells
        at, x = at + many, x + many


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
            left, margin = np.uint64(strip.left), np.uint64(strip.left - strip.first)
            for word in range(np.uint64(strip.right - strip.left)):
                grid[np.uint64(y), left + word] = line[margin + word]
        if strip.right == words and strip.width & 63:
            grid[y, words - 1] &= ~np.uint64(0) >> np.uint64(-strip.width & 63)
        y, row = (y + 1 if y + 1 < height else 0), row + strip.pitch


@inlined
def prefetch_rows(strip: Strip, grid: Words, top: int, rows: int) -> None:
    """Have the strip's part of those rows brought into cache. They need not be in the grid.

    The CPU does not see this coming, as the rows of a strip lie far apart.
    """
    for y in range(top, top + rows):
        start = np.int64(grid.ctypes.data) + 8 * (y * grid.shape[1] + strip.first)
        for offset in range(0, strip.length + CACHE_LINE, CACHE_LINE):
            _prefetch(start + offset)


@intrinsic
def _prefetch(_: Any, address: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        pointer, flag = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        for_reading, second_level, data = flag(0), flag(2), flag(1)
        prefetch = get_or_insert_function(b.module, kind, "llvm.prefetch.p0")
        b.call(prefetch, [b.inttoptr(arguments[0], pointer), for_reading, second_level, data])

    return types.void(types.int64), emit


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
