"""What a plan needs to know of the cells that a round divides."""

from typing import NamedTuple

from lifecore.life.cells.geometry import Box
from lifecore.world.layout import Rows


class Geometry(NamedTuple):
    """A box of cells: a whole finite grid, or the part of the plane that is alive."""

    box: Box
    wraps: bool = False
    planes: int = 1
    range: int = 1
    """How many cells of halo a generation uses up."""

    @property
    def layout(self) -> Rows:
        return Rows.of(self.box, self.planes)
