"""Rules of range 2 or more on the plane: a box for each group of cells that lies apart.

Neither tiles nor HashLife can step these rules, and one box around two ships that part would
grow with the square of their distance.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap, words_for
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cells.geometry import NOWHERE, Box, around
from lifecore.life.cells.levels import LEAF_LEVEL, stack
from lifecore.life.cells.multistate import MultiState, cropped, from_planes
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree
from lifecore.life.engines.dense import DenseStepper
from lifecore.life.engines.memory import out_of_memory, usable_bytes
from lifecore.life.engines.tiled.conversion import count_squares
from lifecore.life.engines.unbounded.box import Boxed, box_cost, box_fullness
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop

_MARGIN = 128  # How far cells may spread in a leap, unless they go further in one generation.
_LEAF = 1 << LEAF_LEVEL
_MARGINS_PER_GAP = 3  # Across a narrower strip of empty space, parts would soon be joined again.
_SQUARE_LEVEL = 8
_SQUARE_BYTES = 128 * 128 // 8
_LONGEST_SIDE = 1 << 62  # Places in a tree are counted in 64 bits.


@dataclass(frozen=True, eq=False)
class Islands:
    """Cells that never change, with the means to find their later generations."""

    blank: Board
    parts: tuple[Boxed, ...]
    stepper: DenseStepper
    limits: Limits

    @staticmethod
    def of(board: Board, limits: Limits, threads: int, check_stop: CheckStop) -> "Islands":
        whole = Boxed.of(board, limits, threads, check_stop)
        blank = replace(board, cells=Bitmap.empty(NOWHERE))
        live = board.cells.live if isinstance(board.cells, MultiState) else board.cells
        if not isinstance(live, Tree):
            return Islands(blank, tuple(_split(whole)), whole.stepper, limits)
        boxes = _boxes_in(live, limits)
        _check_memory(boxes, board, limits)
        parts = (_holding(whole, cropped(board.cells, box)) for box in boxes)
        return Islands(blank, tuple(parts), whole.stepper, limits)

    def cells(self) -> Cells:
        return _joined(self.parts) if self.parts else self.blank.cells

    def bounds(self) -> Box:
        return around(part.bounds() for part in self.parts)

    def fingerprint(self) -> int:
        """Return a hash of the shape, which moving does not change."""
        bounds, digest = self.bounds(), sum(part.cells().digest() for part in self.parts)
        return digest * weight(-bounds.left, -bounds.top) % PRIME

    def after(self, generations: int) -> "Islands":
        later, goal = self, self.blank.generation + generations
        while later.blank.generation < goal:
            later = later.leap(goal - later.blank.generation)
        return later

    def leap(self, most: int) -> "Islands":
        """Return the cells at most that far on. Parts that could meet by then are joined first."""
        if len(self.parts) == 1:
            stepped = [self.parts[0].leap(most)]
            generations = stepped[0].board.generation - self.blank.generation
        else:
            longest = max(_MARGIN // self.blank.rule.range, 1)
            generations = min(most, longest) if self.parts else most
            stepped = [part.after(generations) for part in self._out_of_reach(generations)]
        blank = replace(self.blank, generation=self.blank.generation + generations)
        parts = tuple(part for each in stepped for part in _split(each))
        return replace(self, blank=blank, parts=parts)

    def _out_of_reach(self, generations: int) -> list[Boxed]:
        """Return the cells as parts that cannot share so much as a leaf for that long."""
        margin = generations * self.blank.rule.range + _LEAF
        reaches = [part.bounds().grown(margin) for part in self.parts]
        groups = [[self.parts[at] for at in group] for group in _groups(reaches)]
        boxes = (around(part.bounds() for part in group) for group in groups)
        _check_memory(boxes, self.blank, self.limits)
        return [_holding(group[0], _joined(group)) for group in groups]


class GrowingIslands:
    """A `Direct` stepper for any rule on the plane."""

    activity = 1.0

    def __init__(self, now: Islands) -> None:
        self._now = now

    @property
    def generation(self) -> int:
        return self._now.blank.generation

    @property
    def fullness(self) -> float:
        now = self._now
        return sum(box_fullness(part.bounds(), now.blank.rule, now.limits) for part in now.parts)

    def cost(self, generations: int) -> int:
        return _cost(self._now, generations)

    def step(self, most: int) -> int:
        before, self._now = self._now, self._now.leap(most)
        return _cost(before, self.generation - before.blank.generation)

    def population(self) -> int:
        return sum(part.cells().population() for part in self._now.parts)

    def cells(self) -> Cells:
        return self._now.cells()

    def window(self, box: Box) -> Cells:
        return cropped(self.cells(), box)


def _cost(islands: Islands, generations: int) -> int:
    return sum(box_cost(islands.stepper, part.bounds(), generations) for part in islands.parts)


def _check_memory(boxes: Iterable[Box], board: Board, limits: Limits) -> None:
    if sum(box_fullness(box, board.rule, limits) for box in boxes) > 1:
        raise out_of_memory(limits)


def _holding(part: Boxed, cells: Cells) -> Boxed:
    return part if cells is part.cells() else Boxed(replace(part.board, cells=cells), part.stepper)


def _boxes_in(tree: Tree, limits: Limits) -> list[Box]:
    """Return boxes that do not overlap and hold all of the tree's cells."""
    bounds = tree.bounds()
    if not bounds.area:
        return []
    too_wide = max(bounds.width, bounds.height) > _LONGEST_SIDE
    if too_wide or count_squares(tree) * _SQUARE_BYTES > usable_bytes(limits):
        raise out_of_memory(limits)
    if tree.level <= _SQUARE_LEVEL:
        return [bounds]
    covered, columns, rows, _ = tree.cover(bounds, _SQUARE_LEVEL)
    side = 1 << _SQUARE_LEVEL
    squares = [
        Box(covered.left + side * column, covered.top + side * row, side, side)
        for column, row in zip(columns.tolist(), rows.tolist(), strict=True)
    ]
    groups = _groups([square.grown(_LEAF) for square in squares])
    return [around(squares[at] for at in group).overlap(bounds) for group in groups]


def _groups(boxes: Sequence[Box]) -> Iterator[list[int]]:
    """Yield the boxes' indexes, in groups that straight cuts through empty space keep apart."""
    pending = [list(range(len(boxes)))] if boxes else []
    while pending:
        group = pending.pop()
        cut = _cut(group, lambda at: (boxes[at].left, boxes[at].right))
        if len(cut) == 1:
            cut = _cut(group, lambda at: (boxes[at].top, boxes[at].bottom))
        if len(cut) == 1:
            yield group
        else:
            pending += cut


def _cut(group: list[int], span: Callable[[int], tuple[int, int]]) -> list[list[int]]:
    """Return the group in runs whose spans overlap."""
    runs: list[list[int]] = []
    end = 0
    for (start, stop), at in sorted((span(at), at) for at in group):
        if not runs or start >= end:
            runs.append([])
            end = stop
        runs[-1].append(at)
        end = max(end, stop)
    return runs


def _split(part: Boxed) -> list[Boxed]:
    """Return the part cut at its wide strips of empty rows, or else of columns; nothing if dead."""
    bounds, cells = part.bounds(), part.cells()
    gap = _MARGINS_PER_GAP * max(_MARGIN, part.board.rule.range)
    if max(bounds.width, bounds.height) <= gap:
        return [part] if bounds.area else []
    live = cells.live if isinstance(cells, MultiState) else cells
    assert isinstance(live, Bitmap)
    box = live.box
    boxes = [box.band(rows) for rows in _stretches(live.words.any(axis=1), gap)]
    if len(boxes) == 1:
        boxes = [
            Box(box.left + 64 * words.start, bounds.top, 64 * len(words), bounds.height)
            for words in _stretches(live.words.any(axis=0), words_for(gap))
        ]
    return [part] if len(boxes) == 1 else [_holding(part, cropped(cells, each)) for each in boxes]


def _stretches(occupied: NDArray[np.bool_] | np.bool_, gap: int) -> list[range]:
    """Return the stretches of occupied places that more than `gap` empty ones separate."""
    places = np.flatnonzero(occupied)
    cuts = [0, *(np.flatnonzero(np.diff(places) > gap) + 1), len(places)]
    return [range(int(places[first]), int(places[stop - 1]) + 1) for first, stop in pairwise(cuts)]


def _joined(parts: Sequence[Boxed]) -> Cells:
    if len(parts) == 1:
        return parts[0].cells()
    corner = around(part.bounds() for part in parts)
    digits = range(max(len(part.cells().planes) for part in parts))
    planes = ([part.cells().planes[digit : digit + 1] for part in parts] for digit in digits)
    return from_planes(_tree([each for own in plane for each in own], corner) for plane in planes)


def _tree(planes: list[Cells], corner: Box) -> Tree:
    """Return one tree of two-state cells that share no leaf, and lie within `corner`."""
    left, top = corner.left >> LEAF_LEVEL, corner.top - 1 >> LEAF_LEVEL
    tiles = []
    for plane in planes:
        assert isinstance(plane, Bitmap)
        # Moved by whole leaves, so that places fit in 64 bits however far out the cells are.
        near = Bitmap(plane.box.moved(-_LEAF * left, -_LEAF * top), plane.words)
        tiles.append(Tree.from_bitmap(near).tiles())
    xs, ys, leaves = map(np.concatenate, zip(*tiles, strict=True))
    return Tree(*stack(leaves, xs >> LEAF_LEVEL, ys - 1 >> LEAF_LEVEL, (left, top)))
