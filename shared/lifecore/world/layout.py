"""How stored cells are cut into chunks. The bytes themselves are described in `packing`."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from lifecore.decider import Frozen
from lifecore.life.cells.geometry import Box

Piece = bytes | memoryview
"""A chunk's bytes, or some of them."""

CHUNK_BYTES = (1 << 18) - 64  # With Redis's header it still fits a 256 KiB allocation.
_FEWEST_CHUNKS = 32  # A slice is whole chunks, so a modest grid needs smaller ones.
_SMALLEST_CHUNK = 1 << 14

# Left out when there is one, so that a two-state world's stored JSON stays as it always was.
_Planes = Annotated[PositiveInt, Field(exclude_if=lambda planes: planes == 1)]


class Rows(Frozen, frozen=True):
    """A bitmap of `box`. A row holds its words of each bit plane in turn."""

    form: Literal["rows"] = "rows"
    box: Box
    chunk_bytes: PositiveInt
    planes: _Planes = 1

    @staticmethod
    def of(box: Box, planes: int = 1) -> "Rows":
        """Return the layout for a box: chunks of whole rows, unless one row is too long."""
        row = max(_row_bytes(box) * planes, 1)
        aim = min(max(row * box.height // _FEWEST_CHUNKS, _SMALLEST_CHUNK, row), CHUNK_BYTES)
        return Rows(box=box, chunk_bytes=aim // row * row or aim, planes=planes)

    @property
    def row_bytes(self) -> int:
        return _row_bytes(self.box) * self.planes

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
    """A quadtree with that many leaves for each bit plane, and that many nodes in each level."""

    form: Literal["nodes"] = "nodes"
    leaves: PositiveInt
    tiers: tuple[PositiveInt, ...]
    chunk_bytes: PositiveInt = CHUNK_BYTES
    planes: _Planes = 1

    @property
    def size(self) -> int:
        return 8 * self.leaves * self.planes + 16 * sum(self.tiers)


Layout = Rows | Nodes


def chunk_count(layout: Layout) -> int:
    return -(-layout.size // layout.chunk_bytes)


def _row_bytes(box: Box) -> int:
    return (box.width + 63) // 64 * 8
