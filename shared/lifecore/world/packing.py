"""Cells as bytes. Patterns are stored this way for ever, so nothing here may change.

`Rows` are the bitmap's rows from the top, each padded to whole 64-bit words, with the cell at x
in bit x % 8 of byte x // 8. `Nodes` are the tree's leaves as 64-bit numbers, then each level's
rows as four 32-bit numbers, all little-endian. Either is cut every `chunk_bytes`, and on disk
each chunk is one Zstandard frame with a checksum.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate

import numpy as np
import zstandard

from lifecore.life.cells.bitmap import Bitmap, words_for
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree
from lifecore.world.layout import Layout, Nodes, Piece, Rows


def pack(cells: Cells) -> tuple[Layout, Iterator[memoryview]]:
    """Return the cells' layout and chunks. A bitmap's chunks share its memory."""
    if isinstance(cells, Tree):
        nodes = Nodes(leaves=len(cells.leaves), tiers=tuple(map(len, cells.levels)))
        arrays = (cells.leaves.astype("<u8"), *(tier.astype("<u4") for tier in cells.levels))
        data = memoryview(b"".join(array.tobytes() for array in arrays))
        return nodes, _cut(data, nodes.chunk_bytes)
    bitmap = cells if isinstance(cells, Bitmap) else cells.window(cells.bounds())
    rows = Rows.of(bitmap.box)
    return rows, pack_band(bitmap, rows)


def pack_band(band: Bitmap, layout: Rows) -> Iterator[memoryview]:
    """Yield the chunks of a full-width band that starts where a chunk does."""
    data = np.ascontiguousarray(band.words, "<u8").reshape(-1).view(np.uint8).data
    return _cut(data, layout.chunk_bytes)


def unpack(layout: Layout, chunks: Iterable[Piece]) -> Bitmap | Tree:
    if isinstance(layout, Rows):
        return unpack_band(layout.box, chunks)
    ends = list(accumulate((8 * layout.leaves, *(16 * count for count in layout.tiers))))
    leaves, *tiers = np.split(_join(chunks, layout.size), ends[:-1])
    return Tree(leaves.view("<u8"), tuple(tier.view("<u4").reshape(-1, 4) for tier in tiers))


def unpack_band(box: Box, pieces: Iterable[Piece]) -> Bitmap:
    shape = box.height, words_for(box.width)
    return Bitmap(box, _join(pieces, 8 * shape[0] * shape[1]).view("<u8").reshape(shape))


def compress(chunk: Piece) -> bytes:
    return zstandard.ZstdCompressor(level=1, write_checksum=True).compress(chunk)


def decompress(frame: bytes) -> bytes:
    try:
        return zstandard.ZstdDecompressor().decompress(frame)
    except zstandard.ZstdError as error:
        raise ValueError(f"A chunk of cells is damaged: {error}") from None


def _cut(data: memoryview, size: int) -> Iterator[memoryview]:
    return (data[start : start + size] for start in range(0, len(data), size))


def _join(pieces: Iterable[Piece], size: int) -> np.ndarray[tuple[int], np.dtype[np.uint8]]:
    data, filled = np.empty(size, np.uint8), 0
    for piece in pieces:
        data[filled : filled + len(piece)] = np.frombuffer(piece, np.uint8)
        filled += len(piece)
    if filled != size:
        raise ValueError(f"The cells should be {size} bytes, but are {filled}")
    return data
