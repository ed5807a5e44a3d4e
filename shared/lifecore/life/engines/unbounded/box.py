"""The kernel on a box that follows the live cells: for tubes, young soups and islands."""

from dataclasses import dataclass, replace
from functools import cached_property

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap, words_for
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cells.geometry import Box, around
from lifecore.life.cells.multistate import cropped
from lifecore.life.cells.protocol import Cells
from lifecore.life.engines.dense import DenseStepper, bounds_from_edges
from lifecore.life.engines.memory import usable_bytes
from lifecore.life.kernel.wavefront import DEPTH
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop, never_stop

_SIDES_PER_MARGIN = 48  # A large box is dear to copy, so it takes longer leaps.
_COPIES = 4  # As `memory.check_box` counts them.


@dataclass(frozen=True, eq=False)
class Boxed:
    """A board that never changes, with the means to find its later generations."""

    board: Board
    stepper: DenseStepper

    @staticmethod
    def of(board: Board, limits: Limits, threads: int, check_stop: CheckStop) -> "Boxed":
        grid, wraps = board.topology.box, board.topology.wraps
        return Boxed(board, DenseStepper(board.rule, grid, wraps, limits, threads, check_stop))

    def cells(self) -> Cells:
        return self.board.cells

    def bounds(self) -> Box:
        return self._bounds

    def fingerprint(self) -> int:
        """Return a hash of the shape, which moving along an unbounded axis does not change."""
        topology, bounds = self.board.topology, self._bounds
        back = weight(0 if topology.width else -bounds.left, 0 if topology.height else -bounds.top)
        return self.board.cells.digest() * back % PRIME

    def after(self, generations: int) -> "Boxed":
        later, goal = self, self.board.generation + generations
        while later.board.generation < goal:
            later = later.leap(goal - later.board.generation)
        return later

    def leap(self, most: int) -> "Boxed":
        """Return the board at most that far on, by one copy into a larger box."""
        board, cells, generations = self.board, self.board.cells, most
        if self._bounds.area:
            margin = min(self._bounds.width, self._bounds.height) // _SIDES_PER_MARGIN
            longest = max(self.stepper.step_size(self._bounds), margin // board.rule.range)
            generations = min(most, longest)
            cells = self.stepper.advance(cells, self._bounds, generations, board.generation)
        later = replace(board, cells=cells, generation=board.generation + generations)
        return Boxed(later, self.stepper)

    @cached_property
    def _bounds(self) -> Box:
        planes = self.board.cells.planes
        return around(
            bounds_from_edges(each) if isinstance(each, Bitmap) else each.bounds()
            for each in planes
        )


class GrowingBox:
    """A `Direct` stepper for any rule and any unbounded grid."""

    activity = 1.0

    def __init__(self, board: Board, limits: Limits, threads: int, check_stop: CheckStop) -> None:
        self._now, self._limits = Boxed.of(board, limits, threads, check_stop), limits

    @property
    def generation(self) -> int:
        return self._now.board.generation

    @property
    def fullness(self) -> float:
        return box_fullness(self._now.bounds(), self._now.board.rule, self._limits)

    def bounds(self) -> Box:
        return self._now.bounds()

    def cost(self, generations: int) -> int:
        return box_cost(self._now.stepper, self._now.bounds(), generations)

    def step(self, most: int) -> int:
        before, self._now = self._now, self._now.leap(most)
        return box_cost(before.stepper, before.bounds(), self.generation - before.board.generation)

    def population(self) -> int:
        return self._now.cells().population()

    def cells(self) -> Cells:
        return self._now.cells()

    def window(self, box: Box) -> Cells:
        return cropped(self._now.cells(), box)


def estimate(board: Board, limits: Limits, bounds: Box) -> tuple[int, float]:
    """Return the cost of a generation, and the `fullness`, for cells within those bounds."""
    stepper = Boxed.of(board, limits, 1, never_stop).stepper
    fullness = box_fullness(stepper.reach(bounds, DEPTH), board.rule, limits)
    return box_cost(stepper, bounds, DEPTH) // DEPTH, fullness


def box_fullness(box: Box, rule: Rule, limits: Limits) -> float:
    words = min(words_for(box.width) * box.height * rule.planes, 1 << 80)
    return _COPIES * 8 * words / max(usable_bytes(limits), 1)


def box_cost(stepper: DenseStepper, bounds: Box, generations: int) -> int:
    if not bounds.area:
        return 0
    return stepper.cost(stepper.reach(bounds, min(generations, DEPTH)), generations)
