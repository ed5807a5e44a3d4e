"""Cells as bytes. Patterns are stored this way for ever, so nothing here may change.

`Rows` are the bitmap's rows from the top, each padded to whole 64-bit words, with the cell at x
in bit x % 8 of byte x // 8. `Nodes` are the tree's leaves as 64-bit numbers, then each level's
rows as four 32-bit numbers, all little-endian. Either is cut every `chunk_bytes`, and on disk
each chunk is one Zstandard frame with a checksum.

With more than two states, a row is that row of each bit plane, the lowest first. A tree is shared
by the planes, and has the leaves of one plane after those of another.
"""

from collections.abc import Iterable, Iterator
from itertools import accumulate
from math import prod

import numpy as np
import zstandard

from lifecore.life.cells.bitmap import Bitmap, words_for
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import from_planes, from_shared_tree, shared_tree
from lifecore.life.cells.protocol import Cells
from lifecore.world.layout import Layout, Nodes, Piece, Rows


def pack(cells: Cells, planes: int = 1) -> tuple[Layout, Iterator[memoryview]]:
    """Return the layout, with at least that many planes, and the chunks.

    A two-state bitmap's chunks share its memory.
    """
    first, planes = cells.planes[0], max(planes, len(cells.planes))
    if isinstance(first, Bitmap):
        rows = Rows.of(first.box, planes)
        return rows, pack_band(cells, rows)
    leaves, levels = shared_tree(cells, planes)
    nodes = Nodes(leaves=leaves.shape[1], tiers=tuple(map(len, levels)), planes=planes)
    arrays = (leaves.astype("<u8"), *(tier.astype("<u4") for tier in levels))
    data = memoryview(b"".join(array.tobytes() for array in arrays))
    return nodes, _cut(data, nodes.chunk_bytes)


def pack_band(band: Cells, layout: Rows) -> Iterator[memoryview]:
    """Yield the chunks of a full-width band, held as bitmaps, that starts where a chunk does."""
    planes = [plane.words for plane in band.planes if isinstance(plane, Bitmap)]
    planes += (
        [np.zeros_like(planes[0])] * (layout.planes - len(planes)) if layout.planes > 1 else []
    )
    words = planes[0] if len(planes) == 1 else np.hstack(planes)
    data = np.ascontiguousarray(words, "<u8").reshape(-1).view(np.uint8).data
    return _cut(data, layout.chunk_bytes)


def unpack(layout: Layout, chunks: Iterable[Piece]) -> Cells:
    if isinstance(layout, Rows):
        return unpack_band(layout.box, chunks, layout.planes)
    sizes = (8 * layout.leaves * layout.planes, *(16 * count for count in layout.tiers))
    leaves, *tiers = np.split(_join(chunks, layout.size), list(accumulate(sizes))[:-1])
    levels = tuple(tier.view("<u4").reshape(-1, 4) for tier in tiers)
    return from_shared_tree(leaves.view("<u8").reshape(layout.planes, -1), levels)


def unpack_band(box: Box, pieces: Iterable[Piece], planes: int = 1) -> Cells:
    shape = box.height, planes, words_for(box.width)
    words = _join(pieces, 8 * prod(shape)).view("<u8").reshape(shape)
    return from_planes(Bitmap(box, words[:, plane]) for plane in range(planes))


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
