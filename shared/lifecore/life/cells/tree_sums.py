"""Sums over a tree's cells, worked from the leaves up so that a shared node is visited once."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.digest import PRIME, ROW_BASE, weight
from lifecore.life.cells.levels import LEAF_LEVEL, Branches, Leaves

Residues = NDArray[np.uint64]

_FAINTEST = np.float32(1e-30)


def population(leaves: Leaves, levels: tuple[Branches, ...]) -> int:
    counts = np.bitwise_count(leaves).astype(np.uint64)
    for branches in levels:
        if counts.dtype != object and counts.max() >= 1 << 62:
            counts = counts.astype(object)
        nw, ne, sw, se = counts.take(branches).T
        counts = nw + ne + sw + se
    return int(counts[-1])


def digest(leaves: Leaves, levels: tuple[Branches, ...]) -> int:
    """Return the digest of the root, were its top left cell at (0, 0)."""
    digests = np.zeros(len(leaves), np.uint64)
    for table, line in zip(_line_digests(), leaves.view(np.uint8).reshape(-1, 8).T, strict=True):
        digests = _reduced(digests + table.take(line))
    east, south = pow(2, 8, PRIME), pow(ROW_BASE, 8, PRIME)
    for branches in levels:
        children = digests.take(branches)
        halves = _reduced(children[:, ::2] + _times(children[:, 1::2], east))
        digests = _reduced(halves[:, 0] + _times(halves[:, 1], south))
        east, south = east * east % PRIME, south * south % PRIME
    return int(digests[-1])


@cache
def _line_digests() -> list[Residues]:
    return [_times(np.arange(256, dtype=np.uint64), weight(0, y)) for y in range(8)]


def _reduced(values: Residues) -> Residues:
    """Reduce values below twice the prime. A subtraction that wraps round is the larger."""
    reduced: Residues = np.minimum(values, values - np.uint64(PRIME))
    return reduced


def _times(values: Residues, factor: int) -> Residues:
    """Multiply modulo the prime, by Shoup's method.

    With the quotient known to within 1, 64 bits are enough.
    """
    ratio_high, ratio_low = map(np.uint64, divmod((factor << 64) // PRIME, 1 << 32))
    half, mask = np.uint64(32), np.uint64(0xFFFFFFFF)
    high, low = values >> half, values & mask
    middle = high * ratio_low + (low * ratio_low >> half)
    quotient = high * ratio_high + (middle >> half) + ((middle & mask) + low * ratio_high >> half)
    return _reduced(values * np.uint64(factor) - quotient * np.uint64(PRIME))


def densities(
    leaves: Leaves, levels: tuple[Branches, ...], nodes: NDArray[np.uint32], x: int, y: int
) -> NDArray[np.float32]:
    """Cut these nodes of the last level at (x, y): the live share of each in its four parts.

    The parts are in the order nw, ne, sw, se. None with a live cell rounds to 0.
    """
    west, north = 0x0101010101010101 * ((1 << x % 8) - 1), (1 << 8 * (y % 8)) - 1
    masks = [west & north, ~west & north, west & ~north, ~west & ~north & (1 << 64) - 1]
    counts = np.bitwise_count(leaves[:, None] & np.array(masks, np.uint64))
    parts: NDArray[np.float32] = counts / np.float32(64)
    for level, branches in enumerate(levels, LEAF_LEVEL):
        children = parts.take(branches, axis=0).reshape(-1, 16)
        parts = children @ _parent_matrix(x >> level & 1, y >> level & 1)
        np.maximum(parts, _FAINTEST, out=parts, where=parts > 0)
    return parts[nodes]


@cache
def _parent_matrix(cut_column: int, cut_row: int) -> NDArray[np.float32]:
    """Return the map from four children's 16 parts to their parent's 4, by where the cut is."""
    matrix = np.zeros((2, 2, 2, 2, 2, 2), np.float32)
    for row, column, south, east in np.ndindex(2, 2, 2, 2):
        part = (south if row == cut_row else row, east if column == cut_column else column)
        matrix[row, column, south, east][part] = 1 / 4
    return matrix.reshape(16, 4)
