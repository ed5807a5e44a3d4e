"""HashLife on the plane: Gosper's algorithm, for every rule of range 1."""

from dataclasses import dataclass
from functools import cached_property
from itertools import count
from math import inf

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import bitmaps
from lifecore.life.cells.protocol import Cells
from lifecore.life.engines.hashlife import conversion, evolve
from lifecore.life.engines.hashlife.leaf_step import leaf_step_code
from lifecore.life.engines.hashlife.leaves import leaf_shape
from lifecore.life.engines.hashlife.protocol import OverBudget
from lifecore.life.engines.hashlife.statistics import HIGHEST_LEVEL, Statistics
from lifecore.life.engines.hashlife.store import Root, Store
from lifecore.life.engines.pieces import pieces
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
        self.store = Store(leaf_shape(rule), limits, check_stop)
        self.check_stop = check_stop
        self._leaf_step = leaf_step_code(rule, native_lanes())
        self._flashes = len(set(rule.phases())) > 1
        self._long_tags = count(_LONG_PART)
        self._longest_stride = 0  # None is set until a leap has been given up.
        self._cost = 0

    def load(self, cells: Cells, generation: int = 0) -> "HashedPlane":
        if not isinstance(cells.planes[0], Bitmap):
            return HashedPlane(self, conversion.from_tree(self.store, cells), generation)
        root = self.store.pin(0, self.store.table.leaf.level + 1)
        box = conversion.whole_leaves(self.store, cells.bounds().grown(1))
        for piece in pieces(box, self.check_stop):
            root = conversion.pasted(self.store, root, bitmaps(cells, piece))
        return HashedPlane(self, root, generation)

    def advance(self, root: Root, generation: int, goal: int, most_cost: float) -> "HashedPlane":
        """Return the cells at a later generation.

        It takes one leap, unless memory is so short that futures are lost before they are reused.
        Under a flashing background it leaps between even generations, and takes odd steps singly.
        """
        self._cost = 0
        while generation < goal and self.store.node(root):
            stride = min(goal - generation, self._longest_stride or goal - generation)
            is_odd = self._flashes and generation % 2 == 1
            if self._flashes:
                stride = 1 if is_odd else max(stride - stride % 2, 1)
            collections_before = self.store.collections
            future = self._leap(root, stride, is_odd, most_cost)
            if future is None:
                self._longest_stride = min(1 << stride.bit_length() - 2, _LONGEST_RETRY)
                continue
            if stride == self._longest_stride and self.store.collections == collections_before:
                self._longest_stride *= 2
            root, generation = future, generation + stride
        return HashedPlane(self, root, goal, self._cost)

    def _leap(self, root: Root, generations: int, is_odd: bool, most_cost: float) -> Root | None:
        # Only the middle half comes back, and cells may spread by one each generation.
        top, store = max(root.level, generations.bit_length() + 1) + 2, self.store
        schedules = self._schedules(generations, top, is_odd)
        frames = np.zeros((top + 1, evolve.FRAME), np.int32)
        frames[top, evolve.SUBJECT] = store.node(store.widened(root, top))
        level, scratch = top, np.empty(evolve.SCRATCH, np.int32)
        last_collection = store.collections + _COLLECTIONS_PER_LEAP
        while level <= top:
            self.check_stop()
            if self._cost > most_cost:
                raise OverBudget
            store.make_room(evolve.room_for_a_turn(store.table), frames.ravel())
            if store.collections > last_collection and generations > _SHORTEST_RETRY:
                return None
            level, work = evolve.evolve(
                store.table,
                self._leaf_step.addresses,
                frames,
                schedules,
                scratch,
                level,
                _WORK_BETWEEN_PAUSES,
            )
            self._cost += work * _WORK_COST
        return store.narrowed(store.pin(int(frames[top, evolve.SUBJECT]), top - 1))

    def _schedules(self, generations: int, top: int, is_odd: bool) -> NDArray[np.int64]:
        schedules = np.zeros((top + 1, evolve.SCHEDULE), np.int64)
        # A part is tagged by its generations, or if they do not fit, by a number not used before.
        tag = generations if generations < _LONG_PART else next(self._long_tags)
        tag = evolve.ODD_STEP if is_odd else tag
        for level in range(self.store.table.leaf.level + 2, top + 1):
            halves, part = divmod(generations, 1 << level - 3)
            schedules[level, evolve.FIRST_HALF] = tag if is_odd or part >= _LONG_PART else part
            schedules[level, evolve.SECOND_HALF] = evolve.FULL if halves & 1 else evolve.STAY
        schedules[top, evolve.WANTED], schedules[top, evolve.CURSOR] = tag, evolve.FRESH
        return schedules


@dataclass(frozen=True, eq=False)
class HashedPlane:
    life: HashLife
    root: Root
    generation: int
    cost: int = 0

    @cached_property
    def statistics(self) -> Statistics:
        if self.root.level <= HIGHEST_LEVEL and self.life.store.node(self.root):
            return self.life.store.statistics(self.root)
        cells = self.cells()
        # No more squares than cells are live, and a pattern so wide is mostly gliders.
        return Statistics(cells.bounds(), cells.digest(), cells.population())

    def after(self, generations: int, most_cost: float = inf) -> "HashedPlane":
        goal = self.generation + generations
        return self.life.advance(self.root, self.generation, goal, most_cost)

    def cells(self) -> Cells:
        return conversion.to_tree(self.life.store, self.root)

    def window(self, box: Box) -> Cells:
        return conversion.window(self.life.store, self.root, box)

    def squares(self) -> int:
        return self.statistics.squares

    def bounds(self) -> Box:
        return self.statistics.bounds

    def fingerprint(self) -> int:
        return self.statistics.digest * weight(-self.bounds().left, -self.bounds().top) % PRIME
