"""Which part of a world is on the screen, and how near."""

from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import count
from math import ceil, floor

from lifecore.life.cells.geometry import Box, Viewport

Cell = tuple[int, int]


@dataclass(frozen=True)
class Lens:
    """How cells become dots. A character holds 2 by 4 braille dots, or else 1 by 2 half blocks."""

    cells_per_dot: int = 1
    dots_per_cell: int = 1
    braille: bool = False

    @property
    def ratio(self) -> Fraction:
        """The cells that one character is wide. It is twice as high."""
        return Fraction(self.cells_per_dot * (1 + self.braille), self.dots_per_cell)

    @property
    def scale(self) -> int:
        """Cells are shaded by powers of two, so a dot of 6 cells is made from pixels of 2."""
        return self.cells_per_dot & -self.cells_per_dot


_NEAR = (
    *(Lens(dots_per_cell=dots) for dots in (4, 3, 2, 1)),
    *(Lens(cells, braille=True) for cells in (1, 2, 3)),
)
_NEAREST_FIT = 2
DRAWING_ZOOM = 2
"""The furthest at which a mouse, which points at whole characters, can reach every cell."""
_PAN_STRIDES = 8  # to cross the screen


def lens_at(zoom: int) -> Lens:
    """Return a zoom's lens; 0 is nearest. Past braille, a dot is 8, 12, 16, 24 ... cells wide."""
    if zoom < len(_NEAR):
        return _NEAR[zoom]
    doublings, half = divmod(zoom - len(_NEAR), 2)
    return Lens((12 if half else 8) << doublings)


@dataclass(frozen=True)
class Camera:
    """A screen of `columns` by `rows` characters, centred on the cell (`x`, `y`)."""

    columns: int
    rows: int
    x: int = 0
    y: int = 0
    zoom: int = 0

    @property
    def lens(self) -> Lens:
        return lens_at(self.zoom)

    @property
    def box(self) -> Box:
        width, height = ceil(self.columns * self.lens.ratio), ceil(2 * self.rows * self.lens.ratio)
        return Box(self.x - width // 2, self.y - height // 2, width, height)

    @property
    def view(self) -> Viewport:
        box, scale = self.box, self.lens.scale
        return Viewport(box.left, box.top, box.width // scale, box.height // scale, scale)

    def fitted(self, scene: Box) -> "Camera":
        """Return the nearest view of the whole scene."""
        needed = max(Fraction(scene.width, self.columns), Fraction(scene.height, 2 * self.rows))
        zoom = next(zoom for zoom in count(_NEAREST_FIT) if lens_at(zoom).ratio >= needed)
        x, y = scene.left + scene.width // 2, scene.top + scene.height // 2
        return replace(self, x=x, y=y, zoom=zoom)

    def cropped_to(self, scene: Box) -> "Camera":
        """Return the fitted view, cut down to the characters that the scene needs."""
        fitted = self.fitted(scene)
        ratio = fitted.lens.ratio
        columns, rows = max(ceil(scene.width / ratio), 1), max(ceil(scene.height / ratio / 2), 1)
        box = Camera(columns, rows, zoom=fitted.zoom).box
        return Camera(columns, rows, scene.left - box.left, scene.top - box.top, fitted.zoom)

    def following(self, scene: Box) -> "Camera":
        """Keep a moving scene in view, with as few jumps as will do."""
        fitted = self.fitted(scene)
        if not scene.area or (self.box.overlap(scene) == scene and self.zoom <= fitted.zoom + 3):
            return self
        has_grown = fitted.zoom > self.zoom
        return replace(fitted, zoom=fitted.zoom if has_grown else min(self.zoom, fitted.zoom + 1))

    def panned(self, right: int, down: int) -> "Camera":
        """Return the view moved by whole characters, so that the picture keeps its shape."""
        across = ceil(ceil(self.columns / _PAN_STRIDES) * self.lens.ratio)
        along = ceil(ceil(self.rows / _PAN_STRIDES) * 2 * self.lens.ratio)
        return replace(self, x=self.x + right * across, y=self.y + down * along)

    def zoomed(self, outward: int) -> "Camera":
        return replace(self, zoom=max(self.zoom + outward, 0))

    def cell_at(self, column: int, row: int) -> Cell:
        """Return the cell at the top left of a character."""
        box, ratio = self.box, self.lens.ratio
        return box.left + floor(column * ratio), box.top + floor(2 * row * ratio)

    def placing(self, cell: Cell, column: int, row: int) -> "Camera":
        """Return the view moved so that the cell is at that character."""
        x, y = self.cell_at(column, row)
        return replace(self, x=self.x + cell[0] - x, y=self.y + cell[1] - y)

    def zoomed_at(self, zoom: int, column: int, row: int) -> "Camera":
        """Return the view at another zoom, with the same cell at that character."""
        return replace(self, zoom=max(zoom, 0)).placing(self.cell_at(column, row), column, row)
