"""One generation as a PNG."""

import io

from PIL import Image

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box
from lifecore.life.formats.write import Output
from lifecore.life.limits import Limits
from lifecore.life.pictures.canvas import LONGEST_SIDE, Canvas
from lifecore.life.pictures.framing import choose_shot
from lifecore.life.pictures.style import Style, parse_theme

_SCALED_SIDE = 4096
_THUMBNAIL_SIDE, _ENLARGED_THUMBNAIL_SIDE = 640, 320


def draw_png(board: Board, limits: Limits, style: Style, home: Box | None = None) -> Output:
    """Draw a board. `home` is the box in which its pattern began, if that is known."""
    shot = choose_shot([board], style, home)
    box = shot.box
    fits = box.area <= limits.max_drawn_cells and max(box.width, box.height) <= LONGEST_SIDE
    canvas = Canvas.fitting(shot, style, limits, LONGEST_SIDE if fits else _SCALED_SIDE)
    return Output(iter([encode_png(canvas.draw(board))]), canvas.warnings())


def thumbnail(board: Board, theme: str = "light") -> bytes:
    """Return a PNG for a notebook: small, whatever the size of the pattern."""
    style = Style(theme=parse_theme(theme), grid=True)
    shot = choose_shot([board], style, None)
    canvas = Canvas.fitting(shot, style, Limits(), _THUMBNAIL_SIDE, _ENLARGED_THUMBNAIL_SIDE)
    return encode_png(canvas.draw(board))


def encode_png(image: Image.Image) -> bytes:
    file = io.BytesIO()
    image.save(file, "PNG")
    return file.getvalue()
