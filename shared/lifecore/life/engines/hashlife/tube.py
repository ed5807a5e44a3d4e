"""HashLife on a tube: the same idea in one dimension, with the dense kernel as its base case.

A segment's future is its middle half, up to a quarter of its length in generations later. The
kernel sees to the tube's edges, so they may wrap or be dead, and lie any distance apart.
"""

from collections.abc import Generator
from dataclasses import dataclass
from functools import partial

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cells.geometry import NOWHERE, Box, Topology
from lifecore.life.cells.tree import Tree, level_around
from lifecore.life.engines.dense import DenseStepper
from lifecore.life.engines.hashlife.segments import (
    LEAF_LENGTH,
    LEAF_LEVEL,
    Segment,
    Segments,
    halves,
    to_bitmap,
    to_tree,
)
from lifecore.life.engines.memory import check_box, out_of_memory
from lifecore.life.engines.pieces import Window
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop

# A segment, its level, and how many generations on it is wanted.
Subproblem = tuple[Segment | None, int, int]
Recursion = Generator[Subproblem, Segment | None, Segment | None]

_FUTURE_BYTES = 200
_JOIN_COST = 3_000_000


class TubeLife:
    """The segments and known futures that all generations of one world share."""

    def __init__(
        self, rule: Rule, topology: Topology, limits: Limits, threads: int, check_stop: CheckStop
    ) -> None:
        self._check_stop = check_stop
        # Life-like rules have no direction, so a tube along y is transposed to run along x.
        self.is_transposed = topology.width > 0
        self.limits = limits
        self._grid_box = transposed(topology.box) if self.is_transposed else topology.box
        self._dense = DenseStepper(
            rule, self._grid_box, topology.wraps, limits, threads, check_stop
        )
        self._segments = Segments(limits, check_stop)
        self._futures: dict[Subproblem, Segment | None] = {}
        self._cost = 0

    def load(self, cells: Bitmap | Tree) -> "HashedTube":
        if isinstance(cells, Tree):
            tree = cells.transposed() if self.is_transposed else cells
            return self._fitted(*self._segments.from_tree(tree))
        bounds = transposed(cells.bounds()) if self.is_transposed else cells.bounds()
        return self._fitted(*self._segments.from_windows(self.oriented(cells.window), bounds))

    def oriented(self, window: Window) -> Window:
        """Return `window` as it is seen after the tube is transposed, if this one is."""

        def mirrored(box: Box) -> Bitmap:
            return Bitmap.from_array(window(transposed(box)).to_array().T, box.left, box.top)

        return mirrored if self.is_transposed else window

    def advance(self, root: Segment | None, level: int, generations: int) -> "HashedTube":
        # Only the middle half comes back, and cells may spread by one each generation.
        top, self._cost = max(level, generations.bit_length() + 1) + 2, 0
        return self._fitted(
            self._solve((self._resized(root, level, top), top, generations)), top - 1
        )

    def _fitted(self, root: Segment | None, level: int) -> "HashedTube":
        bounds = root.bounds.moved(-(1 << level - 1)) if root else NOWHERE
        fit = max(level_around(bounds), LEAF_LEVEL + 1)
        return HashedTube(self, self._resized(root, level, fit), fit, self._cost)

    def _resized(self, root: Segment | None, level: int, wanted: int) -> Segment | None:
        (west, east), join = halves(root), self._segments.join
        for wider in range(level, wanted):
            west, east = join(None, west, wider), join(east, None, wider)
        for _ in range(wanted, level):
            west, east = halves(west)[1], halves(east)[0]
        return join(west, east, wanted)

    def _solve(self, subproblem: Subproblem) -> Segment | None:
        """Run the recursion on a stack of its own: it can be deeper than Python's."""
        stack, answer = [(subproblem, self._recurse(*subproblem))], None
        while stack:
            self._check_stop()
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

    def _recurse(self, segment: Segment | None, level: int, generations: int) -> Recursion:
        (west, east), join = halves(segment), self._segments.join
        if level == LEAF_LEVEL + 1:
            return self._step_leaves(west, east, generations)
        self._cost += _JOIN_COST
        middle = join(halves(west)[1], halves(east)[0], level - 1)
        if not generations:
            return middle
        # The odd remainder goes first, so that the second half is a full future or none.
        first = (generations - 1) % (1 << level - 3) + 1
        a = yield west, level - 1, first
        b = yield middle, level - 1, first
        c = yield east, level - 1, first
        west = yield join(a, b, level - 1), level - 1, generations - first
        east = yield join(b, c, level - 1), level - 1, generations - first
        return join(west, east, level - 1)

    def _step_leaves(
        self, west: Segment | None, east: Segment | None, generations: int
    ) -> Segment | None:
        pair = self._segments.join(west, east, LEAF_LEVEL + 1)
        if not pair:
            return None
        reach = self._dense.reach(pair.bounds, generations)
        box = Box(0, reach.top, 2 * LEAF_LENGTH, reach.height)
        check_box(box, self.limits)
        bitmap = Bitmap.empty(box)
        by_leaf = bitmap.words.reshape(box.height, 2, -1)
        for side, leaf in enumerate((west, east)):
            if leaf and leaf.cells:
                by_leaf[leaf.bounds.top - box.top :][: leaf.bounds.height, side] = leaf.cells.words
        self._cost += self._dense.cost(box, generations) + 5 * _JOIN_COST
        return self._segments.leaf(self._dense.step(bitmap, generations), LEAF_LENGTH // 2)

    def _keep_within_limit(self) -> None:
        segments, limit = self._segments, self.limits.hashlife_bytes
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
    cost: int

    def after(self, generations: int) -> "HashedTube":
        return self.life.advance(self.root, self.level, generations)

    def tree(self) -> Tree:
        tree = to_tree(self.root, self.level, self.life.limits)
        return tree.transposed() if self.life.is_transposed else tree

    def window(self, box: Box) -> Bitmap:
        return self.life.oriented(partial(to_bitmap, self.root, self.level))(box)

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
