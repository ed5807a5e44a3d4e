"""Places on the grid. x grows right and y grows down."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Box:
    left: int
    top: int
    width: int
    height: int

    @property
    def right(self) -> int:
        """The first column past the box."""
        return self.left + self.width

    @property
    def bottom(self) -> int:
        """The first row past the box."""
        return self.top + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    @staticmethod
    def centred(width: int, height: int) -> "Box":
        return Box(-(width // 2), -(height // 2), width, height)

    def moved(self, dx: int, dy: int = 0) -> "Box":
        return Box(self.left + dx, self.top + dy, self.width, self.height)

    def grown(self, margin: int) -> "Box":
        sides = self.width + 2 * margin, self.height + 2 * margin
        return Box(self.left - margin, self.top - margin, *sides)

    def band(self, rows: range) -> "Box":
        """Return the box of those rows, counting from 0 at the top."""
        return Box(self.left, self.top + rows.start, self.width, len(rows))

    def overlap(self, other: "Box") -> "Box":
        """Return the cells in both boxes; its area is 0 if there are none."""
        left, top = max(self.left, other.left), max(self.top, other.top)
        right, bottom = min(self.right, other.right), min(self.bottom, other.bottom)
        return Box(left, top, max(right - left, 0), max(bottom - top, 0))


NOWHERE = Box(0, 0, 0, 0)


def around(boxes: Iterable[Box]) -> Box:
    """Return the smallest box that holds them all."""
    boxes = [box for box in boxes if box.area]
    if not boxes:
        return NOWHERE
    left, top = min(box.left for box in boxes), min(box.top for box in boxes)
    right, bottom = max(box.right for box in boxes), max(box.bottom for box in boxes)
    return Box(left, top, right - left, bottom - top)


@dataclass(frozen=True)
class Topology:
    """The space a world lives in. A side of 0 is unbounded; finite sides are centred on 0."""

    width: int = 0
    height: int = 0
    wraps: bool = False

    @property
    def finite(self) -> bool:
        return self.width > 0 and self.height > 0

    @property
    def name(self) -> Literal["plane", "torus", "bounded"]:
        if self.width == self.height == 0:
            return "plane"
        return "torus" if self.wraps else "bounded"

    @property
    def box(self) -> Box:
        """The whole grid. Along an unbounded axis it has no extent."""
        return Box.centred(self.width, self.height)


PLANE = Topology()


def extent(topology: Topology, live: Box) -> Box:
    """Return the grid along its finite axes, and `live` along its unbounded ones."""
    across = topology.box if topology.width else live
    down = topology.box if topology.height else live
    return Box(across.left, down.top, across.width, down.height)


@dataclass(frozen=True)
class Viewport:
    """A picture's worth of the world: each pixel covers `scale` by `scale` cells.

    `scale` is a power of two, and (`left`, `top`) is the first cell of the first pixel.
    """

    left: int
    top: int
    columns: int
    rows: int
    scale: int = 1

    @property
    def box(self) -> Box:
        return Box(self.left, self.top, self.columns * self.scale, self.rows * self.scale)
