"""Places on the grid. x grows right and y grows down."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

TopologyName = Literal["plane", "torus", "bounded", "klein", "cross-surface", "sphere"]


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


# Tells pydantic to leave a field out when it is unset, so stored grids keep their exact JSON.
_STORED_IF_SET = {"exclude_if": lambda value: not value}


@dataclass(frozen=True)
class Topology:
    """The space a world lives in. A side of 0 is unbounded; finite sides are centred on 0.

    On a finite grid that wraps, crossing the top or the bottom edge may mirror x (`flip_x`) and
    move it (`shift_x`); likewise y at the sides. One flip makes a Klein bottle, and two a
    cross-surface. A sphere joins the top edge to the left one, and the right to the bottom.
    `lifecore.life.cells.edges` has the details.
    """

    width: int = 0
    height: int = 0
    wraps: bool = False
    flip_x: bool = field(default=False, metadata=_STORED_IF_SET)
    flip_y: bool = field(default=False, metadata=_STORED_IF_SET)
    shift_x: int = field(default=0, metadata=_STORED_IF_SET)
    shift_y: int = field(default=0, metadata=_STORED_IF_SET)
    sphere: bool = field(default=False, metadata=_STORED_IF_SET)

    @property
    def finite(self) -> bool:
        return self.width > 0 and self.height > 0

    @property
    def twisted(self) -> bool:
        """Whether edges are joined in any way but straight across."""
        return bool(self.flip_x or self.flip_y or self.shift_x or self.shift_y or self.sphere)

    @property
    def name(self) -> TopologyName:
        if self.width == self.height == 0:
            return "plane"
        if self.sphere:
            return "sphere"
        if self.flip_x or self.flip_y:
            return "cross-surface" if self.flip_x and self.flip_y else "klein"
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
