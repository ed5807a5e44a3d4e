"""A rectangle of cells, one bit each."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells import density
from lifecore.life.cells.digest import PRIME, ROW_BASE, weight, word_weights
from lifecore.life.cells.geometry import NOWHERE, Box, Viewport

Words = NDArray[np.uint64]

_CHUNK_WORDS = 1 << 16  # Work on a large bitmap goes piece by piece, so temporaries stay small.
_DIGEST_WORDS = 1 << 13  # A digest needs a weight for each word of its pieces.
_UNCOMPILED_WORDS = 1 << 19  # Some milliseconds' worth of digest. A row costs 16 words more.


def words_for(width: int) -> int:
    return (width + 63) // 64


@dataclass(frozen=True, eq=False)
class Bitmap:
    """Cell (box.left + x, box.top + y) is bit x % 64 of `words[y, x // 64]`.

    Bits past the box's width are 0. `words` may be a strided view, with each row contiguous.
    """

    box: Box
    words: Words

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

    def chunks(self, most: int = _CHUNK_WORDS) -> Iterator[tuple[int, int, Words]]:
        """Yield views of at most that many words, each after its first row and its first word."""
        height, words = self.words.shape
        rows = max(most // max(words, 1), 1)
        for top in range(0, height, rows):
            for left in range(0, words, most):
                yield top, left, self.words[top : top + rows, left : left + most]

    def clear_padding(self) -> None:
        """Clear the bits past the box's width, after whole words have been written."""
        if self.box.width % 64:
            self.words[:, -1] &= np.uint64((1 << self.box.width % 64) - 1)

    @property
    def planes(self) -> tuple["Bitmap"]:
        return (self,)

    def population(self) -> int:
        return sum(int(np.bitwise_count(part).sum(dtype=np.uint32)) for *_, part in self.chunks())

    def digest(self) -> int:
        small = self.words.size + 16 * len(self.words) <= _UNCOMPILED_WORDS
        total = self._digest_by_rows() if small else self._digest_by_words()
        return total * weight(self.box.left, self.box.top) % PRIME

    def _digest_by_rows(self) -> int:
        total = 0
        for row in self.words[::-1]:
            total = (total * ROW_BASE + int.from_bytes(row.tobytes(), "little")) % PRIME
        return total

    def _digest_by_words(self) -> int:
        # Imported here because loading compiled code takes longer than a small digest.
        from lifecore.life.cells.dot_product import dot_product

        columns = min(self.words.shape[1], _DIGEST_WORDS)
        rows = _DIGEST_WORDS // columns
        weights = np.frombuffer(word_weights(columns, rows), np.uint64)
        down, across = weight(0, rows), weight(64 * columns, 0)
        total, next_row_start, corner = 0, 1, 1
        for _, left, part in self.chunks(_DIGEST_WORDS):
            if not left:
                corner, next_row_start = next_row_start, next_row_start * down % PRIME
            total += dot_product(part, weights) * corner
            corner = corner * across % PRIME
        return total

    def bounds(self) -> Box:
        rows = np.asarray(self.words.any(axis=1))
        if not rows.any():
            return NOWHERE
        top, bottom = int(rows.argmax()), len(rows) - int(rows[::-1].argmax())
        columns = int.from_bytes(np.bitwise_or.reduce(self.words, axis=0).tobytes(), "little")
        first = (columns & -columns).bit_length() - 1
        width = columns.bit_length() - first
        return Box(self.box.left + first, self.box.top + top, width, bottom - top)

    def window(self, box: Box) -> "Bitmap":
        result, shared = Bitmap.empty(box), self.box.overlap(box)
        if shared.area:
            rows = self.words[shared.top - self.box.top : shared.bottom - self.box.top]
            band = Bitmap(
                Box(box.left, shared.top, box.width, shared.height),
                result.words[shared.top - box.top : shared.bottom - box.top],
            )
            first_word, shift = divmod(box.left - self.box.left, 64)
            for top, left, target in band.chunks():
                source = rows[top : top + len(target)]
                _merge(target, source, first_word + left, np.right_shift, shift)
                if shift:
                    _merge(target, source, first_word + left + 1, np.left_shift, 64 - shift)
            band.clear_padding()
        return result

    def states(self, box: Box) -> NDArray[np.uint8]:
        return self.window(box).to_array().view(np.uint8)

    def bits_at(self, xs: NDArray[np.int64], ys: NDArray[np.int64]) -> Words:
        """Return 1 or 0 for each of those places in the box."""
        xs = xs - self.box.left
        words: Words = self.words[ys - self.box.top, xs >> 6]
        return words >> (xs & 63).view(np.uint64) & np.uint64(1)

    def density_map(self, view: Viewport) -> NDArray[np.float32]:
        counts = np.zeros((view.rows, view.columns), np.int64)
        seen = self.part_around(view.box)
        for top, left, part in seen.chunks(_CHUNK_WORDS // 64 * min(view.scale, 256)):
            box = Box(seen.box.left + 64 * left, seen.box.top + top, 64 * part.shape[1], len(part))
            density.add_counts(counts, view, box, part)
        return density.densities(counts, view.scale)

    def paste(self, source: "Bitmap") -> None:
        """Take its words where the two overlap. Their left edges must be whole words apart."""
        self.part_around(source.box).words[:] = source.part_around(self.box).words

    def part_around(self, box: Box) -> "Bitmap":
        """Return a view of the whole words that `box` touches."""
        shared = self.box.overlap(box)
        if not shared.area:
            return Bitmap.empty(NOWHERE)
        top, first = shared.top - self.box.top, (shared.left - self.box.left) // 64
        words = self.words[
            top : top + shared.height, first : words_for(shared.right - self.box.left)
        ]
        return Bitmap(
            Box(self.box.left + 64 * first, shared.top, 64 * words.shape[1], len(words)), words
        )


def _merge(target: Words, rows: Words, first: int, shift: np.ufunc, bits: int) -> None:
    """OR into `target` the shifted words of `rows` from column `first` on, where there are any."""
    start, stop = max(first, 0), min(first + target.shape[1], rows.shape[1])
    if start < stop:
        target[:, start - first : stop - first] |= shift(rows[:, start:stop], np.uint64(bits))
