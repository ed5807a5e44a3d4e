"""What any set of live cells can tell, whether it is held as a bitmap or as a tree."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box, Viewport


class Cells(Protocol):
    def population(self) -> int: ...

    def digest(self) -> int:
        """Return the fingerprint defined in `lifecore.life.cells.digest`."""

    def bounds(self) -> Box:
        """Return the smallest box around the live cells; `NOWHERE` if there are none."""

    def window(self, box: Box) -> Bitmap:
        """Return a new bitmap of exactly `box`, which may lie partly or wholly in empty space."""

    def density_map(self, view: Viewport) -> NDArray[np.float32]:
        """Return the live share of each pixel, rows by columns: above 0 wherever any cell lives."""
