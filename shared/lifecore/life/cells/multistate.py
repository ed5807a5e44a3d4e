"""Cells with more than two states, as bit planes: plane k holds binary digit k of each state."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Bitmap, Words
from lifecore.life.cells.digest import combined
from lifecore.life.cells.geometry import Box, Viewport, around
from lifecore.life.cells.levels import Branches, Leaves, Places, overlaid
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree, level_around

_SMALL_AREA = 1 << 24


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
        planes: Sequence[Cells] = self.planes
        result = planes[0].states(box)
        for digit, plane in enumerate(planes[1:], 1):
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
    box = around(bitmap.box for bitmap in bitmaps)
    far_apart = box.area > max(_SMALL_AREA, 4 * sum(bitmap.box.area for bitmap in bitmaps))
    if len(bitmaps) < len(given) or far_apart:
        return MultiState(tuple(map(_as_tree, given)))
    if all(each.box == bitmaps[0].box for each in bitmaps):
        return MultiState(bitmaps)
    return MultiState(tuple(each.window(box) for each in bitmaps))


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


def in_state(cells: Cells, state: int) -> Cells:
    """Return the cells that are in that state, which is not 0, as two-state cells."""
    planes, rebuild = _as_words(cells)
    digits = (words if state >> digit & 1 else ~words for digit, words in enumerate(planes))
    found = reduce(np.bitwise_and, digits)
    return rebuild(np.zeros_like(found) if state >> len(planes) else found)


def states_at(cells: Cells) -> Callable[[Places, Places], NDArray[np.uint8]]:
    """Return a function that gives the states at places (xs, ys) within the cells' bounds."""
    level = level_around(cells.bounds())
    planes = [each.at_level(level) if isinstance(each, Tree) else each for each in cells.planes]

    def look_up(xs: Places, ys: Places) -> NDArray[np.uint8]:
        states = np.zeros(len(xs), np.uint8)
        for digit, plane in enumerate(planes):
            assert isinstance(plane, Bitmap | Tree)
            states |= plane.bits_at(xs, ys).astype(np.uint8) << digit
        return states

    return look_up


def highest_state(cells: Cells) -> int:
    planes, rebuild = _as_words(cells)
    highest, candidates = 0, ~np.zeros_like(planes[0])
    for digit, words in reversed(list(enumerate(planes))):
        if rebuild(narrowed := candidates & words).bounds().area:
            highest, candidates = highest | 1 << digit, narrowed
    return highest


def below_state(cells: Cells, states: int) -> Cells:
    """Return only the cells that a rule of that many states can hold."""
    planes, rebuild = _as_words(cells)
    last, above = states - 1, np.zeros_like(planes[0])
    if last >> len(planes):
        return cells
    for digit, words in enumerate(planes):
        above = above & words if last >> digit & 1 else above | words
    return from_planes(rebuild(words & ~above) for words in planes[: last.bit_length()])


def _as_words(cells: Cells) -> tuple[list[Words], Callable[[Words], Cells]]:
    """Return the planes as arrays that line up, and the way from such an array back to cells."""
    given = [plane for plane in cells.planes if isinstance(plane, Bitmap)]
    if given:
        return [plane.words for plane in given], lambda words: Bitmap(given[0].box, words)
    leaves, levels = shared_tree(cells)
    return list(leaves), lambda words: Tree(words, levels)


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
