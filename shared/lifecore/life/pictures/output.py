"""Writes a board as the pattern file or the picture that a file's name asks for."""

from typing import Literal, get_args

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.formats.write import Output, write_board
from lifecore.life.limits import Limits
from lifecore.life.pictures.style import Style
from lifecore.text import quote

Format = Literal["rle", "cells", "mc", "png", "gif"]


def format_for(filename: str, *, has_stdout: bool = True) -> Format:
    """Return the format that a name's extension asks for; `-` is RLE."""
    if filename == "-" and has_stdout:
        return "rle"
    formats: tuple[Format, ...] = get_args(Format)
    for known in formats:
        if filename.lower().endswith(f".{known}"):
            return known
    raise BadInput(
        f"The extension of {quote(filename)} names no format that can be written. "
        "Use .rle, .cells, .mc, .png or .gif"
        + (", or - for RLE on standard output." if has_stdout else ".")
    )


def write_file(
    board: Board,
    format: Format,
    limits: Limits,
    about: Credits = NO_CREDITS,
    style: Style | None = None,
    home: Box | None = None,
) -> Output:
    """Write one generation. `home` is the box in which its pattern began, if that is known."""
    if format == "png":
        from lifecore.life.pictures.still import draw_png  # Pillow is slow to import.

        return draw_png(board, limits, style or Style(), home)
    if format == "gif":
        from lifecore.life.pictures.animation import draw_gif

        return draw_gif(lambda: [board], limits, style or Style(), home)
    return write_board(board, format, limits, about)
