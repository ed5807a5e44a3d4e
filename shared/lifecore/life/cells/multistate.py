"""Cells with more than two states, as bit planes: plane k holds binary digit k of each state."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import combined
from lifecore.life.cells.geometry import Box, Viewport, around
from lifecore.life.cells.levels import Branches, Leaves, overlaid
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree


@dataclass(frozen=True, eq=False)
class MultiState:
    """Two or more planes: all bitmaps of one box, or all trees. A cell not in state 0 is live."""

    planes: tuple[Bitmap, ...] | tuple[Tree, ...]

    @cached_property
    def live(self) -> Bitmap | Tree:
        """The cells that are not in state 0."""
        bitmaps = [plane for plane in self.planes if isinstance(plane, Bitmap)]
        if bitmaps:
            return Bitmap(bitmaps[0].box, reduce(np.bitwise_or, (each.words for each in bitmaps)))
        leaves, levels = shared_tree(self)
        return Tree(np.bitwise_or.reduce(leaves), levels)

    def population(self) -> int:
        return self.live.population()

    def digest(self) -> int:
        return combined(plane.digest() for plane in self.planes)

    def bounds(self) -> Box:
        return around(plane.bounds() for plane in self.planes)

    def window(self, box: Box) -> Bitmap:
        first, *others = (plane.window(box) for plane in self.planes)
        for other in others:
            np.bitwise_or(first.words, other.words, out=first.words)
        return first

    def states(self, box: Box) -> NDArray[np.uint8]:
        result = self.planes[0].states(box)
        for digit, plane in enumerate(self.planes[1:], 1):
            result |= plane.states(box) * np.uint8(1 << digit)
        return result

    def density_map(self, view: Viewport) -> NDArray[np.float32]:
        return self.live.density_map(view)


def from_planes(planes: Iterable[Cells]) -> Cells:
    """Return the cells whose states have these two-state cells as digits, the lowest first."""
    given = tuple(planes)
    if len(given) == 1:
        return given[0]
    bitmaps = tuple(plane for plane in given if isinstance(plane, Bitmap))
    if len(bitmaps) < len(given):
        return MultiState(tuple(map(_as_tree, given)))
    box = around(bitmap.box for bitmap in bitmaps)
    return MultiState(tuple(each if each.box == box else each.window(box) for each in bitmaps))


def from_states(states: NDArray[np.uint8], left: int = 0, top: int = 0, planes: int = 1) -> Cells:
    """Return the cells of an array of states, as bitmaps: at least that many planes."""
    count = max(int(states.max(initial=0)).bit_length(), planes)
    return from_planes(Bitmap.from_array(states & 1 << digit, left, top) for digit in range(count))


def bitmaps(cells: Cells, box: Box, count: int = 1) -> tuple[Bitmap, ...]:
    """Return a new bitmap of `box` for each plane, and empty ones to make at least `count`."""
    given = [plane.window(box) for plane in cells.planes]
    return (*given, *(Bitmap.empty(box) for _ in range(count - len(given))))


def cropped(cells: Cells, box: Box) -> Cells:
    """Return the cells of exactly `box`, with their states, as bitmaps."""
    return from_planes(bitmaps(cells, box))


def shared_tree(cells: Cells, count: int = 1) -> tuple[Leaves, tuple[Branches, ...]]:
    """Return one tree for all planes: a row of leaves for each, at least `count`, and the levels.

    `from_shared_tree` is the reverse.
    """
    trees = [_as_tree(plane) for plane in cells.planes]
    if all(tree.levels is trees[0].levels for tree in trees):
        leaves, levels = np.stack([tree.leaves for tree in trees]), trees[0].levels
    else:
        level = max(tree.level for tree in trees)
        leaves, levels = overlaid([(tree.leaves, tree.at_level(level).levels) for tree in trees])
    return np.pad(leaves, ((0, max(count - len(leaves), 0)), (0, 0))), levels


def from_shared_tree(leaves: Leaves | Sequence[Leaves], levels: tuple[Branches, ...]) -> Cells:
    return from_planes(Tree(np.ascontiguousarray(row), levels) for row in leaves)


def _as_tree(plane: Cells) -> Tree:
    if isinstance(plane, Tree):
        return plane
    return Tree.from_bitmap(plane if isinstance(plane, Bitmap) else plane.window(plane.bounds()))
