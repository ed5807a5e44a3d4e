"""Cells into a store's nodes and out again, as trees or as bitmaps."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells import levels
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import from_planes, from_shared_tree, shared_tree
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import in_cells, in_nodes, level_around
from lifecore.life.compiled import compiled
from lifecore.life.engines.hashlife import leaves
from lifecore.life.engines.hashlife.leaves import SLOT, Contents
from lifecore.life.engines.hashlife.node_table import Nodes, add_nodes
from lifecore.life.engines.hashlife.store import Root, Store

_BRANCH_BYTES = 16
_LEAVES_AT_ONCE = 1 << 13


def from_tree(store: Store, cells: Cells) -> Root:
    """Return the cells of trees, without expanding them."""
    shape = store.table.leaf
    squares, branches = shared_tree(cells, shape.planes)
    depth = shape.level - levels.LEAF_LEVEL
    branches = levels.resized(branches, max(len(branches), depth + 1))
    counts = [squares.shape[1], *map(len, branches)][depth:]

    def contents(part: slice) -> Contents:
        indexes: levels.Branches = np.arange(part.start, part.stop, dtype=np.uint32)
        for level in branches[:depth][::-1]:
            indexes = level[indexes]
        return leaves.from_tree_leaves(shape, squares[: shape.planes].take(indexes, axis=1))

    names = np.zeros(sum(counts), np.int32)
    below, *higher = np.split(names, np.cumsum(counts[:-1]))
    _add_leaves(store, len(below), contents, names)
    for level, here in zip(branches[depth:], higher, strict=True):
        for part in store.batches(len(here)):
            store.make_room(len(here[part]), names)
            add_nodes(store.table, below[level[part]], here[part], False)
        below = here
    return store.narrowed(store.pin(int(names[-1]), levels.LEAF_LEVEL + len(branches)))


def to_tree(store: Store, root: Root) -> Cells:
    """Return the cells as trees, or refuse if they would not fit in memory beside the table."""
    shape, size = store.table.leaf, 0
    nodes, higher = np.array([0, store.node(root)], np.int32), []
    numbers = np.zeros(store.table.used[0], np.int32)
    for _ in range(shape.level, root.level):
        store.check_stop()
        store.check_spare(size := size + _BRANCH_BYTES * len(nodes))
        children, below = np.empty((len(nodes), 4), np.uint32), np.zeros(4 * len(nodes), np.int32)
        nodes = below[: _number_children(store.table.words, nodes, numbers, children, below)]
        higher.append(children)
    squares, lower = _split_leaves(store, nodes, size)
    return from_shared_tree(squares, (*lower, *higher[::-1]))


@compiled
def _number_children(
    words: Nodes, nodes: Nodes, numbers: Nodes, children: levels.Branches, below: Nodes
) -> int:
    """List the nodes' distinct children in `below`, from 1 on, and return where the list ends."""
    count = 1
    for index in range(len(nodes)):
        for quadrant in range(4):
            child = words[SLOT * nodes[index] + quadrant]
            if child and not numbers[child]:
                numbers[child], below[count] = count, child
                count += 1
            children[index, quadrant] = numbers[child]
    return count


def _split_leaves(
    store: Store, nodes: Nodes, size: int
) -> tuple[levels.Leaves, list[levels.Branches]]:
    """Return the live 8x8 squares of these leaves, and the levels that join them up again.

    Each array is made for the worst case, but takes memory only as far as it is filled.
    """
    shape = store.table.leaf
    depth = shape.level - levels.LEAF_LEVEL
    squares = np.empty((shape.planes, len(nodes) << 2 * depth), np.uint64)
    lower = [np.empty((len(nodes) << 2 * above, 4), np.uint32) for above in range(depth)[::-1]]
    arrays: list[NDArray[np.unsignedinteger]] = [squares.T, *lower]
    counts = [0] * len(arrays)
    for first in range(0, len(nodes), _LEAVES_AT_ONCE):
        store.check_stop()
        rows = leaves.to_tree_leaves(shape, _contents(store, nodes[first:][:_LEAVES_AT_ONCE])).T
        for level, array in enumerate(arrays):
            start, numbers = counts[level], rows
            if level < depth:
                alive = np.bitwise_or.reduce(rows, axis=1) != 0
                alive[0] |= not first  # Index 0 is the empty node.
                numbers = (np.cumsum(alive, dtype=np.uint32) + np.uint32(start) - 1) * alive
                rows, numbers = rows[alive], numbers.reshape(-1, 4)
            array[start : start + len(rows)] = rows
            counts[level], size, rows = start + len(rows), size + rows.nbytes, numbers
        store.check_spare(size)
    filled = [level[:count] for level, count in zip(lower, counts[1:], strict=True)]
    return squares[:, : counts[0]], filled


def whole_leaves(store: Store, box: Box) -> Box:
    """Return the box widened to the edges of leaves."""
    level = store.table.leaf.level
    return in_cells(in_nodes(box, level), level)


def window(store: Store, root: Root, box: Box) -> Cells:
    """Return the cells in a box, as bitmaps."""
    if not box.area:
        return Bitmap.empty(box)
    whole = whole_leaves(store, box)
    grid, part = _grids(store, _around(store, root, whole), whole)[-1]
    planes = leaves.to_bitmaps(store.table.leaf, _contents(store, grid[part].ravel()), whole)
    return from_planes(plane if box == whole else plane.window(box) for plane in planes)


def pasted(store: Store, root: Root, planes: Sequence[Bitmap]) -> Root:
    """Return the same cells, but for those in the bitmaps' box of whole leaves."""
    box, shape = planes[0].box, store.table.leaf
    root, contents = _around(store, root, box), leaves.from_bitmaps(shape, planes)
    names = np.zeros(len(contents), np.int32)
    _add_leaves(store, len(contents), contents.__getitem__, names)
    sides = box.width + box.height >> shape.level
    store.make_room(len(names) // 3 + 2 * sides + 4 * root.level, names)
    for grid, part in _grids(store, root, box)[::-1]:
        grid[part] = names.reshape(grid[part].shape)
        fours = grid.reshape(len(grid) // 2, 2, -1, 2).transpose(0, 2, 1, 3).reshape(-1, 4)
        names = np.zeros(len(fours), np.int32)
        add_nodes(store.table, np.ascontiguousarray(fours), names, False)
    return store.pin(int(names[0]), root.level)


def _around(store: Store, root: Root, box: Box) -> Root:
    return store.widened(root, max(root.level, level_around(box)))


def _grids(store: Store, root: Root, box: Box) -> list[tuple[Nodes, tuple[slice, slice]]]:
    """Return, by level, the children of the nodes that touch the box, and which of them do."""
    grids, nodes, left, top = [], np.array([[store.node(root)]], np.int32), -1, -1
    for level in range(root.level - 1, store.table.leaf.level - 1, -1):
        quadrants = store.children(nodes).reshape(*nodes.shape, 2, 2)
        grid = quadrants.transpose(0, 2, 1, 3).reshape(2 * len(nodes), -1)
        span = in_nodes(box, level)
        part = np.s_[span.top - top : span.bottom - top, span.left - left : span.right - left]
        grids.append((grid, part))
        nodes, left, top = grid[part], 2 * span.left, 2 * span.top
    return grids


def _add_leaves(
    store: Store, count: int, contents: Callable[[slice], Contents], names: Nodes
) -> None:
    for part in store.batches(count):
        batch = contents(part)
        store.make_room(store.table.leaf.slots * len(batch), names)
        add_nodes(store.table, batch, names[part], True)


def _contents(store: Store, nodes: Nodes) -> Contents:
    slots = nodes[:, None] + np.arange(store.table.leaf.slots)
    return store.table.words.reshape(-1, SLOT).take(slots, axis=0).reshape(len(nodes), -1)
