"""A change to some cells, in a form that can be applied to a whole grid or to any part of it."""

from dataclasses import dataclass, replace
from typing import Literal

from lifecore.life.cells.geometry import NOWHERE, Box, around
from lifecore.life.cells.protocol import Cells
from lifecore.life.editing import boolean

_MODES = {"or": boolean.union, "xor": boolean.symmetric_difference, "erase": boolean.difference}


@dataclass(frozen=True)
class Patch:
    """Kill what is outside `kept` and what is inside `cleared`, then put `cells` down."""

    cells: Cells = boolean.NOTHING
    mode: Literal["or", "xor", "erase"] = "or"
    cleared: Box = NOWHERE
    kept: Box | None = None

    def reach(self, grid: Box) -> Box:
        """Return the part of a finite grid in which cells may change."""
        return grid if self.kept else grid.overlap(around((self.cleared, self.cells.bounds())))

    def within(self, box: Box) -> "Patch":
        """Return the patch for the part of a grid in that box."""
        return replace(self, cells=boolean.inside(self.cells, box))

    def applied_to(self, cells: Cells) -> Cells:
        """Return the changed cells. They may be made in the memory of those given."""
        if self.kept:
            cells = boolean.inside(cells, self.kept)
        if self.cleared.area:
            cells = boolean.outside(cells, self.cleared, in_place=True)
        return _MODES[self.mode](cells, self.cells, in_place=True)
