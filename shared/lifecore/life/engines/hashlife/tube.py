"""HashLife on a tube: the same idea in one dimension, with the dense kernel as its base case.

A segment's future is its middle half, up to a quarter of its length in generations later. The
kernel sees to the tube's edges, so they may wrap or be dead, and lie any distance apart.
"""

from collections.abc import Generator
from dataclasses import dataclass
from functools import partial
from math import inf

import numpy as np

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cells.geometry import NOWHERE, Box, Topology
from lifecore.life.cells.multistate import cropped, from_planes, from_states
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import level_around
from lifecore.life.engines.hashlife.protocol import OverBudget
from lifecore.life.engines.hashlife.segments import (
    LEAF_LENGTH,
    LEAF_LEVEL,
    Segment,
    Segments,
    Window,
    halves,
    to_bitmaps,
    to_tree,
    trees,
)
from lifecore.life.engines.memory import check_box, out_of_memory, table_bytes
from lifecore.life.kernel.grid import cells_of, grid_of
from lifecore.life.kernel.stepper import Stepper, relative_cost, threads_for
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop

# A segment, its level, how many generations on it is wanted, and the rule's phase at the start.
Subproblem = tuple[Segment | None, int, int, int]
Recursion = Generator[Subproblem, Segment | None, Segment | None]

_FUTURE_BYTES = 200
_JOIN_COST, _CALL_COST = 3_000_000, 10_000_000
_COPY_COST = 6  # Generations that could be stepped while a box is copied in and out.


class TubeLife:
    """The segments and known futures that all generations of one world share."""

    def __init__(
        self, rule: Rule, topology: Topology, limits: Limits, threads: int, check_stop: CheckStop
    ) -> None:
        self._check_stop = check_stop
        # A tube along y is transposed to run along x, and its rule with it.
        self.is_transposed = topology.width > 0
        self.limits, self.planes = limits, rule.planes
        self._grid_box = transposed(topology.box) if self.is_transposed else topology.box
        self._wraps, self._threads = topology.wraps, threads
        self._rule = rule.transposed() if self.is_transposed else rule
        self._phases = len(set(rule.phases()))
        self._stepper = Stepper(
            self._rule, wrap_y=self._wraps, emulate_b0=True, threads=threads, check_stop=check_stop
        )
        self._segments = Segments(rule.planes, limits, check_stop)
        self._futures: dict[Subproblem, Segment | None] = {}
        self._cost = 0

    def load(self, cells: Cells, generation: int = 0) -> "HashedTube":
        if trees(cells):
            return self._fitted(*self._segments.from_tree(self.oriented_trees(cells)), generation)
        bounds = transposed(cells.bounds()) if self.is_transposed else cells.bounds()
        window = self.oriented(partial(cropped, cells))
        return self._fitted(*self._segments.from_windows(window, bounds), generation)

    def oriented(self, window: Window) -> Window:
        """Return `window` as it is seen after the tube is transposed, if this one is."""

        def mirrored(box: Box) -> Cells:
            states = window(transposed(box)).states(transposed(box))
            return from_states(states.T, box.left, box.top, self.planes)

        return mirrored if self.is_transposed else window

    def oriented_trees(self, cells: Cells) -> Cells:
        if not self.is_transposed:
            return cells
        return from_planes(tree.transposed() for tree in trees(cells))

    def advance(self, start: "HashedTube", generations: int, most_cost: float) -> "HashedTube":
        # Only the middle half comes back, and cells may spread by one each generation.
        top, self._cost = max(start.level, generations.bit_length() + 1) + 2, 0
        root, phase = (
            self._resized(start.root, start.level, top),
            start.generation % self._phases,
        )
        future = self._solve((root, top, generations, phase), most_cost)
        return self._fitted(future, top - 1, start.generation + generations)

    def _fitted(self, root: Segment | None, level: int, generation: int) -> "HashedTube":
        bounds = root.bounds.moved(-(1 << level - 1)) if root else NOWHERE
        fit = max(level_around(bounds), LEAF_LEVEL + 1)
        return HashedTube(self, self._resized(root, level, fit), fit, generation, self._cost)

    def _resized(self, root: Segment | None, level: int, wanted: int) -> Segment | None:
        (west, east), join = halves(root), self._segments.join
        for wider in range(level, wanted):
            west, east = join(None, west, wider), join(east, None, wider)
        for _ in range(wanted, level):
            west, east = halves(west)[1], halves(east)[0]
        return join(west, east, wanted)

    def _solve(self, subproblem: Subproblem, most_cost: float) -> Segment | None:
        """Run the recursion on a stack of its own: it can be deeper than Python's."""
        stack, answer = [(subproblem, self._recurse(*subproblem))], None
        while stack:
            self._check_stop()
            if self._cost > most_cost:
                raise OverBudget
            asked, recursion = stack[-1]
            try:
                subproblem = recursion.send(answer)
            except StopIteration as finished:
                answer = self._futures[asked] = finished.value
                stack.pop()
                self._keep_within_limit()
                continue
            answer = self._futures.get(subproblem)
            if subproblem[0] and subproblem not in self._futures:
                stack.append((subproblem, self._recurse(*subproblem)))
        return answer

    def _recurse(
        self, segment: Segment | None, level: int, generations: int, phase: int
    ) -> Recursion:
        (west, east), join = halves(segment), self._segments.join
        if level == LEAF_LEVEL + 1:
            return self._step_leaves(west, east, generations, phase)
        self._cost += _JOIN_COST
        middle = join(halves(west)[1], halves(east)[0], level - 1)
        if not generations:
            return middle
        # The odd remainder goes first, so that the second half is a full future or none.
        first = (generations - 1) % (1 << level - 3) + 1
        a = yield west, level - 1, first, phase
        b = yield middle, level - 1, first, phase
        c = yield east, level - 1, first, phase
        phase = (phase + first) % self._phases
        west = yield join(a, b, level - 1), level - 1, generations - first, phase
        east = yield join(b, c, level - 1), level - 1, generations - first, phase
        return join(west, east, level - 1)

    def _step_leaves(
        self, west: Segment | None, east: Segment | None, generations: int, phase: int
    ) -> Segment | None:
        pair = self._segments.join(west, east, LEAF_LEVEL + 1)
        if not pair:
            return None
        box = self._reach(pair.bounds, generations)
        check_box(box, self.limits, self.planes)
        planes = [Bitmap.empty(box) for _ in range(self.planes)]
        for x, leaf in ((0, west), (LEAF_LENGTH, east)):
            for plane, part in zip(planes, leaf.planes if leaf else (), strict=False):
                plane.paste(Bitmap(part.box.moved(x), part.words))
        grid, parts = grid_of(from_planes(planes), self._rule, box), threads_for(box, self._threads)
        grid, _ = self._stepper.advance(
            grid, np.empty_like(grid), box.width, generations, parts=parts, generation=phase
        )
        updates = box.area * (generations + _COPY_COST) * relative_cost(self._rule) // parts
        self._cost += int(updates) + _CALL_COST + 5 * _JOIN_COST
        cells = cells_of(grid, self._rule, box)
        return self._segments.leaf(cells, Box(LEAF_LENGTH // 2, box.top, LEAF_LENGTH, box.height))

    def _reach(self, bounds: Box, generations: int) -> Box:
        """Return the rows of two leaves that cells in these bounds can get to."""
        top, bottom, tube = bounds.top - generations, bounds.bottom + generations, self._grid_box
        if self._wraps and (top < tube.top or bottom > tube.bottom):
            top, bottom = tube.top, tube.bottom
        top, bottom = max(top, tube.top), min(bottom, tube.bottom)
        return Box(0, top, 2 * LEAF_LENGTH, bottom - top)

    def _keep_within_limit(self) -> None:
        segments, limit = self._segments, table_bytes(self.limits)
        if segments.bytes_made + _FUTURE_BYTES * len(self._futures) > limit:
            while self._futures:  # One by one, as freeing a million segments takes seconds.
                self._check_stop()
                self._futures.popitem()
            segments.bytes_made = segments.bytes_held()
            if segments.bytes_made > limit * 3 // 4:
                raise out_of_memory(self.limits)


@dataclass(frozen=True, eq=False)
class HashedTube:
    life: TubeLife
    root: Segment | None
    level: int
    generation: int
    cost: int

    def after(self, generations: int, most_cost: float = inf) -> "HashedTube":
        return self.life.advance(self, generations, most_cost)

    def cells(self) -> Cells:
        life = self.life
        return life.oriented_trees(to_tree(self.root, self.level, life.planes, life.limits))

    def window(self, box: Box) -> Cells:
        return self.life.oriented(partial(to_bitmaps, self.root, self.level, self.life.planes))(box)

    def squares(self) -> int:
        return self.root.squares if self.root else 0

    def bounds(self) -> Box:
        if not self.root:
            return NOWHERE
        bounds = self.root.bounds.moved(-(1 << self.level - 1))
        return transposed(bounds) if self.life.is_transposed else bounds

    def fingerprint(self) -> int:
        return self.root.digest * weight(-self.root.bounds.left, 0) % PRIME if self.root else 0


def transposed(box: Box) -> Box:
    """Return the box where `Tree.transposed` puts this one's cells."""
    return Box(box.top - 1, box.left + 1, box.height, box.width)
