"""Building and tidying the arrays of a `Tree`, a whole tier at a time."""

import numpy as np
from numpy.typing import NDArray

Leaves = NDArray[np.uint64]
Tier = NDArray[np.uint32]
Places = NDArray[np.int64]
Parts = tuple[Leaves, tuple[Tier, ...]]

LEAF_LEVEL = 3
_QUADRANTS = np.arange(4)


def group_places(columns: Places, rows: Places) -> tuple[Places, Places, Places]:
    """The distinct places, sorted by row then column, and which of them each given one is."""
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
    """A tree over leaves in distinct places, which count from the leaf at `origin`."""
    left, top = origin
    tiers = []
    while not (_touch_centre(columns, left) and _touch_centre(rows, top)):
        columns, rows = columns + (left & 1), rows + (top & 1)
        quadrants = 2 * (rows & 1) + (columns & 1)
        columns, rows, parents = group_places(columns >> 1, rows >> 1)
        tiers.append(_parents(len(columns), parents, quadrants))
        left, top = left >> 1, top >> 1
    if len(columns):
        tiers.append(_parents(1, np.zeros_like(rows), 2 * (rows + top + 1) + columns + left + 1))
    else:
        tiers.append(np.zeros((1, 4), np.uint32))
    return np.concatenate((np.zeros(1, np.uint64), leaves)), tuple(tiers)


def _touch_centre(places: Places, origin: int) -> bool:
    return not len(places) or -1 <= origin + int(places.min()) <= origin + int(places.max()) <= 0


def _parents(count: int, parents: Places, quadrants: Places) -> Tier:
    tier = np.zeros((count + 1, 4), np.uint32)
    tier[parents + 1, quadrants] = np.arange(1, len(parents) + 1)
    return tier


def resized(tiers: tuple[Tier, ...], count: int) -> tuple[Tier, ...]:
    """`count` tiers, made by adding empty space round the root or by cutting its rim away."""
    *below, top = tiers
    root = top[-1]
    while len(below) + 1 > count:
        root = below.pop()[root, 3 - _QUADRANTS]
    while len(below) + 1 < count:
        tier = np.zeros((5, 4), np.uint32)
        tier[1 + _QUADRANTS, 3 - _QUADRANTS] = root
        below.append(tier)
        root = 1 + _QUADRANTS
    return (*below, np.array([(0, 0, 0, 0), root], np.uint32))


def reachable(leaves: Leaves, tiers: tuple[Tier, ...]) -> Parts:
    """Only the nodes under the last row of the last tier."""
    kept, result = np.array([0, len(tiers[-1]) - 1]), []
    sizes_below = [len(leaves), *map(len, tiers[:-1])]
    for tier, size_below in zip(tiers[::-1], sizes_below[::-1], strict=True):
        children, used = tier[kept], np.zeros(size_below, bool)
        used[children] = True
        result.append((np.cumsum(used, dtype=np.uint32) - np.uint32(1))[children])
        kept = np.flatnonzero(used)
    return leaves[kept], tuple(result[::-1])


def distinct(leaves: Leaves, tiers: tuple[Tier, ...]) -> Parts:
    """Each distinct node once, sorted by content."""
    leaves, renamed = np.unique(leaves, return_inverse=True)
    result, size_below = [], len(leaves)
    for tier in tiers:
        nw, ne, sw, se = renamed[tier].T
        south, north, renamed = group_places(sw * size_below + se, nw * size_below + ne)
        children = (*np.divmod(north, size_below), *np.divmod(south, size_below))
        result.append(np.stack(children, axis=1).astype(np.uint32))
        size_below = len(north)
    return leaves, tuple(result)
