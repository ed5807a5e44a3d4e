"""An engine that can also go back, by stepping again from a checkpoint kept in memory."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.tree import Tree
from lifecore.life.cycle import Cycle
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.thinning import thin
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop, never_stop

BUDGET_BYTES = 256 << 20
_MOST_CHECKPOINTS = 128
_LEAST_WORK_SECONDS = 0.05
_WORK_PER_COPY = 100


class Timeline:
    """Steps an engine, and keeps checkpoints that thin out with their distance from the present.

    The first board is always kept, outside the budget.
    """

    def __init__(
        self, start: Board, limits: Limits, threads: int, budget: int = BUDGET_BYTES
    ) -> None:
        self.first = start.generation
        self.checkpoints = {start.generation: start}
        self._limits, self._threads, self._budget = limits, threads, budget
        self._check_stop: CheckStop = never_stop
        self._abandoned_at: int | None = None
        self._reopen(start.generation)
        self._worth_keeping = _LEAST_WORK_SECONDS

    @property
    def generation(self) -> int:
        return self._engine.generation

    def board(self) -> Board:
        return self._engine.board()

    @contextmanager
    def stoppable(self, check_stop: CheckStop) -> Iterator[None]:
        """Let `check_stop` abandon the block's moves. If it does, call `recover` before reading."""
        self._check_stop, self._abandoned_at = check_stop, self.generation
        try:
            yield
            self._abandoned_at = None
        finally:
            self._check_stop = never_stop

    def recover(self) -> None:
        """Go back to where an abandoned move began, if there was one."""
        if (generation := self._abandoned_at) is not None:
            self._abandoned_at = None
            self._reopen(generation)
            self.go_to(generation)

    def go_to(self, generation: int) -> None:
        if generation < self.generation:
            self._reopen(generation)
            # Going back once means going back again: leave checkpoints at 1/2, 3/4 ... of the way.
            while (left := generation - self.generation) > 1:
                self._advance(1 << (left - 1).bit_length() - 1)
        self._advance(generation - self.generation)

    def seek_cycle(self, generations: int) -> Cycle | None:
        started = time.perf_counter()
        cycle = self._engine.seek_cycle(generations)
        self._worked_since(started)
        return cycle

    def _reopen(self, generation: int) -> None:
        """Start a new engine from the nearest checkpoint at or before a generation."""
        board = self.checkpoints[max(kept for kept in self.checkpoints if kept <= generation)]
        self._engine = open_engine(board, self._limits, self._threads, lambda: self._check_stop())
        self._work = 0.0

    def _advance(self, generations: int) -> None:
        started = time.perf_counter()
        self._engine.advance(generations)
        self._worked_since(started)

    def _worked_since(self, started: float) -> None:
        stopped = time.perf_counter()
        self._work += stopped - started
        if self._work >= self._worth_keeping:
            self._keep()
            copying = time.perf_counter() - stopped
            self._work, self._worth_keeping = 0, max(copying * _WORK_PER_COPY, _LEAST_WORK_SECONDS)

    def _keep(self) -> None:
        board = self.board()
        if self.generation in self.checkpoints or size_of(board) > self._budget:
            return
        if isinstance(cells := board.cells, Bitmap):
            board = replace(board, cells=Bitmap(cells.box, cells.words.copy()))
        self.checkpoints[self.generation] = board
        sizes = {at: size_of(each) for at, each in self.checkpoints.items() if at != self.first}
        kept = thin(
            sizes,
            first=self.first,
            present=self.generation,
            most=_MOST_CHECKPOINTS,
            budget=self._budget,
        )
        for generation in sizes.keys() - kept:
            del self.checkpoints[generation]


def size_of(board: Board) -> int:
    cells = board.cells
    if isinstance(cells, Tree):
        return cells.leaves.nbytes + sum(tier.nbytes for tier in cells.levels)
    assert isinstance(cells, Bitmap)
    return cells.words.nbytes
