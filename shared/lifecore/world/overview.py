"""A large grid seen from afar: the number of live cells in each tile of 64 by 64.

It is a 256th of the grid's size, and counting it gives the population and bounds on the way. So
every slice makes its own, and any number of viewers can zoom out without touching the cells.
A large quadtree's overview is the density of each of its nodes.
"""

import struct
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.density import densities
from lifecore.life.cells.geometry import Box, Viewport, around
from lifecore.life.cells.multistate import shared_tree
from lifecore.life.cells.protocol import Cells

TILE = 64

_FAINTEST = np.finfo(np.float16).smallest_subnormal
_HEADER = struct.Struct("<QQQ")


@dataclass(frozen=True, eq=False)
class Tiles:
    """The counts for one band or block, from that row and column of tiles. Two may share a row."""

    row: int
    column: int
    counts: NDArray[np.uint16]

    @staticmethod
    def from_bytes(data: bytes | memoryview) -> "Tiles":
        row, column, across = _HEADER.unpack_from(data)
        counts = np.frombuffer(data, "<u2", offset=_HEADER.size)
        return Tiles(row, column, counts.reshape(-1, across))

    def to_bytes(self) -> bytes:
        header = _HEADER.pack(self.row, self.column, self.counts.shape[1])
        return header + self.counts.astype("<u2").tobytes()

    def population(self) -> int:
        return int(self.counts.sum(dtype=np.uint64))


def count_tiles(band: Bitmap, grid: Box) -> tuple[Tiles, Box]:
    """Return the tiles of a band or a block of the grid, and the box around its live cells."""
    first, skipped = divmod(band.box.top - grid.top, TILE)
    edges = [0, *range(TILE - skipped, band.box.height, TILE), band.box.height]
    counts = np.empty((len(edges) - 1, band.words.shape[1]), np.uint16)
    for row, (top, bottom) in enumerate(pairwise(edges)):
        np.bitwise_count(band.words[top:bottom]).sum(axis=0, dtype=np.uint16, out=counts[row])
    rows, words = np.flatnonzero(counts.any(axis=1)), np.flatnonzero(counts.any(axis=0))
    # Only the outermost live tiles can hold the outermost cells.
    rims = [_piece(band, edges[row], edges[row + 1], 0, counts.shape[1]) for row in _ends(rows)]
    rims += [_piece(band, 0, band.box.height, word, word + 1) for word in _ends(words)]
    tiles = Tiles(first, (band.box.left - grid.left) // TILE, counts)
    return tiles, around(rim.bounds() for rim in rims)


def density_map(bands: Iterable[Tiles], grid: Box, view: Viewport) -> NDArray[np.float32]:
    """Return the live share of each pixel, for pixels of a tile or more.

    A tile goes whole to the nearest pixel, so it is exact when the view's corner is a whole number
    of tiles from the grid's.
    """
    counts = np.zeros((view.rows, view.columns), np.int64)
    for band in bands:
        height, width = band.counts.shape
        left, top = grid.left + TILE * band.column, grid.top + TILE * band.row
        ys, rows = _pixels(top - view.top, height, view.rows, view.scale)
        xs, columns = _pixels(left - view.left, width, view.columns, view.scale)
        if len(ys) > 1 and len(xs) > 1:
            seen = band.counts[: ys[-1], : xs[-1]]
            across = np.add.reduceat(seen[ys[0] :], xs[:-1], axis=1, dtype=np.int64)
            counts[np.ix_(rows, columns)] += np.add.reduceat(across, np.array(ys[:-1]) - ys[0])
    return np.minimum(densities(counts, view.scale), np.float32(1))


def node_densities(cells: Cells) -> bytes:
    """Return the live share of each leaf of a packed quadtree, then of each node, as float16.

    It is 0 only for an empty one.
    """
    leaves, levels = shared_tree(cells)
    shares = [np.bitwise_count(np.bitwise_or.reduce(leaves)) / np.float32(64)]
    for branches in levels:
        means = shares[-1].take(branches) @ np.full(4, 0.25, np.float32)
        shares.append(np.maximum(means, _FAINTEST, out=means, where=means > 0))
    return np.concatenate(shares).astype("<f2").tobytes()


def _pixels(offset: int, tiles: int, pixels: int, scale: int) -> tuple[list[int], list[int]]:
    """Return the tiles at the pixels' edges along one axis, and the pixels that have tiles."""
    inner = ((pixel * scale - offset + TILE // 2) // TILE for pixel in range(1, pixels))
    edges = (-offset // TILE, *inner, -((offset - pixels * scale) // TILE))
    spans = enumerate(pairwise(min(max(edge, 0), tiles) for edge in edges))
    filled = {pixel: span for pixel, span in spans if span[0] < span[1]}
    return sorted({edge for span in filled.values() for edge in span}), list(filled)


def _ends(indexes: NDArray[np.intp]) -> set[int]:
    return {int(indexes[0]), int(indexes[-1])} if len(indexes) else set()


def _piece(band: Bitmap, top: int, bottom: int, first_word: int, stop_word: int) -> Bitmap:
    left, width = band.box.left + 64 * first_word, 64 * (stop_word - first_word)
    box = Box(left, band.box.top + top, width, bottom - top)
    return Bitmap(box, band.words[top:bottom, first_word:stop_word])
