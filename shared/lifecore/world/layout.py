"""How stored cells are cut into chunks. The bytes themselves are described in `packing`."""

from typing import Literal

from pydantic import PositiveInt

from lifecore.decider import Frozen
from lifecore.life.cells.geometry import Box

Piece = bytes | memoryview
"""A chunk's bytes, or some of them."""

CHUNK_BYTES = (1 << 18) - 64  # With Redis's header it still fits a 256 KiB allocation.
_FEWEST_CHUNKS = 32  # A slice is whole chunks, so a modest grid needs smaller ones.
_SMALLEST_CHUNK = 1 << 14


class Rows(Frozen, frozen=True):
    """A bitmap of `box`."""

    form: Literal["rows"] = "rows"
    box: Box
    chunk_bytes: PositiveInt

    @staticmethod
    def of(box: Box) -> "Rows":
        """Return the layout for a box: chunks of whole rows, unless one row is too long."""
        row = max(_row_bytes(box), 1)
        aim = min(max(row * box.height // _FEWEST_CHUNKS, _SMALLEST_CHUNK, row), CHUNK_BYTES)
        return Rows(box=box, chunk_bytes=aim // row * row or aim)

    @property
    def row_bytes(self) -> int:
        return _row_bytes(self.box)

    @property
    def size(self) -> int:
        return self.row_bytes * self.box.height

    @property
    def chunk_rows(self) -> int:
        return self.chunk_bytes // self.row_bytes

    def rows_in(self, chunks: range) -> range:
        rows = self.chunk_rows
        return range(chunks.start * rows, min(chunks.stop * rows, self.box.height))


class Nodes(Frozen, frozen=True):
    """A quadtree with that many leaves, and that many nodes in each level above them."""

    form: Literal["nodes"] = "nodes"
    leaves: PositiveInt
    tiers: tuple[PositiveInt, ...]
    chunk_bytes: PositiveInt = CHUNK_BYTES

    @property
    def size(self) -> int:
        return 8 * self.leaves + 16 * sum(self.tiers)


Layout = Rows | Nodes


def chunk_count(layout: Layout) -> int:
    return -(-layout.size // layout.chunk_bytes)


def _row_bytes(box: Box) -> int:
    return (box.width + 63) // 64 * 8
