"""Many small patterns in one PNG, each with a label: the objects of a census or a search."""

from collections.abc import Sequence
from dataclasses import replace

from PIL import Image, ImageDraw, ImageFont

from lifecore.life.board import Board
from lifecore.life.limits import Limits
from lifecore.life.pictures.canvas import Canvas
from lifecore.life.pictures.framing import Shot
from lifecore.life.pictures.still import encode_png
from lifecore.life.pictures.style import Style, parse_theme

MOST_OBJECTS = 1024

_COLUMNS = 6
_PICTURE, _GAP = 160, 16
_LARGEST_CELL = 14
_LINE, _LINES = 17, 2


def sheet(objects: Sequence[tuple[str, Board]], theme: str | None = None) -> bytes:
    """Return a PNG of the first `MOST_OBJECTS`. A label has up to two lines, each cut to fit."""
    objects, style = objects[:MOST_OBJECTS], Style(theme=parse_theme(theme), grid=True)
    columns = max(min(len(objects), _COLUMNS), 1)
    across, down = _PICTURE + _GAP, _PICTURE + _LINES * _LINE + _GAP
    size = columns * across + _GAP, -(-len(objects) // columns) * down + _GAP
    page = Image.new("RGB", size, style.theme.background)
    pen, font = ImageDraw.Draw(page), ImageFont.load_default(13)
    for index, (label, board) in enumerate(objects):
        left, top = _GAP + index % columns * across, _GAP + index // columns * down
        image = _picture(board, style)
        page.paste(image, (left + (_PICTURE - image.width) // 2, top + _PICTURE - image.height))
        for row, line in enumerate(label.splitlines()[:_LINES]):
            while font.getlength(line := line[:60]) > _PICTURE:
                line = line[:-4] + "..."
            place = left + _PICTURE // 2, top + _PICTURE + 4 + row * _LINE
            pen.text(place, line, style.theme.text, font, anchor="ma")
    return encode_png(page)


def _picture(board: Board, style: Style) -> Image.Image:
    shot = Shot(board.cells.bounds().grown(1))
    canvas = Canvas.fitting(shot, style, Limits(), _PICTURE, _PICTURE)
    return replace(canvas, zoom=min(canvas.zoom, _LARGEST_CELL)).draw(board)
