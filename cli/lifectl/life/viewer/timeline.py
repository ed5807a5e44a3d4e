"""An engine that can also go back, by stepping again from a checkpoint kept in memory."""

import time
from dataclasses import replace

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.tree import Tree
from lifecore.life.cycle import Cycle
from lifecore.life.engines.choice import open_engine
from lifecore.life.limits import Limits

BUDGET_BYTES = 256 << 20
_MOST_CHECKPOINTS = 128
_LEAST_WORK_SECONDS = 0.05
_WORK_PER_COPY = 100


class Timeline:
    """Checkpoints are taken as work is done, and thin out with their distance from the present.

    The first board is always kept, outside the budget.
    """

    def __init__(
        self, start: Board, limits: Limits, threads: int, budget: int = BUDGET_BYTES
    ) -> None:
        self.first = start.generation
        self.checkpoints = {start.generation: start}
        self._limits, self._threads, self._budget = limits, threads, budget
        self._engine = open_engine(start, limits, threads)
        self._work = 0.0
        self._worth_keeping = _LEAST_WORK_SECONDS

    @property
    def generation(self) -> int:
        return self._engine.generation

    def board(self) -> Board:
        return self._engine.board()

    def go_to(self, generation: int) -> None:
        nearest = max(kept for kept in self.checkpoints if kept <= generation)
        if generation < self.generation:
            self._engine = open_engine(self.checkpoints[nearest], self._limits, self._threads)
            self._work = 0
            # Going back once means going back again: leave checkpoints at 1/2, 3/4 ... of the way.
            while (left := generation - self.generation) > 1:
                self._advance(1 << (left - 1).bit_length() - 1)
        self._advance(generation - self.generation)

    def seek_cycle(self, generations: int) -> Cycle | None:
        started = time.perf_counter()
        cycle = self._engine.seek_cycle(generations)
        self._worked_since(started)
        return cycle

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
        while len(self.checkpoints) > _MOST_CHECKPOINTS or self._bytes_kept() > self._budget:
            del self.checkpoints[self._least_missed()]

    def _bytes_kept(self) -> int:
        return sum(size_of(each) for at, each in self.checkpoints.items() if at != self.first)

    def _least_missed(self) -> int:
        """The checkpoint whose loss leaves the smallest gap for its distance from the present."""
        kept = sorted(self.checkpoints)

        def loss(index: int) -> int:
            gap = kept[min(index + 1, len(kept) - 1)] - kept[index - 1]
            return (gap << 16) // (abs(kept[index] - self.generation) + 1)

        return kept[min(range(1, len(kept)), key=loss)]


def size_of(board: Board) -> int:
    cells = board.cells
    if isinstance(cells, Tree):
        return cells.leaves.nbytes + sum(tier.nbytes for tier in cells.tiers)
    assert isinstance(cells, Bitmap)
    return cells.words.nbytes
