"""A rectangle of cells, one bit each."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lifecore.life.digest import PRIME, ROW_BASE, weight
from lifecore.life.geometry import Box, Viewport


def words_for(width: int) -> int:
    return (width + 63) // 64


@dataclass(frozen=True, eq=False)
class Bitmap:
    """Cell (box.left + x, box.top + y) is bit x % 64 of `words[y, x // 64]`.

    Bits past the box's width are 0. `words` may be a strided view, with each row contiguous.
    """

    box: Box
    words: NDArray[np.uint64]

    @staticmethod
    def empty(box: Box) -> "Bitmap":
        return Bitmap(box, np.zeros((box.height, words_for(box.width)), np.uint64))

    @staticmethod
    def from_array(alive: NDArray[np.generic], left: int = 0, top: int = 0) -> "Bitmap":
        height, width = alive.shape
        bitmap = Bitmap.empty(Box(left, top, width, height))
        packed = np.packbits(alive.astype(bool, copy=False), axis=1, bitorder="little")
        bitmap.words.view(np.uint8)[:, : packed.shape[1]] = packed
        return bitmap

    def to_array(self) -> NDArray[np.bool_]:
        packed = np.ascontiguousarray(self.words).view(np.uint8)
        return np.unpackbits(packed, axis=1, count=self.box.width, bitorder="little").view(bool)

    def population(self) -> int:
        return int(np.bitwise_count(self.words).sum(dtype=np.uint64))

    def digest(self) -> int:
        total = 0
        for row in self.words[::-1]:
            total = (total * ROW_BASE + int.from_bytes(row.tobytes(), "little")) % PRIME
        return total * weight(self.box.left, self.box.top) % PRIME

    def bounds(self) -> Box:
        rows = np.flatnonzero(self.words.any(axis=1))
        if not rows.size:
            return Box(0, 0, 0, 0)
        columns = int.from_bytes(np.bitwise_or.reduce(self.words, axis=0).tobytes(), "little")
        first, top = (columns & -columns).bit_length() - 1, int(rows[0])
        width, height = columns.bit_length() - first, int(rows[-1]) + 1 - top
        return Box(self.box.left + first, self.box.top + top, width, height)

    def window(self, box: Box) -> "Bitmap":
        result, shared = Bitmap.empty(box), self.box.overlap(box)
        if shared.area:
            rows = self.words[shared.top - self.box.top : shared.bottom - self.box.top]
            target = result.words[shared.top - box.top : shared.bottom - box.top]
            first_word, shift = divmod(box.left - self.box.left, 64)
            target |= _columns(rows, first_word, target.shape[1]) >> np.uint64(shift)
            if shift:
                target |= _columns(rows, first_word + 1, target.shape[1]) << np.uint64(64 - shift)
            if box.width % 64:
                target[:, -1] &= np.uint64((1 << box.width % 64) - 1)
        return result

    def shade(self, view: Viewport) -> NDArray[np.float32]:
        alive = self.window(view.box).to_array()
        pixels = alive.reshape(view.rows, view.scale, view.columns, view.scale)
        return pixels.mean(axis=(1, 3), dtype=np.float32)


def _columns(rows: NDArray[np.uint64], first: int, count: int) -> NDArray[np.uint64]:
    """`count` columns of words from `first` on, with zeros where `rows` has none."""
    result = np.zeros((len(rows), count), np.uint64)
    start, stop = max(first, 0), min(first + count, rows.shape[1])
    if start < stop:
        result[:, start - first : stop - first] = rows[:, start:stop]
    return result
