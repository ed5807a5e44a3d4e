"""Live cells as arrays of coordinates, and the clusters of them that can affect each other."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from lifecore.errors import BadInput
from lifecore.life.analysis.objects import Points
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.protocol import Cells
from lifecore.life.editing.trees import as_tree

Keys = NDArray[np.int64]
"""Cells as y * ROW + x, in order. So moving a cell is adding a number to its key."""

ROW = 1 << 32
MOST_CELLS = 20_000_000
_FURTHEST = 1 << 30
# Cells this close share a neighbour. The other half of them is found from the other side.
_NEAR = [dy * ROW + dx for dy in range(3) for dx in range(-2, 3) if (dy, dx) > (0, 0)]


def keys_of(cells: Cells) -> Keys:
    """Return the live cells of a two-state pattern."""
    bounds = cells.bounds()
    if max(-bounds.left, -bounds.top, bounds.right, bounds.bottom) > _FURTHEST:
        raise BadInput(
            "A pattern that spreads over 2^30 cells cannot be analysed. "
            "Crop it, or take an earlier generation."
        )
    if not bounds.area:
        return np.zeros(0, np.int64)
    if isinstance(cells, Bitmap) and cells.box.area < 1 << 16:
        ys, xs = np.nonzero(cells.to_array())
        return (ys + cells.box.top) * ROW + xs + cells.box.left
    lefts, tops, leaves = as_tree(cells).tiles()
    leaf, bit = np.divmod(
        np.flatnonzero(np.unpackbits(leaves.view(np.uint8), bitorder="little")), 64
    )
    return np.sort((tops[leaf] + (bit >> 3)) * ROW + lefts[leaf] + (bit & 7))


def union(first: Keys, second: Keys) -> Keys:
    """Return the cells in either. Merging sorted keys is many times faster than `np.union1d`."""
    both = np.sort(np.concatenate([first, second]), kind="stable")
    return both[np.flatnonzero(np.diff(both, prepend=both[:1] - 1))]


def coordinates(keys: Keys) -> tuple[Keys, Keys]:
    ys = (keys + ROW // 2) >> 32
    return keys - ys * ROW, ys


def as_keys(cells: Points) -> Keys:
    return np.array(sorted(y * ROW + x for x, y in cells), np.int64)


def as_points(keys: Keys) -> Points:
    return frozenset(zip(*(each.tolist() for each in coordinates(keys)), strict=True))


def labels(keys: Keys, links: tuple[Keys, Keys] | None = None) -> Keys:
    """Return for each cell the index of the first of its cluster. `links` are further pairs."""
    pairs = [links] if links else []
    for step in _NEAR if len(keys) else ():
        found = np.minimum(np.searchsorted(keys, keys + step), len(keys) - 1)
        (near,) = np.nonzero(keys[found] == keys + step)
        pairs.append((near, found[near]))
    roots = np.arange(len(keys))
    first, second = map(np.concatenate, zip(*pairs, strict=True)) if pairs else (roots, roots)
    while len(first):
        np.minimum.at(roots, np.maximum(first, second), np.minimum(first, second))
        while not np.array_equal(roots, higher := roots[roots]):
            roots = higher
        apart = roots[first] != roots[second]
        first, second = roots[first[apart]], roots[second[apart]]
    return roots


def clusters(live: Keys, envelope: Keys) -> Iterator[tuple[Points, Keys]]:
    """Yield each shape that live cells make in a cluster of the envelope, and where it is found.

    A shape is relative to its first cell. The smallest come first.
    """
    return grouped(live, labels(envelope)[np.searchsorted(envelope, live)])


def grouped(live: Keys, cluster_of: Keys) -> Iterator[tuple[Points, Keys]]:
    """As `clusters`, given each cell's cluster."""
    ordered = live[np.lexsort((live, cluster_of))]
    sizes = np.unique(cluster_of, return_counts=True)[1]
    starts = np.cumsum(sizes) - sizes
    for size in np.unique(sizes).tolist():
        cells = ordered[starts[sizes == size, None] + np.arange(size)]
        shapes = (cells - cells[:, :1]).view(f"V{8 * size}")[:, 0]
        _, firsts, kinds = np.unique(shapes, return_index=True, return_inverse=True)
        for kind, first in enumerate(firsts):
            yield as_points(cells[first] - cells[first, 0]), cells[kinds == kind, 0]
