"""Writes a board in the format that a file's name asks for."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, assert_never, get_args

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import extent
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.formats.macrocell import write_macrocell
from lifecore.life.formats.plaintext import write_grid, write_plaintext
from lifecore.life.formats.rle_writer import write_rle
from lifecore.life.limits import Limits
from lifecore.text import quote

Format = Literal["rle", "cells", "mc", "png", "gif"]


@dataclass(frozen=True)
class Output:
    """Limits have been checked, so reading `chunks` cannot be refused.

    Chunks are made as they are read: do not step the board's engine until the last.
    """

    chunks: Iterator[bytes]
    warnings: tuple[str, ...] = ()


def format_for(filename: str) -> Format:
    """Return the format that a name's extension asks for; `-` is RLE."""
    if filename == "-":
        return "rle"
    formats: tuple[Format, ...] = get_args(Format)
    for known in formats:
        if filename.lower().endswith(f".{known}"):
            return known
    raise BadInput(
        f"The extension of {quote(filename)} names no format that can be written. "
        "Use .rle, .cells, .mc, .png or .gif, or - for RLE on standard output."
    )


def write_board(
    board: Board, format: Format, limits: Limits, about: Credits = NO_CREDITS
) -> Output:
    """Write one generation. For a GIF of more than one, see `write_gif`."""
    match format:
        case "rle":
            return Output(write_rle(board, about, limits))
        case "mc":
            return Output(write_macrocell(board, about, limits))
        case "cells":
            lost = "A .cells file loses the position and the generation. Use .rle to keep them."
            return Output(write_plaintext(board, about, limits), (lost,))
        case "png":
            from lifecore.life.formats.pictures import draw_png  # Pillow is slow to import

            return _picture(*draw_png(board, limits))
        case "gif":
            return write_gif([board], limits)
        case _:
            assert_never(format)


def write_plain(board: Board, limits: Limits) -> Iterator[bytes]:
    """Write O or a dot for each cell of the grid, or of the live cells' box if it is unbounded."""
    return write_grid(board.cells, extent(board.topology, board.cells.bounds()), limits)


def check_frames(count: int, limits: Limits) -> None:
    """Refuse a GIF that would be too long. Call it before stepping to make the frames."""
    limits.check("max_frames", count, "The number of frames")


def write_gif(frames: Iterable[Board], limits: Limits) -> Output:
    """Write the boards as a looping GIF.

    Each is finished with before the next is asked for.
    """
    from lifecore.life.formats.pictures import draw_gif

    return _picture(*draw_gif(_counted(frames, limits)))


def _counted(frames: Iterable[Board], limits: Limits) -> Iterator[Board]:
    for count, frame in enumerate(frames, 1):
        check_frames(count, limits)
        yield frame


def _picture(chunks: Iterator[bytes], scale: int) -> Output:
    side = f"{scale:,}" if scale < 1 << 40 else f"2^{scale.bit_length() - 1}"
    warning = f"The picture is scaled down: each pixel stands for {side} by {side} cells."
    return Output(chunks, (warning,) if scale > 1 else ())
