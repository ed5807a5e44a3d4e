"""Draws the frames of a shot, all at one size and with one palette."""

from dataclasses import dataclass, replace
from math import floor

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import Viewport
from lifecore.life.cells.protocol import Cells
from lifecore.life.limits import Limits
from lifecore.life.pictures.framing import AT_REST, Shot, cover, scale_to_fit
from lifecore.life.pictures.palette import density_colours, state_colours
from lifecore.life.pictures.style import Style

LONGEST_SIDE = 1 << 15
ENLARGED_SIDE = 720

_LARGEST_CELL = 24
_LEAST_GRIDDED_CELL = 6
_BAND_PIXELS = 1 << 21  # A density map takes many bytes a pixel.


@dataclass(frozen=True)
class Canvas:
    """A pixel of `view` becomes `zoom` by `zoom` pixels of the image."""

    shot: Shot
    style: Style
    view: Viewport
    zoom: int

    @staticmethod
    def fitting(
        shot: Shot, style: Style, limits: Limits, side: int, enlarged: int = ENLARGED_SIDE
    ) -> "Canvas":
        """Scale a shot down to `side` pixels or up to `enlarged`, unless it has a cell size."""
        box = shot.box
        if zoom := style.cell_size:
            if max(box.width, box.height) * zoom > LONGEST_SIDE:
                raise BadInput(
                    f"With --cell-size {zoom}, the picture would be over {LONGEST_SIDE:,} pixels "
                    "across. Choose a smaller --box, or leave --cell-size out."
                )
            limits.check("max_drawn_cells", box.area * zoom**2, "The number of pixels")
            return Canvas(shot, style, cover(box, 1), zoom)
        view = cover(box, scale_to_fit(box, side))
        while view.columns * view.rows > max(limits.max_drawn_cells, 4):
            view = cover(box, 2 * view.scale)
        zoom = min(_LARGEST_CELL, enlarged // max(view.columns, view.rows))
        return Canvas(shot, style, view, max(zoom, 1) if view.scale == 1 else 1)

    def draw(self, board: Board, frame: int = 0) -> Image.Image:
        view, zoom, theme = self.view, self.zoom, self.style.theme
        # A moving shot moves by pixels, not by cells, so that it does not judder.
        (dx, x), (dy, y) = (divmod(floor(each * frame * zoom), zoom) for each in self.shot.velocity)
        spare = self.shot.velocity != AT_REST
        seen = Viewport(
            view.left + dx, view.top + dy, view.columns + spare, view.rows + spare, view.scale
        )
        pixels = _pixels(board.cells, seen)
        colours = state_colours(board.rule, theme) if view.scale == 1 else density_colours(theme)
        if zoom > 1:
            pixels = pixels.repeat(zoom, 0).repeat(zoom, 1)
        if self.style.grid and zoom >= _LEAST_GRIDDED_CELL and len(colours) < 256:
            for lines in (pixels[::zoom], pixels[:, ::zoom]):
                lines[:] = len(colours)
            colours = [*colours, theme.grid if colours[0] == theme.background else colours[0]]
        image = Image.fromarray(pixels[y : y + view.rows * zoom, x : x + view.columns * zoom])
        image.putpalette([part for colour in colours for part in colour])
        return image

    def warnings(self) -> tuple[str, ...]:
        box, scale, found = self.shot.box, self.view.scale, []
        if self.shot.is_cropped:
            found.append(
                f"The picture shows the pattern's body, --box {box.left},{box.top},{box.width},"
                f"{box.height}, without what has left it. For every cell, give --box all."
            )
        if scale > 1:
            side = f"{scale:,}" if scale < 1 << 40 else f"2^{scale.bit_length() - 1}"
            found.append(
                f"The picture is scaled down: each pixel stands for {side} by {side} cells. "
                "For a closer look, give --box X,Y,W,H."
            )
        return tuple(found)


def _pixels(cells: Cells, view: Viewport) -> NDArray[np.uint8]:
    """Return each cell's state or, scaled down, each pixel's density: 0 only where none lives."""
    pixels = np.empty((view.rows, view.columns), np.uint8)
    step = max(1, _BAND_PIXELS // view.columns)
    for row in range(0, view.rows, step):
        band = replace(view, top=view.top + row * view.scale, rows=min(step, view.rows - row))
        if view.scale == 1:
            pixels[row : row + step] = cells.states(band.box)
        else:
            pixels[row : row + step] = np.ceil(np.minimum(cells.density_map(band), 1) * 255)
    return pixels
