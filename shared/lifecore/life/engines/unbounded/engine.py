"""The infinite plane or a tube, stepped in this process."""

from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.tree import Tree
from lifecore.life.cycle import Cycle
from lifecore.life.engines.dense import DenseStepper, bounds_from_edges
from lifecore.life.engines.hashlife.plane import HashedPlane, HashLife, split_boxes
from lifecore.life.engines.hashlife.protocol import Hashed
from lifecore.life.engines.hashlife.tube import TubeLife
from lifecore.life.engines.memory import box_fits
from lifecore.life.engines.unbounded.cycles import CycleSearch
from lifecore.life.engines.unbounded.selector import EngineSelector
from lifecore.life.kernel.wavefront import DEPTH
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop, never_stop

_SPLIT_COST = 50_000_000  # Cutting the active region out and back in, apart from its size.
_SPLIT_GENERATIONS = 48  # And for its size, this many dense generations.
_UNAFFORDABLE = 1 << 64


class Method(Enum):
    """How to step: the kernel on all cells, the kernel on the active region alone, or HashLife."""

    DENSE = auto()
    SPLIT = auto()
    HASHLIFE = auto()


@dataclass(frozen=True)
class _State:
    """The cells at one generation, in whichever form they last took."""

    generation: int
    cells: Bitmap | Tree | Hashed

    @cached_property
    def bounds(self) -> Box:
        return (
            bounds_from_edges(self.cells) if isinstance(self.cells, Bitmap) else self.cells.bounds()
        )

    @cached_property
    def plain(self) -> Bitmap | Tree:
        return self.cells if isinstance(self.cells, Bitmap | Tree) else self.cells.tree()


class UnboundedEngine:
    """An `Engine` that picks its own method. If interrupted, it is left at a true generation.

    `seek_cycle` sees periods up to `cycles.LONGEST_PERIOD`. On a tube, a repeat may be displaced
    only along the unbounded axis.
    """

    def __init__(
        self, board: Board, limits: Limits, threads: int = 1, check_stop: CheckStop = never_stop
    ) -> None:
        if 0 in board.rule.birth:
            raise BadInput(f"The rule {board.rule} has B0, which needs a finite grid. Give a size.")
        self._rule, self._topology = board.rule, board.topology
        self._limits, self._threads, self._check_stop = limits, threads, check_stop
        cells = board.cells
        if not isinstance(cells, Bitmap | Tree):
            cells = cells.window(cells.bounds())
        self._state = _State(board.generation, cells)
        self._dense = DenseStepper(
            board.rule, board.topology.box, board.topology.wraps, limits, threads, check_stop
        )
        self._selector = EngineSelector(cells)
        self._search: CycleSearch | None = None

    @property
    def generation(self) -> int:
        return self._state.generation

    def board(self) -> Board:
        return Board(self._state.plain, self._rule, self._topology, self.generation)

    def advance(self, generations: int) -> None:
        goal = self.generation + generations
        if self._selector.is_worth_a_first_trial(self._cheapest(generations)[1]):
            # Only HashLife's form shows the active region, which may make the kernel cheap.
            self._state = _State(self.generation, self._hashed())
            if self._selector.is_worth_a_first_trial(ahead := self._cheapest(generations)[1]):
                self._selector.start_hashing(ahead)
        while self.generation < goal:
            left = goal - self.generation
            if not self._state.bounds.area:
                self._state = _State(goal, self._state.cells)
                continue
            method, _ = self._cheapest(min(left, DEPTH))
            if method is Method.HASHLIFE and not self._selector.hashing:
                self._selector.start_hashing()
            if self._selector.hashing:
                step_size = self._selector.step_size(left)
                cost = self.step(Method.HASHLIFE, step_size)
                self._selector.stepped_by_hashlife(step_size, cost, self._cheapest(step_size)[1])
            else:
                step_size = (
                    self._dense.step_size(self._state.bounds) if method is Method.DENSE else DEPTH
                )
                self._selector.stepped_densely(self.step(method, min(left, step_size)))

    def step(self, method: Method, generations: int) -> int:
        """Step in one piece, by that method. Return the cost, in cell updates."""
        self._search = None
        cells: Bitmap | Hashed
        if method is Method.DENSE:
            cells = self._dense.advance(self._state.cells, self._state.bounds, generations)
            cost = self._dense.cost(cells.box, generations)
        elif method is Method.SPLIT and isinstance(plane := self._hashed(), HashedPlane):
            cells = plane.after_split(generations, self._dense)
            cost = cells.cost + self._split_cost(plane.statistics.active_region, generations)
        else:
            cells = self._hashed().after(generations)
            cost = cells.cost
        self._state = _State(self.generation + generations, cells)
        return cost

    def seek_cycle(self, generations: int) -> Cycle | None:
        search, self._search = self._search or CycleSearch(self._hashed()), None
        stepped, cells, cycle = search.run(generations)
        self._state, self._search = _State(self.generation + stepped, cells), search
        return cycle

    def _cheapest(self, generations: int) -> tuple[Method, int]:
        """Return the kernel's cheaper method and its cost, or HASHLIFE if no box fits."""
        leap, cells = max(min(generations, DEPTH), 1), self._state.cells
        leaps, box = -(-generations // leap), self._dense.reach(self._state.bounds, leap)
        costs = {Method.HASHLIFE: _UNAFFORDABLE}
        if box_fits(box, self._limits):
            costs[Method.DENSE] = self._dense.cost(box, leap)
        active_region = cells.statistics.active_region if isinstance(cells, HashedPlane) else None
        if (
            active_region
            and active_region.area
            and box_fits(split_boxes(active_region, leap)[-1], self._limits)
        ):
            costs[Method.SPLIT] = self._split_cost(active_region, leap)
        method = min(costs, key=costs.__getitem__)
        return method, costs[method] * leaps

    def _split_cost(self, active_region: Box, generations: int) -> int:
        wide = split_boxes(active_region, generations)[-1]
        return self._dense.cost(wide, generations) + _SPLIT_GENERATIONS * wide.area + _SPLIT_COST

    def _hashed(self) -> Hashed:
        """Return the cells in HashLife's form, whose tables are freed when the kernel resumes."""
        cells, rule, topology = self._state.cells, self._rule, self._topology
        if not isinstance(cells, Bitmap | Tree):
            return cells
        if topology.name == "plane":
            return HashLife(rule, self._limits, self._check_stop).load(cells)
        return TubeLife(rule, topology, self._limits, self._threads, self._check_stop).load(cells)
