"""Operations on quadtrees, a whole level at a time. Their cost follows the nodes, not the area."""

from collections.abc import Callable

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words
from lifecore.life.cells.geometry import NOWHERE, Box
from lifecore.life.cells.levels import LEAF_LEVEL, Leaves, group_places, overlaid
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree, level_around, root_box

Operation = Callable[[Words, Words], Words]
"""A bitwise operation that gives 0 for two zeros."""

_EACH_ROW = 0x0101010101010101
_REVERSED_BYTES = np.packbits(
    np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little"
).astype(np.uint8)


def as_tree(plane: Cells) -> Tree:
    if isinstance(plane, Tree):
        return plane
    return Tree.from_bitmap(plane if isinstance(plane, Bitmap) else plane.window(plane.bounds()))


def combined(a: Tree, b: Tree, operation: Operation) -> Tree:
    level = max(a.level, b.level)
    leaves, levels = overlaid([(each.leaves, each.at_level(level).levels) for each in (a, b)])
    return Tree(operation(leaves[0], leaves[1]), levels).canonical()


def filled(box: Box) -> Tree:
    """Return a tree in which every cell of the box is alive."""
    root = root_box(top_level := level_around(box))
    # A node is the part of it that is alive, counted from its corner. A level has ten at most.
    nodes, levels = [NOWHERE, box.moved(-root.left, -root.top)], []
    for level in range(top_level - 1, LEAF_LEVEL - 1, -1):
        side, indexes = 1 << level, {NOWHERE: 0}
        corners, quarter = [(0, 0), (side, 0), (0, side), (side, side)], Box(0, 0, side, side)
        parts = (node.moved(-x, -y).overlap(quarter) for node in nodes for x, y in corners)
        children = [indexes.setdefault(each, len(indexes)) if each.area else 0 for each in parts]
        levels.append(np.array(children, np.uint32).reshape(-1, 4))
        nodes = list(indexes)
    leaves = [
        sum((1 << node.width) - 1 << node.left + 8 * y for y in range(node.top, node.bottom))
        for node in nodes
    ]
    return Tree(np.array(leaves, np.uint64), tuple(levels[::-1]))


def shifted(tree: Tree, dx: int, dy: int) -> Tree:
    """Return the tree moved. Each new node is cut from a square of four old ones of its size."""
    if not tree.bounds().area:
        return tree
    top_level = max(tree.level, level_around(tree.bounds().moved(dx, dy)))
    source = tree.at_level(top_level)
    squares = np.zeros((2, 2, 2), np.int64)
    squares[1, int(dy > 0), int(dx > 0)] = len(source.levels[-1]) - 1
    x, y = -dx % (1 << top_level), -dy % (1 << top_level)  # Where in its square a node is cut.
    levels = []
    for level in range(top_level - 1, LEAF_LEVEL - 1, -1):
        children = source.levels[level - LEAF_LEVEL][squares].reshape(-1, 2, 2, 2, 2)
        grids = children.transpose(0, 1, 3, 2, 4).reshape(-1, 4, 4).astype(np.int64)
        (left, x), (top, y) = divmod(x, 1 << level), divmod(y, 1 << level)
        corners = [(top + down, left + across) for down in (0, 1) for across in (0, 1)]
        squares = np.stack([grids[:, i : i + 2, j : j + 2] for i, j in corners], axis=1)
        squares = squares.reshape(-1, 2, 2) * np.outer([1, y > 0], [1, x > 0])
        rows = squares[:, :, 0] << 32 | squares[:, :, 1]
        lower, upper, indexes = group_places(rows[:, 1], rows[:, 0])
        levels.append(indexes.reshape(-1, 4).astype(np.uint32))
        squares = np.stack(np.divmod(np.stack((upper, lower), axis=1), 1 << 32), axis=2)
    return Tree(_cut_leaves(source.leaves[squares], x, y), tuple(levels[::-1])).canonical()


def mirrored(tree: Tree) -> Tree:
    """Return the tree with each x replaced by -1 - x."""
    leaves = _REVERSED_BYTES[np.ascontiguousarray(tree.leaves).view(np.uint8)].view(np.uint64)
    return Tree(leaves, tuple(branches.take([1, 0, 3, 2], axis=1) for branches in tree.levels))


def _cut_leaves(squares: Leaves, x: int, y: int) -> Leaves:
    """Return the leaf at (x, y) in each square of four leaves."""
    from_left = np.uint64(_EACH_ROW * (0xFF >> x))
    rows = squares[:, :, 0] >> np.uint64(x) & from_left
    rows |= squares[:, :, 1] << np.uint64(8 - x) & ~from_left
    cut: Leaves = rows[:, 0] >> np.uint64(8 * y) | rows[:, 1] << np.uint64(64 - 8 * y)
    return cut
