"""The infinite plane or a tube, stepped in this process."""

from dataclasses import replace
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, cast

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import NOWHERE
from lifecore.life.cycle import Cycle
from lifecore.life.engines.hashlife.choice import hashed
from lifecore.life.engines.hashlife.protocol import Hashed, OverBudget
from lifecore.life.engines.memory import TooLarge
from lifecore.life.engines.tiled.conversion import count_squares
from lifecore.life.engines.unbounded.direct import Direct, direct, estimate, uses_islands
from lifecore.life.engines.unbounded.growth import Growth, explodes
from lifecore.life.engines.unbounded.selector import EngineSelector, regular_cost
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop, never_stop

if TYPE_CHECKING:
    from lifecore.life.engines.unbounded.cycles import CycleSearch

_UNAFFORDABLE = 1 << 80
_RATE_GENERATIONS = _SHORTEST_PIECE = 64
_WATCHED = 1 / 2048, 1 / 16  # Shares of the memory between which an explosion is foreseen.


class Method(Enum):
    DIRECT = auto()
    HASHLIFE = auto()


class _InHashLife(NamedTuple):
    generation: int
    cells: Hashed


class UnboundedEngine:
    """An `Engine` that picks its own method. If interrupted, it is left at a true generation.

    It holds the cells in one form at a time, so each method may use all of the memory. B0 is
    emulated. `seek_cycle` sees periods up to `cycles.LONGEST_PERIOD`. On a tube, a repeat may be
    displaced only along the unbounded axis.
    """

    def __init__(
        self, board: Board, limits: Limits, threads: int = 1, check_stop: CheckStop = never_stop
    ) -> None:
        if board.rule.phases()[0].b0:
            raise BadInput(
                f"Under the rule {board.rule} cells are born in empty space, so it needs a finite "
                "grid. Give a size."
            )
        self.goal = board.generation
        """The generation that the caller means to reach, if it gets there in several calls."""
        self._blank = replace(board, cells=Bitmap.empty(NOWHERE))
        self._limits, self._threads, self._check_stop = limits, threads, check_stop
        self._form: Board | Direct | _InHashLife = board
        self._can_hash = board.rule.range == 1
        self._selector = EngineSelector(board.cells)
        self._growth = Growth(dimensions=2 if board.topology.name == "plane" else 1)
        self._activity = 1.0
        self._search: CycleSearch | None = None

    @property
    def generation(self) -> int:
        return self._form.generation

    def board(self) -> Board:
        form = self._form
        if isinstance(form, Board):
            return form
        cells = form.cells.cells() if isinstance(form, _InHashLife) else form.cells()
        return replace(self._blank, cells=cells, generation=form.generation)

    def population(self) -> int:
        if isinstance(self._form, Board | _InHashLife):
            return self.board().cells.population()
        return self._form.population()

    def advance(self, generations: int) -> None:
        goal, selector, too_large_at = self.generation + generations, self._selector, None
        if generations and self._can_hash and not selector.has_tried:
            ahead = max(goal, self.goal) - self.generation
            selector.consider_first_trial(self._direct_estimate(ahead)[0])
        while (left := goal - self.generation) > 0:
            try:
                hashing = self._can_hash and selector.hashing
                fullness = self._by_hashlife(left) if hashing else self._directly(left)
            except TooLarge:
                if too_large_at == self.generation or not self._can_hash:
                    raise
                too_large_at = self.generation
                selector.change_method()
                continue
            last = self._growth.last_to_fit(self.generation, fullness, max(goal, self.goal))
            if last is not None and not (self._can_hash and selector.demand_regularity()):
                raise explodes(self._limits, last)

    def step(self, method: Method, generations: int) -> None:
        """Step by that method alone."""
        goal, self._search = self.generation + generations, None
        if method is Method.HASHLIFE:
            self._form = _InHashLife(goal, self._hashed().after(generations))
        while self.generation < goal:
            self._direct().step(goal - self.generation)

    def seek_cycle(self, generations: int) -> Cycle | None:
        goal, fullness = self.generation + generations, self._direct_estimate(0)[1]
        while True:
            # In pieces, so that an explosion is seen in time. They are short while one would show.
            age = self._search.age if self._search else 0
            is_watched = _WATCHED[0] < fullness < _WATCHED[1]
            piece = max(age // 4 if is_watched else 3 * age, _SHORTEST_PIECE)
            if cycle := self._seek(min(piece, goal - self.generation)):
                return cycle
            fullness = self._direct_estimate(0)[1]
            last = self._growth.last_to_fit(self.generation, fullness, max(goal, self.goal))
            if last is not None and not self._is_regular(piece):
                raise explodes(self._limits, last)
            if self.generation == goal:
                return None

    def _is_regular(self, generations: int) -> bool:
        """Return whether HashLife can go that much further for far less than direct steps."""
        if not self._can_hash:
            return False
        try:
            self._hashed().after(generations, regular_cost(self._direct_estimate(generations)[0]))
        except OverBudget:
            return False
        return True

    def _seek(self, generations: int) -> Cycle | None:
        search, self._search = self._search or self._new_search(), None
        stepped, cells, cycle = search.run(generations)
        generation = self.generation + stepped
        if self._can_hash:
            self._form = _InHashLife(generation, cast(Hashed, cells))
        elif uses_islands(self._blank):
            from lifecore.life.engines.unbounded.islands import GrowingIslands, Islands

            self._form = GrowingIslands(cast(Islands, cells))
        else:
            self._form = replace(self._blank, cells=cells.cells(), generation=generation)
        self._search = search
        return cycle

    def _new_search(self) -> "CycleSearch":
        # Imported here because a plain step, which must start quickly, needs none of them.
        from lifecore.life.engines.unbounded.box import Boxed
        from lifecore.life.engines.unbounded.cycles import CycleSearch
        from lifecore.life.engines.unbounded.islands import Islands

        even, odd = self._blank.rule.phases()
        if self._can_hash:
            return CycleSearch(self._hashed(), alternates=even != odd)
        kind = Islands if uses_islands(self._blank) else Boxed
        start = kind.of(self.board(), self._limits, self._threads, self._check_stop)
        return CycleSearch(start, alternates=even != odd)

    def _directly(self, most: int) -> float:
        """Step at most that far, and return the `Direct.fullness`."""
        self._search, stepper = None, self._direct()
        goal = max(self.generation + most, self.goal)
        cost = stepper.step(most)
        rate = stepper.cost(_RATE_GENERATIONS) // _RATE_GENERATIONS
        self._selector.stepped_directly(cost, rate, goal - self.generation)
        return stepper.fullness

    def _by_hashlife(self, most: int) -> float:
        """Step at most that far, and return what the `Direct.fullness` would be."""
        start, generations = self._hashed(), self._selector.step_size(most)
        most_cost = self._selector.most_cost(generations, self._direct_estimate(generations)[0])
        try:
            self._search, cells = None, start.after(generations, most_cost)
        except OverBudget:
            self._selector.overspent(generations)
            return self._direct_estimate(0)[1]
        self._form = _InHashLife(self.generation + generations, cells)
        direct_cost, fullness = self._direct_estimate(generations)
        self._selector.stepped_by_hashlife(generations, cells.cost, direct_cost)
        return fullness

    def _direct_estimate(self, generations: int) -> tuple[int, float]:
        """Return the cost of that many direct steps, and the `Direct.fullness`."""
        form = self._form
        if isinstance(form, Board):
            squares = max(map(count_squares, form.cells.planes))
        elif isinstance(form, _InHashLife):
            squares = form.cells.squares()
        else:
            return form.cost(generations), form.fullness
        cost, fullness = estimate(self._blank, self._limits, form.cells.bounds(), squares)
        each = int(cost * self._activity) + 1 if fullness < 1 else _UNAFFORDABLE
        return generations * each, fullness

    def _direct(self) -> Direct:
        if isinstance(self._form, Board | _InHashLife):
            self._form, self._search = self.board(), None  # That frees HashLife's table.
            self._form = direct(self._form, self._limits, self._threads, self._check_stop)
        return self._form

    def _hashed(self) -> Hashed:
        if not isinstance(self._form, _InHashLife):
            if not isinstance(self._form, Board):
                self._activity = self._form.activity
            self._form = self.board()  # That frees the tiles.
            cells = hashed(self._form, self._limits, self._threads, self._check_stop)
            self._form = _InHashLife(self.generation, cells)
        return self._form.cells
