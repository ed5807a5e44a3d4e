"""Building and tidying the arrays of a `Tree`, a whole level at a time."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

Leaves = NDArray[np.uint64]
Branches = NDArray[np.uint32]
Places = NDArray[np.int64]
Parts = tuple[Leaves, tuple[Branches, ...]]

LEAF_LEVEL = 3
_QUADRANTS = np.arange(4)


def group_places(columns: Places, rows: Places) -> tuple[Places, Places, Places]:
    """Return the distinct places, by row then column, and which of them each given one is."""
    if not len(columns):
        return columns, rows, rows
    across = int(columns.max()) - int(columns.min()) + 1
    if across * (int(rows.max()) - int(rows.min()) + 1) < 1 << 63:
        order = np.argsort((rows - rows.min()) * across + (columns - columns.min()), kind="stable")
    else:
        order = np.lexsort((columns, rows))
    columns, rows = columns[order], rows[order]
    first = np.concatenate(([True], (columns[1:] != columns[:-1]) | (rows[1:] != rows[:-1])))
    groups = np.empty_like(order)
    groups[order] = np.cumsum(first) - 1
    return columns[first], rows[first], groups


def stack(leaves: Leaves, columns: Places, rows: Places, origin: tuple[int, int] = (0, 0)) -> Parts:
    """Return a tree over leaves in distinct places, which count from the leaf at `origin`."""
    left, top = origin
    levels = []
    while not (_touch_centre(columns, left) and _touch_centre(rows, top)):
        columns, rows = columns + (left & 1), rows + (top & 1)
        quadrants = 2 * (rows & 1) + (columns & 1)
        columns, rows, parents = group_places(columns >> 1, rows >> 1)
        levels.append(_parents(len(columns), parents, quadrants))
        left, top = left >> 1, top >> 1
    if len(columns):
        levels.append(_parents(1, np.zeros_like(rows), 2 * (rows + top + 1) + columns + left + 1))
    else:
        levels.append(np.zeros((1, 4), np.uint32))
    return np.concatenate((np.zeros(1, np.uint64), leaves)), tuple(levels)


def _touch_centre(places: Places, origin: int) -> bool:
    return not len(places) or -1 <= origin + int(places.min()) <= origin + int(places.max()) <= 0


def _parents(count: int, parents: Places, quadrants: Places) -> Branches:
    branches = np.zeros((count + 1, 4), np.uint32)
    branches[parents + 1, quadrants] = np.arange(1, len(parents) + 1)
    return branches


def resized(levels: tuple[Branches, ...], count: int) -> tuple[Branches, ...]:
    """Return `count` levels, by adding empty space round the root or cutting its border away."""
    *below, top = levels
    root = top[-1]
    while len(below) + 1 > count:
        root = below.pop()[root, 3 - _QUADRANTS]
    while len(below) + 1 < count:
        branches = np.zeros((5, 4), np.uint32)
        branches[1 + _QUADRANTS, 3 - _QUADRANTS] = root
        below.append(branches)
        root = 1 + _QUADRANTS
    return (*below, np.array([(0, 0, 0, 0), root], np.uint32))


def reachable(leaves: Leaves, levels: tuple[Branches, ...]) -> Parts:
    """Return only the nodes under the last row of the last level."""
    kept, result = np.array([0, len(levels[-1]) - 1]), []
    sizes_below = [len(leaves), *map(len, levels[:-1])]
    for branches, size_below in zip(levels[::-1], sizes_below[::-1], strict=True):
        children, used = branches[kept], np.zeros(size_below, bool)
        used[children] = True
        result.append((np.cumsum(used, dtype=np.uint32) - np.uint32(1))[children])
        kept = np.flatnonzero(used)
    return leaves[kept], tuple(result[::-1])


def overlaid(trees: Sequence[Parts]) -> Parts:
    """Return one tree with the nodes of several that are equally deep, and each one's leaves.

    A node of the result stands for a node of each tree. The leaves have a row for each tree.
    """
    members = [np.array([0, len(levels[-1]) - 1]) for _, levels in trees]
    result = []
    for depth in reversed(range(len(trees[0][1]))):
        children = [
            levels[depth][nodes].ravel() for (_, levels), nodes in zip(trees, members, strict=True)
        ]
        joint = first = np.zeros(len(children[0]), np.int64)
        for each in children:
            _, first, joint = np.unique(joint << 32 | each, return_index=True, return_inverse=True)
        result.append(joint.reshape(-1, 4).astype(np.uint32))
        members = [each[first] for each in children]
    rows = [leaves[nodes] for (leaves, _), nodes in zip(trees, members, strict=True)]
    return np.stack(rows), tuple(result[::-1])


def distinct(leaves: Leaves, levels: tuple[Branches, ...]) -> Parts:
    """Return each distinct node once, sorted by content."""
    leaves, renamed = np.unique(leaves, return_inverse=True)
    result, size_below = [], len(leaves)
    for branches in levels:
        nw, ne, sw, se = renamed[branches].T
        south, north, renamed = group_places(sw * size_below + se, nw * size_below + ne)
        children = (*np.divmod(north, size_below), *np.divmod(south, size_below))
        result.append(np.stack(children, axis=1).astype(np.uint32))
        size_below = len(north)
    return leaves, tuple(result)
