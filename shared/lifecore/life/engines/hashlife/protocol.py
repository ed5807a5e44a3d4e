"""What HashLife offers, on the plane or on a tube."""

from typing import Protocol

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.tree import Tree


class Hashed(Protocol):
    """Cells at one generation. They never change, and keeping them is cheap."""

    @property
    def cost(self) -> int:
        """What the step that led here took, as cell updates on the dense kernel."""

    def after(self, generations: int) -> "Hashed": ...

    def tree(self) -> Tree: ...

    def window(self, box: Box) -> Bitmap: ...

    def bounds(self) -> Box: ...

    def fingerprint(self) -> int:
        """Return a hash of the shape, which moving along an unbounded axis does not change."""
