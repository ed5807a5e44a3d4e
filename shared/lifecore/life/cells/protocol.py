"""What any set of live cells can tell, whether it is held as a bitmap or as a tree."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box, Viewport


class Cells(Protocol):
    """A cell that is not in state 0 is live."""

    @property
    def planes(self) -> tuple["Cells", ...]:
        """The binary digits of the states, lowest first, each a `Bitmap` or a `Tree`.

        Two-state cells are their own one plane. Planes past the last are empty, so there may be
        fewer than the rule has.
        """

    def population(self) -> int: ...

    def digest(self) -> int:
        """Return the fingerprint defined in `lifecore.life.cells.digest`."""

    def bounds(self) -> Box:
        """Return the smallest box around the live cells; `NOWHERE` if there are none."""

    def window(self, box: Box) -> Bitmap:
        """Return a new bitmap of the live cells of exactly `box`, which may lie in empty space."""

    def states(self, box: Box) -> NDArray[np.uint8]:
        """Return a new array of the states of exactly `box`, rows by columns."""

    def density_map(self, view: Viewport) -> NDArray[np.float32]:
        """Return the live share of each pixel, rows by columns: above 0 wherever any cell lives."""
