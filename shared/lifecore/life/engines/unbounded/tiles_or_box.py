"""Stepping the plane by tiles, or in one box while nearly all of a large area is active.

A tile's margins make it almost twice as dear as the same cells in a box. That is soon repaid,
as tiles go to sleep, but not in a young soup. Only tiles can tell how much sleeps, so a box goes
back to them now and then.
"""

from dataclasses import replace
from typing import TYPE_CHECKING

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import NOWHERE, Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.engines.tiled import plane
from lifecore.life.engines.tiled.plane import TiledPlane
from lifecore.life.kernel.sweep import relative_cost
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop

if TYPE_CHECKING:
    from lifecore.life.engines.unbounded.box import GrowingBox

_SMALLEST_BOX = 1 << 21  # Copying a smaller one for each leap costs what it saves.
_FULLEST_BOX = 0.5
_BOX_OVERHEAD = 1.3
_YOUNG_DENSITY = 0.08  # A soup's ash has about 0.03.
_TO_FALL_ASLEEP = 16  # generations
_SHORTEST_TURN = 1024  # Changing form and back takes as long as about 60 generations.


class TilesOrBox:
    """A `Direct` stepper for a `MooreRule` on the plane."""

    def __init__(self, board: Board, limits: Limits, threads: int, check_stop: CheckStop) -> None:
        self._blank = replace(board, cells=Bitmap.empty(NOWHERE))
        self._limits, self._threads, self._check_stop = limits, threads, check_stop
        first = board.cells.planes[0]
        is_young = (
            isinstance(first, Bitmap)
            and self._suits_a_box(first.box)
            and first.population() > _YOUNG_DENSITY * first.box.area
        )
        self._form: TiledPlane | GrowingBox
        self._change_form(board, to_box=is_young)

    @property
    def generation(self) -> int:
        return self._form.generation

    @property
    def fullness(self) -> float:
        if isinstance(self._form, TiledPlane):
            return self._form.fullness
        return self._fullness(self._form.bounds())

    @property
    def activity(self) -> float:
        return self._form.activity

    def cost(self, generations: int) -> int:
        return self._form.cost(generations)

    def step(self, most: int) -> int:
        if self.generation >= self._turn_ends or (
            not isinstance(self._form, TiledPlane) and self.fullness > _FULLEST_BOX
        ):
            self._reconsider()
        is_measuring = self._turn_ends - self.generation <= _TO_FALL_ASLEEP
        return self._form.step(min(most, _TO_FALL_ASLEEP) if is_measuring else most)

    def population(self) -> int:
        return self._form.population()

    def cells(self) -> Cells:
        return self._form.cells()

    def window(self, box: Box) -> Cells:
        return self._form.window(box)

    def _reconsider(self) -> None:
        if isinstance(self._form, TiledPlane):
            box = self._form.box()
            in_a_box = box.area * _BOX_OVERHEAD * relative_cost(self._blank.rule)
            if in_a_box * _TO_FALL_ASLEEP > self.cost(_TO_FALL_ASLEEP) or not self._suits_a_box(
                box
            ):
                self._turn_ends = self.generation + self._turn()
                return
        board = replace(self._blank, cells=self.cells(), generation=self.generation)
        self._change_form(board, to_box=isinstance(self._form, TiledPlane))

    def _change_form(self, board: Board, to_box: bool) -> None:
        if to_box:
            from lifecore.life.engines.unbounded import box  # A small pattern never needs it.

            self._form = box.GrowingBox(board, self._limits, self._threads, self._check_stop)
        else:
            self._form = TiledPlane(board, self._limits, self._threads, self._check_stop)
        self._turn_ends = board.generation + (self._turn() if to_box else _TO_FALL_ASLEEP)

    def _turn(self) -> int:
        """Return how long to keep to a form. Lasting chaos pays ever less for the changes."""
        return max((self.generation - self._blank.generation) // 2, _SHORTEST_TURN)

    def _suits_a_box(self, box: Box) -> bool:
        return box.area >= _SMALLEST_BOX and self._fullness(box) <= _FULLEST_BOX

    def _fullness(self, box: Box) -> float:
        """Return what tiles would need for the box, so that growth is measured in one unit."""
        return plane.estimate(self._blank.rule, self._limits, box, box.area)[1]
