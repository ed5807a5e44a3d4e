"""PNG and animated GIF."""

import io
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import NOWHERE, Box, Topology, Viewport, around, extent
from lifecore.life.cells.protocol import Cells
from lifecore.life.limits import Limits

Pixels = NDArray[np.uint8]
"""How full each pixel is, from 0 to 255. It is 0 only where no cell lives."""

_DEAD, _FAINTEST, _ALIVE = (13, 17, 28), (30, 96, 140), (126, 245, 196)
_SHADES = 15  # steps from the faintest to alive

_ENLARGED_SIDE = 720  # small worlds are enlarged up to this many pixels
_LARGEST_CELL = 24
_LONGEST_PNG = 1 << 15
_SCALED_PNG_SIDE = 4096
_GIF_SIDE = 1024
_MARGIN = 2  # cells round the pattern, along an unbounded axis
_FRAME_MILLISECONDS = 80
_BAND_PIXELS = 1 << 21  # a density map takes many bytes a pixel


def draw_png(board: Board, limits: Limits) -> tuple[Iterator[bytes], int]:
    """Return the file, and how many cells lie along one pixel."""
    box = extent(board.topology, board.cells.bounds().grown(_MARGIN))
    whole = box.area <= limits.max_drawn_cells and max(box.width, box.height) <= _LONGEST_PNG
    view = _view(box, board.topology, _LONGEST_PNG if whole else _SCALED_PNG_SIDE)
    while view.columns * view.rows > max(limits.max_drawn_cells, 4):
        view = _cover(box, board.topology, 2 * view.scale)
    file = io.BytesIO()
    _image(_density_pixels(board.cells, view), view).save(file, "PNG")
    return iter([file.getvalue()]), view.scale


@dataclass(frozen=True)
class _GifFrame:
    """A board drawn at the scale that the frames so far need; later ones may need a coarser."""

    view: Viewport
    packed: bytes

    def within(self, view: Viewport) -> Pixels:
        own = self.view
        pixels = np.frombuffer(zlib.decompress(self.packed), np.uint8).reshape(own.rows, -1)
        rows = [(own.top + y * own.scale - view.top) // view.scale for y in range(own.rows)]
        columns = [(own.left + x * own.scale - view.left) // view.scale for x in range(own.columns)]
        if view.scale > own.scale:
            sums = np.add.reduceat(pixels, np.unique(rows, return_index=True)[1], dtype=np.int64)
            sums = np.add.reduceat(sums, np.unique(columns, return_index=True)[1], axis=1)
            pixels = (-(-sums // min(view.scale // own.scale, 1 << 30) ** 2)).astype(np.uint8)
        canvas = np.zeros((view.rows, view.columns), np.uint8)
        canvas[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1] = pixels
        return canvas


def draw_gif(boards: Iterable[Board]) -> tuple[Iterator[bytes], int]:
    """Return the file, and how many cells lie along one pixel. Only compressed frames are kept."""
    frames: list[_GifFrame | None] = []
    reached, view = NOWHERE, None
    for board in boards:
        live = board.topology.box if board.topology.finite else board.cells.bounds()
        reached = around((reached, live))
        view = _view(extent(board.topology, reached.grown(_MARGIN)), board.topology, _GIF_SIDE)
        if live.area:
            own = _cover(live, board.topology, view.scale)
            frames.append(
                _GifFrame(own, zlib.compress(_density_pixels(board.cells, own).tobytes(), 1))
            )
        else:
            frames.append(None)
    if view is None:
        raise BadInput("A GIF needs at least one frame. Choose a wider range of generations.")
    return _encode(frames, view), view.scale


def _encode(frames: list[_GifFrame | None], view: Viewport) -> Iterator[bytes]:
    # Image.save would hold every frame in memory, and merge those that are equal.
    blank = np.zeros((view.rows, view.columns), np.uint8)
    header, _ = GifImagePlugin.getheader(_image(blank, view), info={"loop": 0})
    yield b"".join(header)
    for frame in frames:
        image = _image(frame.within(view) if frame else blank, view)
        yield b"".join(GifImagePlugin.getdata(image, duration=_FRAME_MILLISECONDS))
    yield b";"


def _view(box: Box, topology: Topology, side: int) -> Viewport:
    """Return the finest view of the box with at most `side` pixels each way."""
    scale = 1 << ((max(box.width, box.height) - 1) // side).bit_length()
    view = _cover(box, topology, scale)
    return view if max(view.columns, view.rows) <= side else _cover(box, topology, 2 * scale)


def _cover(box: Box, topology: Topology, scale: int) -> Viewport:
    """Return a view of the box. Pixels count from the grid's corner, so two scales nest."""
    left = box.left - (box.left - topology.box.left) % scale
    top = box.top - (box.top - topology.box.top) % scale
    return Viewport(
        left, top, -((left - box.right) // scale), -((top - box.bottom) // scale), scale
    )


def _density_pixels(cells: Cells, view: Viewport) -> Pixels:
    pixels = np.empty((view.rows, view.columns), np.uint8)
    step = max(1, _BAND_PIXELS // view.columns)
    for row in range(0, view.rows, step):
        band = replace(view, top=view.top + row * view.scale, rows=min(step, view.rows - row))
        if view.scale == 1:
            pixels[row : row + step] = cells.window(band.box).to_array() * np.uint8(255)
        else:
            pixels[row : row + step] = np.ceil(np.minimum(cells.density_map(band), 1) * 255)
    return pixels


def _image(pixels: Pixels, view: Viewport) -> Image.Image:
    if view.scale == 1:
        colours, indexes = np.array([_DEAD, _ALIVE]), pixels & 1
    else:
        colours = np.array([_DEAD, *np.linspace(_FAINTEST, _ALIVE, _SHADES)])
        # Ash fills a thirtieth of its space and soup a third, so low shares get most of the steps.
        shades = np.ceil(np.sqrt(np.minimum(np.arange(256) / 128, 1)) * _SHADES)
        indexes = shades.astype(np.uint8)[pixels]
    image = Image.fromarray(indexes)
    image.putpalette(colours.astype(np.uint8).tobytes())
    zoom = min(_LARGEST_CELL, _ENLARGED_SIDE // max(image.size)) if view.scale == 1 else 1
    if zoom > 1:
        return image.resize((image.width * zoom, image.height * zoom), Image.Resampling.NEAREST)
    return image
