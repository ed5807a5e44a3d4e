"""HashLife on the plane: Gosper's algorithm, with leaves of 32x32 cells."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import count

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.tree import Tree, in_cells, in_nodes
from lifecore.life.engines.dense import DenseStepper
from lifecore.life.engines.hashlife import evolve
from lifecore.life.engines.hashlife.leaf_step import leaf_step_code
from lifecore.life.engines.hashlife.node_table import LEAF_LEVEL
from lifecore.life.engines.hashlife.statistics import Statistics
from lifecore.life.engines.hashlife.store import Root, Store
from lifecore.life.engines.pieces import Window, pieces, window_in_pieces
from lifecore.life.kernel.sweep import native_lanes
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop, never_stop

_WORK_BETWEEN_PAUSES = 100_000  # Work can be stopped only when compiled code returns.
_WORK_COST = 70_000  # One branch or one base case takes about as long as this many cell updates.
_LONG_PART = 1 << 30
_COLLECTIONS_PER_LEAP = 8
_SHORTEST_RETRY, _LONGEST_RETRY = 32, 1 << 24


class HashLife:
    """The nodes and known futures that all generations of one world share."""

    def __init__(self, rule: Rule, limits: Limits, check_stop: CheckStop = never_stop) -> None:
        self.store = Store(limits, check_stop)
        self.check_stop = check_stop
        self._leaf_step = leaf_step_code(rule, native_lanes())
        self._long_tags = count(_LONG_PART)
        self._longest_stride = 0  # None is set until a leap has been given up.
        self._work = 0

    def load(self, cells: Bitmap | Tree) -> "HashedPlane":
        if isinstance(cells, Tree):
            return HashedPlane(self, self.store.load(cells))
        empty, box = self.store.pin(0, LEAF_LEVEL + 1), _whole_leaves(cells.bounds().grown(1))
        return HashedPlane(self, self.pasted(empty, box, cells.window))

    def pasted(self, root: Root, box: Box, window: Window) -> Root:
        """Return the root with a box of whole leaves replaced by what `window` gives."""
        for piece in pieces(box, self.check_stop):
            root = self.store.pasted(root, window(piece))
        return root

    def advance(self, root: Root, generations: int) -> "HashedPlane":
        """Return the cells that many generations on.

        It takes one leap, unless memory is so short that futures are lost before they are reused.
        """
        work_before = self._work
        while generations and self.store.node(root):
            stride = min(generations, self._longest_stride or generations)
            collections_before = self.store.collections
            future = self._leap(root, stride)
            if future is None:
                self._longest_stride = min(1 << stride.bit_length() - 2, _LONGEST_RETRY)
                continue
            if stride == self._longest_stride and self.store.collections == collections_before:
                self._longest_stride *= 2
            root, generations = future, generations - stride
        return HashedPlane(self, root, (self._work - work_before) * _WORK_COST)

    def _leap(self, root: Root, generations: int) -> Root | None:
        # Only the middle half comes back, and cells may spread by one each generation.
        top, store = max(root.level, generations.bit_length() + 1) + 2, self.store
        schedules = self._schedules(generations, top)
        frames = np.zeros((top + 1, evolve.FRAME), np.int32)
        frames[top, evolve.SUBJECT] = store.node(store.widened(root, top))
        level, scratch = top, np.empty(evolve.SCRATCH, np.int32)
        last_collection = store.collections + _COLLECTIONS_PER_LEAP
        while level <= top:
            self.check_stop()
            store.make_room(evolve.ROOM, frames.ravel())
            if store.collections > last_collection and generations > _SHORTEST_RETRY:
                return None
            level, work = evolve.evolve(
                store.table,
                self._leaf_step.address,
                frames,
                schedules,
                scratch,
                level,
                _WORK_BETWEEN_PAUSES,
            )
            self._work += work
        return store.narrowed(store.pin(int(frames[top, evolve.SUBJECT]), top - 1))

    def _schedules(self, generations: int, top: int) -> NDArray[np.int64]:
        schedules = np.zeros((top + 1, evolve.SCHEDULE), np.int64)
        # A part is tagged by its generations, or if they do not fit, by a number not used before.
        tag = generations if generations < _LONG_PART else next(self._long_tags)
        for level in range(evolve.LOWEST_LEVEL, top + 1):
            halves, part = divmod(generations, 1 << level - 3)
            schedules[level, evolve.FIRST_HALF] = part if part < _LONG_PART else tag
            schedules[level, evolve.SECOND_HALF] = evolve.FULL if halves & 1 else evolve.STAY
        schedules[top, evolve.WANTED], schedules[top, evolve.CURSOR] = tag, evolve.FRESH
        return schedules


@dataclass(frozen=True, eq=False)
class HashedPlane:
    life: HashLife
    root: Root
    cost: int = 0

    @cached_property
    def statistics(self) -> Statistics:
        return self.life.store.statistics(self.root)

    def after(self, generations: int) -> "HashedPlane":
        return self.life.advance(self.root, generations)

    def after_split(self, generations: int, dense: DenseStepper) -> "HashedPlane":
        """Step the active region on the dense kernel, and only what lies round it on HashLife.

        No change travels faster than a cell a generation. So HashLife, with the region left out,
        is right except near the region, and the kernel, with a wider box, is right just there.
        """
        if not self.statistics.active_region.area:
            return self.after(generations)
        life, (hole, near, wide) = (
            self.life,
            split_boxes(self.statistics.active_region, generations),
        )
        start = window_in_pieces(partial(life.store.window, self.root), wide, life.check_stop)
        middle = dense.step(start, generations)
        rest = life.advance(life.pasted(self.root, hole, Bitmap.empty), generations)
        return HashedPlane(life, life.pasted(rest.root, near, middle.window), rest.cost)

    def tree(self) -> Tree:
        return self.life.store.tree(self.root)

    def window(self, box: Box) -> Bitmap:
        return self.life.store.window(self.root, _whole_leaves(box)).window(box)

    def bounds(self) -> Box:
        return self.statistics.bounds

    def fingerprint(self) -> int:
        return self.statistics.digest * weight(-self.bounds().left, -self.bounds().top) % PRIME


def split_boxes(active_region: Box, generations: int) -> tuple[Box, Box, Box]:
    """Return what HashLife leaves out, what that spoils, and what decides the spoilt part."""
    hole = _whole_leaves(active_region)
    near = _whole_leaves(hole.grown(generations))
    return hole, near, _whole_leaves(near.grown(generations))


def _whole_leaves(box: Box) -> Box:
    return in_cells(in_nodes(box, LEAF_LEVEL), LEAF_LEVEL)
