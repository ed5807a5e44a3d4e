"""Many generations of one tile of a grid, for one reading and one writing of memory.

A band of rows is folded into a small buffer and advanced through every generation while it is
in cache. Each generation stays one row behind the last, so two buffers suffice and no cell is
computed twice. Around the tile goes a margin as wide as the generations are many, which shrinks
by a cell each generation: so tiles need nothing from each other, and may be stepped in any order.
"""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.compiled import compiled
from lifecore.life.kernel.folding import FOLDS, fold, unfold
from lifecore.life.kernel.sweep import call_sweep

Words = NDArray[np.uint64]
Bytes = NDArray[np.uint8]

DEPTH = 64  # The most generations in a pass: as far as a side margin of one word lasts.
_BAND_BYTES = 12_000  # A band and its next generation stay in the first-level cache.
_BUFFER_ROWS = 256  # Room for the wavefront to travel before it is moved back to the top.
_GAP = 64  # Between rows, a cache line holds the byte after one row and the byte before the next.
_ALL = np.uint64(2**64 - 1)


@compiled
def advance_tile(
    sweep: int,
    source: Words,
    target: Words,
    shape: tuple[int, bool, bool],
    tile: tuple[int, int, int, int],
    generations: int,
    counted: tuple[int, int, int],
    tallies: Words,
) -> None:
    """Write a tile of `target`: the same tile of `source`, up to DEPTH generations later.

    `shape` is the width in cells, and whether x and y wrap. `tile` is the first row, the row past
    the last, and the same for words. `tallies` has a column for each generation from 0, and up to
    two rows: for population and for fingerprint. The cells in rows `counted[0]` up to `counted[1]`
    are added to it; `counted[2]` is the y of row 0.
    """
    width, wrap_x, wrap_y = shape
    top, bottom, left, right = tile
    height, words = source.shape
    # A tile as wide as the grid needs no side margins: its own ends are joined.
    joined = wrap_x and right - left == words
    first = left - (left > 0 or (wrap_x and not joined))
    last = right + (right < words or (wrap_x and not joined))
    blocks = (last - first + FOLDS - 1) // FOLDS
    length, stride = 64 * blocks, 64 * blocks + _GAP
    edge = width - 64 * first if joined or not wrap_x else FOLDS * length
    band = min(max(_BAND_BYTES // stride & -2, 8), 64)

    start, stop = top - generations, bottom + generations
    if not wrap_y:
        start, stop = max(start, 0), min(stop, height)
    capacity = min(_BUFFER_ROWS, stop - start + 2)
    size = capacity * stride + _GAP
    memory = _aligned(2 * size + 2 * stride)
    address = np.int64(memory.ctypes.data)
    line = np.zeros(FOLDS * blocks, np.uint64)
    line_address = np.int64(line.ctypes.data)

    line[left - first : right - first] = _ALL
    if right == words:
        line[right - first - 1] = _ALL >> np.uint64(-width & 63)
    own = line.copy()
    fold(line_address, address + 2 * size, blocks)
    folded_own = memory[2 * size : 2 * size + length].view(np.uint64)

    origin = start - 1  # The row at the top of both buffers.
    for front in range(start, bottom + generations, band):
        if min(front + band, stop) - origin >= capacity:
            oldest = front - generations - 1
            for buffer in (0, size):
                _move(
                    memory,
                    buffer + (oldest - origin) * stride,
                    buffer,
                    (generations + 2) * stride + _GAP,
                )
            origin = oldest
        for age in range(generations + 1):
            upper = max(front - age, top - generations + age, start)
            lower = min(front - age + band, bottom + generations - age, stop)
            if upper >= lower:
                continue
            offset = _GAP + (upper - origin) * stride
            here, before = offset + (age & 1) * size, offset + (~age & 1) * size
            if age:
                call_sweep(sweep, address + before, address + here, lower - upper, length, stride)
            else:
                for y in range(upper, lower):
                    _read_row(
                        source,
                        y if 0 <= y < height else y % height,
                        first,
                        last,
                        width,
                        wrap_x and not joined,
                        line,
                    )
                    fold(line_address, address + here + (y - upper) * stride, blocks)
            _seal(memory, here, lower - upper, length, edge, joined)
            if upper == 0 and not wrap_y:
                _clear_row(memory, here - stride, length)
            if lower == height and not wrap_y:
                _clear_row(memory, here + (lower - upper) * stride, length)
            if len(tallies):
                y, end = max(upper, top, counted[0]), min(lower, bottom, counted[1])
                row = here + (y - upper) * stride
                _tally(memory, row, end - y, folded_own, left, y + counted[2], tallies, age)
            if age == generations:
                for y in range(upper, lower):
                    unfold(line_address, address + here + (y - upper) * stride, blocks)
                    for word in range(np.uint64(right - left)):
                        index = word + np.uint64(left - first)
                        target[np.uint64(y), np.uint64(left) + word] = line[index] & own[index]


@compiled
def _aligned(size: int) -> Bytes:
    block = np.empty(size + 64, np.uint8)
    return block[-np.int64(block.ctypes.data) & 63 :][:size]


@compiled
def _move(memory: Bytes, source: int, target: int, count: int) -> None:
    old, new = memory[source : source + count], memory[target : target + count]
    for index in range(len(old)):
        new[index] = old[index]


@compiled
def _clear_row(memory: Bytes, row: int, length: int) -> None:
    memory[row - 1 : row + length + 1] = 0


@compiled
def _read_row(
    source: Words, y: int, first: int, last: int, width: int, wraps: bool, line: Words
) -> None:
    """Copy words `first` to `last` of a row. If it wraps, they may reach one past either end."""
    words, tail = source.shape[1], np.uint64(width & 63)
    start = max(first, 0)
    for word in range(np.uint64(min(last, words) - start)):
        line[np.uint64(start - first) + word] = source[np.uint64(y), np.uint64(start) + word]
    if wraps and first < 0:
        line[0] = source[y, words - 1]
        if tail:
            line[0] = line[0] << (np.uint64(64) - tail) | source[y, words - 2] >> tail
    if wraps and last >= words:
        if tail:
            line[words - 1 - first] |= source[y, 0] << tail
        if last > words:
            line[words - first] = source[y, 0] >> np.uint64(-width & 63)


@compiled
def _seal(memory: Bytes, row: int, rows: int, length: int, edge: int, joined: bool) -> None:
    """Set what lies past the ends of each fold, and the cell at `edge`, just past the grid.

    One fold ends where the next begins. The row's own ends meet if `joined`, and else are dead.
    """
    stride, wrap = length + _GAP, int(joined)
    if edge >= FOLDS * length:
        for _ in range(rows):
            head, tail = memory[np.uint64(row)], memory[np.uint64(row + length - 1)]
            memory[np.uint64(row - 1)] = tail << 1 | tail >> 7 & wrap
            memory[np.uint64(row + length)] = head >> 1 | (head & wrap) << 7
            row += stride
        return
    past_bit, past = divmod(edge, length)
    final_bit, final = divmod(edge - 1, length)
    for _ in range(rows):
        first_cell = memory[np.uint64(row)] & wrap
        final_cell = memory[np.uint64(row + final)] >> final_bit & wrap
        others = memory[np.uint64(row + past)] & ~(1 << past_bit)
        memory[np.uint64(row + past)] = others | first_cell << past_bit
        memory[np.uint64(row - 1)] = memory[np.uint64(row + length - 1)] << 1 | final_cell
        memory[np.uint64(row + length)] = memory[np.uint64(row)] >> 1
        row += stride


@compiled
def _tally(
    memory: Bytes, row: int, rows: int, own: Words, left: int, y: int, tallies: Words, age: int
) -> None:
    words = memory.view(np.uint64)
    stride, start = np.uint64(len(own) + _GAP // 8), np.uint64(row // 8)
    population = fingerprint = np.uint64(0)
    for index in range(rows):
        for word in range(np.uint64(len(own))):
            population += _ones(words[start + word] & own[word])
        if len(tallies) > 1:
            place = np.uint64(((y + index) << 32) + 2 * left)
            for word in range(np.uint64(len(own))):
                key = (place + word) * np.uint64(0x9E3779B97F4A7C15)
                mixed = (words[start + word] & own[word]) ^ key
                mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xBF58476D1CE4E5B9)
                mixed = (mixed ^ mixed >> np.uint64(29)) * np.uint64(0x94D049BB133111EB)
                fingerprint += mixed ^ mixed >> np.uint64(32)
        start += stride
    tallies[0, age] += population
    if len(tallies) > 1:
        tallies[1, age] += fingerprint


@compiled
def _ones(word: np.uint64) -> np.uint64:
    """LLVM knows this idiom, and uses the CPU's own population count."""
    word -= word >> np.uint64(1) & np.uint64(0x5555555555555555)
    word = (word & np.uint64(0x3333333333333333)) + (
        word >> np.uint64(2) & np.uint64(0x3333333333333333)
    )
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return word * np.uint64(0x0101010101010101) >> np.uint64(56)
