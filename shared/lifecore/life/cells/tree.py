"""Live cells as a quadtree whose equal parts may be shared, so that any size fits in memory."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells import tree_sums
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cells.geometry import NOWHERE, Box, Viewport
from lifecore.life.cells.levels import (
    LEAF_LEVEL,
    Branches,
    Leaves,
    Places,
    distinct,
    reachable,
    resized,
    stack,
)

_EAST, _SOUTH = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])

# For each side: the children along it, the children opposite, and a leaf's lines from that side.
_COLUMNS = [0x0101010101010101 << x for x in range(8)]
_ROWS = [0xFF << 8 * y for y in range(8)]
_SIDES = (
    ([0, 2], [1, 3], _COLUMNS),
    ([0, 1], [2, 3], _ROWS),
    ([1, 3], [0, 2], _COLUMNS[::-1]),
    ([2, 3], [0, 1], _ROWS[::-1]),
)


def root_box(level: int) -> Box:
    """Return where a root lies. The one-row offset is Macrocell's."""
    half = 1 << level - 1
    return Box(-half, 1 - half, 2 * half, 2 * half)


def level_around(box: Box) -> int:
    """Return the level of the smallest root that holds the box."""
    reach = max(-box.left, box.right, 1 - box.top, box.bottom - 1, 1 << LEAF_LEVEL)
    return (reach - 1).bit_length() + 1


def in_nodes(box: Box, level: int) -> Box:
    """Return the columns and rows of the nodes of that level that the box touches."""
    left, top = box.left >> level, box.top - 1 >> level
    return Box(left, top, -(-box.right >> level) - left, -(1 - box.bottom >> level) - top)


def in_cells(nodes: Box, level: int) -> Box:
    left, top = nodes.left << level, (nodes.top << level) + 1
    return Box(left, top, nodes.width << level, nodes.height << level)


@dataclass(frozen=True, eq=False)
class Tree:
    """A leaf is 8x8, with cell (x, y) at bit 8 * y + x. A node of level k is 2^k cells across.

    Each row of `levels[i]` is a node of level 4 + i: its nw, ne, sw and se children, as indexes
    into the level below, or into `leaves`. Index 0 is always empty. The root is the last row of
    the last level, and covers `root_box(level)`.
    """

    leaves: Leaves
    levels: tuple[Branches, ...]

    @staticmethod
    def from_bitmap(bitmap: Bitmap) -> "Tree":
        box = bitmap.box
        column, row = box.left >> 3, box.top - 1 >> 3
        across, down = (box.width + 14) // 8, (box.height + 14) // 8
        lines = bitmap.window(Box(8 * column, 8 * row + 1, 8 * across, 8 * down)).words
        by_leaf = lines.view(np.uint8)[:, :across].reshape(down, 8, across).transpose(0, 2, 1)
        leaves = np.ascontiguousarray(by_leaf).view(np.uint64)[:, :, 0]
        rows, columns = np.nonzero(leaves)
        return Tree(*stack(leaves[rows, columns], columns, rows, (column, row)))

    @property
    def level(self) -> int:
        return LEAF_LEVEL + len(self.levels)

    def canonical(self) -> "Tree":
        """Return the same cells in the fewest nodes. Equal cells give equal arrays."""
        fitted = self.at_level(level_around(self.bounds()))
        return Tree(*distinct(*reachable(fitted.leaves, fitted.levels)))

    def at_level(self, level: int) -> "Tree":
        """Return the cells that lie in `root_box(level)`, under a root of that level."""
        return Tree(self.leaves, resized(self.levels, level - LEAF_LEVEL))

    def transposed(self) -> "Tree":
        """Return the tree mirrored in the root's diagonal, which swaps x with y - 1."""
        bits = np.unpackbits(self.leaves.view(np.uint8), bitorder="little").reshape(-1, 8, 8)
        leaves = np.packbits(bits.transpose(0, 2, 1).ravel(), bitorder="little").view(np.uint64)
        return Tree(leaves, tuple(branches.take([0, 2, 1, 3], axis=1) for branches in self.levels))

    def tiles(self) -> tuple[Places, Places, Leaves]:
        """Return the x and y of each live leaf's corner, and the leaves, sorted by y then x."""
        covered, columns, rows, nodes = self.cover(self.bounds(), LEAF_LEVEL)
        order = np.lexsort((columns, rows))
        xs, ys = 8 * (columns + (covered.left >> 3)), 8 * (rows + (covered.top >> 3)) + 1
        return xs[order], ys[order], self.leaves[nodes[order]]

    @property
    def planes(self) -> tuple["Tree"]:
        return (self,)

    def population(self) -> int:
        return tree_sums.population(self.leaves, self.levels)

    def digest(self) -> int:
        root = root_box(self.level)
        return tree_sums.digest(self.leaves, self.levels) * weight(root.left, root.top) % PRIME

    def bounds(self) -> Box:
        return self._bounds

    def window(self, box: Box) -> Bitmap:
        covered, columns, rows, nodes = self.cover(box, LEAF_LEVEL)
        bitmap = Bitmap.empty(covered)
        lines = bitmap.words.view(np.uint8)
        by_leaf = lines.reshape(covered.height // 8, 8, lines.shape[1])
        by_leaf[rows, :, columns] = self.leaves[nodes].view(np.uint8).reshape(-1, 8)
        return bitmap.window(box)

    def states(self, box: Box) -> NDArray[np.uint8]:
        return self.window(box).to_array().view(np.uint8)

    def bits_at(self, xs: Places, ys: Places) -> Leaves:
        """Return 1 or 0 for each of those places under the root."""
        ys = ys - 1
        nodes = self.levels[-1][-1][2 * (ys >= 0) + (xs >= 0)]
        for bit in reversed(range(LEAF_LEVEL, self.level - 1)):
            nodes = self.levels[bit - LEAF_LEVEL][nodes, 2 * (ys >> bit & 1) + (xs >> bit & 1)]
        bits: Leaves = self.leaves[nodes] >> (8 * (ys & 7) + (xs & 7)).view(np.uint64)
        return bits & np.uint64(1)

    def density_map(self, view: Viewport) -> NDArray[np.float32]:
        level = view.scale.bit_length() - 1
        if level < LEAF_LEVEL:
            return self.window(view.box).density_map(view)
        if level >= self.level:
            return self.at_level(level + 1).density_map(view)
        # A node the size of a pixel straddles up to four, and all are cut in the same place.
        covered, columns, rows, nodes = self.cover(view.box, level)
        cut = (view.left - covered.left, view.top - covered.top)
        parts = tree_sums.densities(self.leaves, self.levels[: level - LEAF_LEVEL], nodes, *cut)
        pixels = np.zeros((view.rows + 2, view.columns + 2), np.float32)
        for part in range(4):
            pixels[rows + part // 2, columns + part % 2] += parts[:, part]
        return pixels[1:-1, 1:-1]

    def cover(self, box: Box, level: int) -> tuple[Box, Places, Places, NDArray[np.uint32]]:
        """Return the box widened to whole nodes of that level, and the live nodes in it.

        They come as three arrays: their columns, their rows and their indexes.
        """
        nodes, columns, rows, above = self.levels[-1][-1], _EAST, _SOUTH, Box(-1, -1, 2, 2)
        for at in range(self.level - 1, level - 1, -1):
            # Places count from the first node in the box, so they stay small at any depth.
            span = in_nodes(box, at)
            if not span.overlap(above).area:
                nodes, columns, rows = nodes[:0], columns[:0], rows[:0]
                break
            columns, rows = columns + (above.left - span.left), rows + (above.top - span.top)
            inside = (columns >= 0) & (columns < span.width) & (rows >= 0) & (rows < span.height)
            kept = inside & self._alive[at - LEAF_LEVEL][nodes]
            nodes, columns, rows = nodes[kept], columns[kept], rows[kept]
            if at > level:
                above = Box(2 * span.left, 2 * span.top, 2 * span.width, 2 * span.height)
                nodes = self.levels[at - LEAF_LEVEL - 1][nodes].ravel()
                columns = (2 * columns[:, None] + _EAST).ravel()
                rows = (2 * rows[:, None] + _SOUTH).ravel()
        return in_cells(in_nodes(box, level), level), columns, rows, nodes

    @cached_property
    def _alive(self) -> list[NDArray[np.bool_]]:
        """Which nodes hold a live cell, from the leaves up: a file may spell out empty ones."""
        alive = [self.leaves != 0]
        for branches in self.levels:
            alive.append(alive[-1].take(branches).view(np.uint32)[:, 0] != 0)
        return alive

    @cached_property
    def _bounds(self) -> Box:
        if not self._alive[-1][-1]:
            return NOWHERE
        left, top, right, bottom = (self._margin(*side) for side in _SIDES)
        root = root_box(self.level)
        width, height = root.width - left - right, root.height - top - bottom
        return Box(root.left + left, root.top + top, width, height)

    def _margin(self, near: list[int], far: list[int], lines: list[int]) -> int:
        """Return how far the first live cell is from one side of the root."""
        nodes, margin = np.array([len(self.levels[-1]) - 1], np.uint32), 0
        for branches, alive in zip(self.levels[::-1], self._alive[-2::-1], strict=True):
            children = branches[nodes]
            nodes, margin = children[:, near], 2 * margin
            if not alive[nodes].any():
                nodes, margin = children[:, far], margin + 1
            nodes = np.unique(nodes)
        merged = int(np.bitwise_or.reduce(self.leaves[nodes]))
        return 8 * margin + next(index for index, line in enumerate(lines) if merged & line)
