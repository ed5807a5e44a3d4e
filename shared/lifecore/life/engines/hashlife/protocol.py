"""What HashLife offers, on the plane or on a tube."""

from math import inf
from typing import Protocol

from lifecore.life.cells.geometry import Box
from lifecore.life.cells.protocol import Cells


class OverBudget(Exception):
    """A step was given up for its cost. The futures that it found are kept for a shorter one."""


class Hashed(Protocol):
    """Cells at one generation. They never change, and keeping them is cheap."""

    @property
    def cost(self) -> int:
        """What the step that led here took, as cell updates of Life on the kernel."""

    def after(self, generations: int, most_cost: float = inf) -> "Hashed":
        """Return the cells that many generations on, or raise `OverBudget`."""

    def cells(self) -> Cells:
        """Return the cells as a tree for each plane."""

    def window(self, box: Box) -> Cells:
        """Return the cells in a box as a bitmap for each plane."""

    def squares(self) -> int:
        """Return about how many aligned squares of 128x128 hold a live cell."""

    def bounds(self) -> Box: ...

    def fingerprint(self) -> int:
        """Return a hash of the shape, which moving along an unbounded axis does not change."""
