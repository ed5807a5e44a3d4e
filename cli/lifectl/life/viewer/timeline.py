"""An engine that can be drawn on, and go back by stepping again from a checkpoint in memory."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box, around
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree
from lifecore.life.cycle import Cycle
from lifecore.life.editing.boolean import copied, difference, in_state, union
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.thinning import thin
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop, never_stop
from lifectl.life.drawing.frame import Stroke

BUDGET_BYTES = 256 << 20
_MOST_CHECKPOINTS = 128
_LEAST_WORK_SECONDS = 0.05
_WORK_PER_COPY = 100


class Timeline:
    """Steps an engine, and keeps checkpoints that thin out with their distance from the present.

    The first board is always kept, outside the budget. Strokes are part of the history: each is
    made again whenever its generation is reached, and a checkpoint has those of its own.
    """

    def __init__(
        self, start: Board, limits: Limits, threads: int, budget: int = BUDGET_BYTES
    ) -> None:
        self.first = start.generation
        self.checkpoints = {start.generation: start}
        self.strokes: list[tuple[int, Stroke]] = []
        """With their generations, oldest first."""
        self._start = start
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
        if self.strokes and (drawn := self.strokes[-1][0]) > self.generation:
            self._advance(min(generations, drawn - self.generation))
            return None
        started = time.perf_counter()
        cycle = self._engine.seek_cycle(generations)
        self._worked_since(started)
        return cycle

    def edit(self, stroke: Stroke) -> None:
        """Make a stroke now. The strokes of later generations are forgotten."""
        now = self.generation
        self.strokes = [*(each for each in self.strokes if each[0] <= now), (now, stroke)]
        board = _drawn_on(self.board(), [stroke])
        self._forget_from(now)
        self._open(board)
        self._keep()

    def undo(self) -> bool:
        """Take back the latest stroke, if there is one, and go to its generation."""
        if not self.strokes:
            return False
        generation, _ = self.strokes.pop()
        self._forget_from(generation)
        self._reopen(generation)
        self.go_to(generation)
        return True

    def _forget_from(self, generation: int) -> None:
        kept = {at: board for at, board in self.checkpoints.items() if at < generation}
        self.checkpoints = kept or {
            self.first: _drawn_on(self._start, self._strokes_at(self.first))
        }

    def _strokes_at(self, generation: int) -> list[Stroke]:
        return [stroke for at, stroke in self.strokes if at == generation]

    def _reopen(self, generation: int) -> None:
        """Start a new engine from the nearest checkpoint at or before a generation."""
        self._open(self.checkpoints[max(kept for kept in self.checkpoints if kept <= generation)])

    def _open(self, board: Board) -> None:
        self._engine = open_engine(board, self._limits, self._threads, lambda: self._check_stop())
        self._work = 0.0

    def _advance(self, generations: int) -> None:
        started, now, goal = time.perf_counter(), self.generation, self.generation + generations
        for drawn in sorted({at for at, _ in self.strokes if now < at <= goal}):
            self._engine.advance(drawn - self.generation)
            self._open(_drawn_on(self.board(), self._strokes_at(drawn)))
        self._engine.advance(goal - self.generation)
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
        self.checkpoints[self.generation] = replace(board, cells=copied(board.cells))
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
    return sum(map(_plane_bytes, board.cells.planes))


def _plane_bytes(plane: Cells) -> int:
    if isinstance(plane, Tree):
        return plane.leaves.nbytes + sum(tier.nbytes for tier in plane.levels)
    assert isinstance(plane, Bitmap)
    return plane.words.nbytes


def _drawn_on(board: Board, strokes: list[Stroke]) -> Board:
    cells = board.cells
    for stroke in strokes:
        box = around(Box(x, y, 1, 1) for x, y in stroke.cells)
        marked = np.zeros((box.height, box.width), bool)
        for x, y in stroke.cells:
            marked[y - box.top, x - box.left] = True
        drawn = Bitmap.from_array(marked, box.left, box.top)
        cells = (
            union(cells, in_state(drawn, stroke.state))
            if stroke.state
            else difference(cells, drawn)
        )
    return replace(board, cells=cells)
