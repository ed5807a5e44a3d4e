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
from lifecore.life.engines.dense import Dense, bounds_from_rim
from lifecore.life.engines.hashlife.plane import HashedPlane, HashLife, split_boxes
from lifecore.life.engines.hashlife.protocol import Hashed
from lifecore.life.engines.hashlife.tube import TubeLife
from lifecore.life.engines.memory import box_fits
from lifecore.life.engines.unbounded.cycles import CycleSearch
from lifecore.life.engines.unbounded.selector import Referee
from lifecore.life.kernel.wavefront import DEPTH
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop, never_stop

_SPLIT_COST = 50_000_000  # Cutting the crowd out and putting it back, apart from its size.
_SPLIT_GENERATIONS = 48  # And for its size, this many dense generations.
_UNAFFORDABLE = 1 << 64


class Way(Enum):
    """DENSE steps a box round all the cells; SPLIT, one round the crowd, and hashes the rest."""

    DENSE = auto()
    SPLIT = auto()
    HASHLIFE = auto()


@dataclass(frozen=True)
class _Now:
    """The cells at one generation, in whichever form they last took."""

    generation: int
    cells: Bitmap | Tree | Hashed

    @cached_property
    def bounds(self) -> Box:
        return (
            bounds_from_rim(self.cells) if isinstance(self.cells, Bitmap) else self.cells.bounds()
        )

    @cached_property
    def plain(self) -> Bitmap | Tree:
        return self.cells if isinstance(self.cells, Bitmap | Tree) else self.cells.tree()


class UnboundedEngine:
    """An `Engine` that picks its own way to step. If interrupted, it is left at a true generation.

    `seek_cycle` sees periods up to `cycles.LONGEST_PERIOD`. On a tube, a repeat may be displaced
    only along the endless axis.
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
        self._now = _Now(board.generation, cells)
        self._dense = Dense(
            board.rule, board.topology.box, board.topology.wraps, limits, threads, check_stop
        )
        self._referee = Referee(cells)
        self._search: CycleSearch | None = None

    @property
    def generation(self) -> int:
        return self._now.generation

    def board(self) -> Board:
        return Board(self._now.plain, self._rule, self._topology, self.generation)

    def advance(self, generations: int) -> None:
        goal = self.generation + generations
        if self._referee.pays_for_first_try(self._cheapest(generations)[1]):
            # The crowd shows only in HashLife's form, and may make the kernel cheap after all.
            self._now = _Now(self.generation, self._hashed())
            if self._referee.pays_for_first_try(ahead := self._cheapest(generations)[1]):
                self._referee.start_hashing(ahead)
        while self.generation < goal:
            left = goal - self.generation
            if not self._now.bounds.area:
                self._now = _Now(goal, self._now.cells)
                continue
            way, _ = self._cheapest(min(left, DEPTH))
            if way is Way.HASHLIFE and not self._referee.hashing:
                self._referee.start_hashing()
            if self._referee.hashing:
                stride = self._referee.stride(left)
                cost = self.step(Way.HASHLIFE, stride)
                self._referee.hashed(stride, cost, self._cheapest(stride)[1])
            else:
                stride = self._dense.stride(self._now.bounds) if way is Way.DENSE else DEPTH
                self._referee.stepped_densely(self.step(way, min(left, stride)))

    def step(self, way: Way, generations: int) -> int:
        """Step in one piece, in that way. Returns the cost, in cell updates."""
        self._search = None
        cells: Bitmap | Hashed
        if way is Way.DENSE:
            cells = self._dense.advance(self._now.cells, self._now.bounds, generations)
            cost = self._dense.cost(cells.box, generations)
        elif way is Way.SPLIT and isinstance(plane := self._hashed(), HashedPlane):
            cells = plane.after_split(generations, self._dense)
            cost = cells.cost + self._split_cost(plane.outline.crowd, generations)
        else:
            cells = self._hashed().after(generations)
            cost = cells.cost
        self._now = _Now(self.generation + generations, cells)
        return cost

    def seek_cycle(self, generations: int) -> Cycle | None:
        search, self._search = self._search or CycleSearch(self._hashed()), None
        stepped, cells, cycle = search.run(generations)
        self._now, self._search = _Now(self.generation + stepped, cells), search
        return cycle

    def _cheapest(self, generations: int) -> tuple[Way, int]:
        """The cheaper way to use the kernel and its cost, or HASHLIFE if no box fits in memory."""
        leap, cells = max(min(generations, DEPTH), 1), self._now.cells
        leaps, box = -(-generations // leap), self._dense.reach(self._now.bounds, leap)
        costs = {Way.HASHLIFE: _UNAFFORDABLE}
        if box_fits(box, self._limits):
            costs[Way.DENSE] = self._dense.cost(box, leap)
        crowd = cells.outline.crowd if isinstance(cells, HashedPlane) else None
        if crowd and crowd.area and box_fits(split_boxes(crowd, leap)[-1], self._limits):
            costs[Way.SPLIT] = self._split_cost(crowd, leap)
        way = min(costs, key=costs.__getitem__)
        return way, costs[way] * leaps

    def _split_cost(self, crowd: Box, generations: int) -> int:
        wide = split_boxes(crowd, generations)[-1]
        return self._dense.cost(wide, generations) + _SPLIT_GENERATIONS * wide.area + _SPLIT_COST

    def _hashed(self) -> Hashed:
        """The tables go with the cells, so their memory is freed when the kernel takes over."""
        cells, rule, topology = self._now.cells, self._rule, self._topology
        if not isinstance(cells, Bitmap | Tree):
            return cells
        if topology.name == "plane":
            return HashLife(rule, self._limits, self._check_stop).load(cells)
        return TubeLife(rule, topology, self._limits, self._threads, self._check_stop).load(cells)
