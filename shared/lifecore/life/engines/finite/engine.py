"""A finite grid of any topology, stepped in this process."""

import numpy as np

from lifecore.life.board import Board
from lifecore.life.cycle import Cycle
from lifecore.life.engines.finite.cycles import CycleSearch
from lifecore.life.engines.finite.period_skipping import PeriodDetector
from lifecore.life.engines.finite.speculation import counters_for, validate_speculation
from lifecore.life.kernel.grid import cells_of, grid_of
from lifecore.life.kernel.stepper import Stepper, threads_for
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.kernel.wavefront import DEPTH
from lifecore.life.seeding import reseed
from lifecore.life.stopping import CheckStop, never_stop


class FiniteEngine:
    """An `Engine` that holds two grids. If a step is interrupted, it is left at a true generation.

    `seek_cycle` sees periods up to `cycles.LONGEST_PERIOD`; `validate_speculation` says what it
    does when the world reseeds.
    """

    def __init__(self, board: Board, threads: int = 1, check_stop: CheckStop = never_stop) -> None:
        self._rule, self._topology, self._box = board.rule, board.topology, board.topology.box
        self._generation, self._reseeding = board.generation, board.reseeding
        self._grid = grid_of(board.cells, board.rule, self._box)
        self._spare = np.empty_like(self._grid)
        self._threads = threads_for(self._box, threads)
        self._stepper = Stepper(
            board.rule, topology=board.topology, threads=self._threads, check_stop=check_stop
        )
        self._depth = self._stepper.depth(self._box.width, self._box.height, self._threads)
        # A torus that is traced needs margins, and they grow with the depth.
        self._traced_depth = min(self._depth, DEPTH)
        self._search: CycleSearch | None = None
        self._detector = PeriodDetector(board.generation, check_stop)

    @property
    def generation(self) -> int:
        return self._generation

    def board(self) -> Board:
        cells = cells_of(self._grid, self._rule, self._box)
        return Board(cells, self._rule, self._topology, self._generation, self._reseeding)

    def population(self) -> int:
        return cells_of(self._grid, self._rule, self._box).population()

    def advance(self, generations: int) -> None:
        if generations:
            self._search = None
        goal = self._generation + generations
        while self._generation < goal:
            left, period = goal - self._generation, self._detector.period
            if period and left >= period:
                self._generation = goal - left % period
            elif period or self._reseeding:
                self._leap(left)
            else:
                self._leap_and_observe(left)

    def seek_cycle(self, generations: int) -> Cycle | None:
        # Put back only on success: an interrupted search may have seen what never came to stand.
        search, self._search = self._search or CycleSearch(self._rule), None
        goal = self._generation + generations
        cycle = self._leap(generations, search)
        while not cycle and self._generation < goal:
            cycle = self._leap(goal - self._generation, search)
        self._search = search
        return cycle

    def _leap_and_observe(self, most: int) -> None:
        depth = self._traced_depth if self._detector.counters else self._depth
        generations = min(most, depth, self._detector.generations_to_sample(self._generation))
        trace = self._step_into_spare(generations, self._detector.counters)
        self._grid, self._spare = self._spare, self._grid
        self._generation += generations
        self._detector.observe(self._grid, self._generation, trace)

    def _leap(self, most: int, search: CycleSearch | None = None) -> Cycle | None:
        """Make one pass over the grid, stopping short where patches are due or a cycle closes."""
        counters = counters_for(self._reseeding, search)
        trace = self._step_into_spare(min(most, self._traced_depth), counters)
        result = validate_speculation(trace, self._reseeding, search)
        if result.generations < trace.generations:
            self._step_into_spare(result.generations, Counters.NOTHING)
        generation = self._generation + result.generations
        if result.reseeding and result.patch_due:
            patches = reseed.patches(result.reseeding.seed, generation, self._box)
            patches.add_to(cells_of(self._spare, self._rule, self._box))
        self._grid, self._spare = self._spare, self._grid
        self._generation, self._reseeding = generation, result.reseeding
        return result.cycle

    def _step_into_spare(self, generations: int, counters: Counters) -> Trace:
        return self._stepper.leap(
            self._grid,
            self._spare,
            self._box.width,
            generations,
            counters=counters,
            parts=self._threads,
        )
