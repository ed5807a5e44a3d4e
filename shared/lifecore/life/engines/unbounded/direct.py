"""Stepping an unbounded world a generation after another, as opposed to HashLife's leaps."""

from math import inf
from typing import Protocol

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.engines.tiled import plane
from lifecore.life.engines.unbounded.tiles_or_box import TilesOrBox
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import MooreRule
from lifecore.life.stopping import CheckStop


class Direct(Protocol):
    """A board that is stepped in place. Costs are in cell updates of B3/S23 on the kernel."""

    @property
    def generation(self) -> int: ...

    @property
    def fullness(self) -> float:
        """The share that is in use of the memory that it may have."""

    @property
    def activity(self) -> float:
        """The share of the cells held that need stepping."""

    def cost(self, generations: int) -> int:
        """Return what that many more generations would cost, at the present rate."""

    def step(self, most: int) -> int:
        """Step at most that far, perhaps not at all, and return the cost; or raise `TooLarge`."""

    def population(self) -> int: ...

    def cells(self) -> Cells: ...

    def window(self, box: Box) -> Cells:
        """Return new bitmaps of a box that lies near the cells."""


def uses_tiles(board: Board) -> bool:
    """Whether tiles can step the board. Any other is stepped in a box that follows it."""
    return board.topology.name == "plane" and isinstance(board.rule, MooreRule)


def uses_islands(board: Board) -> bool:
    """Whether groups of cells that lie apart get a box each, for want of tiles and HashLife."""
    return board.topology.name == "plane" and board.rule.range > 1


def direct(board: Board, limits: Limits, threads: int, check_stop: CheckStop) -> Direct:
    if uses_tiles(board):
        return TilesOrBox(board, limits, threads, check_stop)
    if uses_islands(board):
        from lifecore.life.engines.unbounded.islands import GrowingIslands, Islands

        return GrowingIslands(Islands.of(board, limits, threads, check_stop))
    from lifecore.life.engines.unbounded.box import GrowingBox  # The plane seldom needs it.

    return GrowingBox(board, limits, threads, check_stop)


def estimate(board: Board, limits: Limits, bounds: Box, squares: int) -> tuple[int, float]:
    """Return a generation's cost if every cell were active, and the `fullness`, without stepping.

    The cells lie within `bounds`, and in that many aligned squares of 128x128.
    """
    if max(bounds.width, bounds.height) > plane.LONGEST_SIDE:
        return 0, inf
    if uses_tiles(board):
        return plane.estimate(board.rule, limits, bounds, squares)
    from lifecore.life.engines.unbounded import box

    return box.estimate(board, limits, bounds)
