"""The dense kernel on an unbounded world: a box that follows the live cells."""

from dataclasses import replace
from math import ceil

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words, words_for
from lifecore.life.cells.geometry import NOWHERE, Box
from lifecore.life.cells.multistate import MultiState
from lifecore.life.cells.protocol import Cells
from lifecore.life.engines.memory import check_box
from lifecore.life.engines.pieces import pieces
from lifecore.life.kernel.grid import cells_of, planes_of
from lifecore.life.kernel.stepper import Stepper, relative_cost, threads_for
from lifecore.life.kernel.wavefront import DEPTH
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop

_VECTOR_CELLS = 512
_ROWS_PER_MARGIN = 20
_CALL_COST = 10_000_000
_COPY_COST = 6  # Generations that could be stepped while a box is copied in and out.


class DenseStepper:
    """`grid_box` is where the finite axis lies; along an unbounded axis it has no extent.

    B0 is emulated, so a step needs the `generation` that it starts from.
    """

    def __init__(
        self,
        rule: Rule,
        grid_box: Box,
        wraps: bool,
        limits: Limits,
        threads: int,
        check_stop: CheckStop,
    ) -> None:
        self._rule, self._grid_box, self._wraps = rule, grid_box, wraps
        self._stepper = Stepper(
            rule,
            wrap_x=wraps and grid_box.width > 0,
            wrap_y=wraps and grid_box.height > 0,
            emulate_b0=True,
            threads=threads,
            check_stop=check_stop,
        )
        self._limits, self._threads, self._check_stop = limits, threads, check_stop

    def reach(self, box: Box, generations: int) -> Box:
        """Return everywhere that cells in this box can get to."""
        box, grid_box = box.grown(generations * self._rule.range), self._grid_box
        left, right = self._confined(box.left, box.right, grid_box.left, grid_box.right)
        top, bottom = self._confined(box.top, box.bottom, grid_box.top, grid_box.bottom)
        return Box(left, top, right - left, bottom - top)

    def cost(self, box: Box, generations: int) -> int:
        """Return the cell updates that one thread could make while this box is stepped."""
        area, leaps = (
            (box.width + -box.width % _VECTOR_CELLS) * box.height,
            -(-generations // DEPTH),
        )
        stepping = (
            area * ceil(relative_cost(self._rule)) * generations // threads_for(box, self._threads)
        )
        return stepping + leaps * (area * self._rule.planes * _COPY_COST + _CALL_COST)

    def step_size(self, bounds: Box) -> int:
        """Return how far to step at once.

        Long leaps copy less, as long as their margins need no more vectors.
        """
        if self._grid_box.width:
            return max(DEPTH // self._rule.range, 1)
        room = (DEPTH + -(bounds.width + DEPTH) % _VECTOR_CELLS) // 2
        margin = min(room, max(bounds.height // _ROWS_PER_MARGIN, DEPTH))
        return max(margin // self._rule.range, 1)

    def advance(
        self, cells: Cells, bounds: Box, generations: int, generation: int = 0
    ) -> Bitmap | MultiState:
        """Step cells that all lie within `bounds`."""
        box, first = self.reach(bounds, generations), cells.planes[0]
        check_box(replace(box, height=box.height * self._rule.planes), self._limits)
        if not self._grid_box.width:
            # The kernel works in whole vectors, so the rest of the last one is room for free.
            slack = -box.width % _VECTOR_CELLS
            # If it can also start where a word of the cells does, they need no shifting.
            shift = (box.left - first.box.left) % 64 if isinstance(first, Bitmap) else 0
            box = Box(
                box.left - (shift if shift <= slack else 0), box.top, box.width + slack, box.height
            )
        grid = np.zeros((box.height, self._rule.planes * words_for(box.width)), np.uint64)
        for target, plane in zip(planes_of(grid, self._rule, box), cells.planes, strict=False):
            if isinstance(plane, Bitmap) and not (box.left - plane.box.left) % 64:
                target.paste(plane)
                target.clear_padding()
                continue
            for piece in pieces(box, self._check_stop):
                target.paste(plane.window(piece))
        parts = threads_for(box, self._threads)
        grid, _ = self._stepper.advance(
            grid, np.empty_like(grid), box.width, generations, parts, generation=generation
        )
        return cells_of(grid, self._rule, box)

    def _confined(self, start: int, stop: int, low: int, high: int) -> tuple[int, int]:
        if low == high or low <= start <= stop <= high:
            return start, stop
        return (low, high) if self._wraps else (max(start, low), min(stop, high))


def bounds_from_edges(bitmap: Bitmap) -> Box:
    """Return `bitmap.bounds()` by looking inwards, which is quick if cells nearly fill the box."""
    words, box = bitmap.words, bitmap.box
    top = _first_live(words)
    if top is None:
        return NOWHERE
    words = words[top : len(words) - (_first_live(words[::-1]) or 0)]
    columns = int.from_bytes(np.bitwise_or.reduce(words, axis=0).tobytes(), "little")
    left = (columns & -columns).bit_length() - 1
    return Box(box.left + left, box.top + top, columns.bit_length() - left, len(words))


def _first_live(rows: Words) -> int | None:
    for start in range(0, len(rows), DEPTH):
        live = np.bitwise_or.reduce(rows[start : start + DEPTH], axis=1) != 0
        if live.any():
            return start + int(live.argmax())
    return None
