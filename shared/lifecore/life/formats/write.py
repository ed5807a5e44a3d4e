"""Writes a board as text."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, assert_never

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import extent
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.formats.macrocell.writer import write_macrocell
from lifecore.life.formats.plaintext import write_grid, write_plaintext
from lifecore.life.formats.rle.writer import write_rle
from lifecore.life.limits import Limits
from lifecore.life.rules.range_rule import RangeRule

Format = Literal["rle", "cells", "mc"]

_GOLLY_RLE_REACH = 2**31 - 1


@dataclass(frozen=True)
class Output:
    """Limits have been checked, so reading `chunks` cannot be refused.

    Chunks are made as they are read: do not step the board's engine until the last.
    """

    chunks: Iterator[bytes]
    warnings: tuple[str, ...] = ()


def write_board(
    board: Board, format: Format, limits: Limits, about: Credits = NO_CREDITS
) -> Output:
    match format:
        case "rle":
            box = board.cells.bounds()
            far = max(-box.left, -box.top, box.right, box.bottom) > _GOLLY_RLE_REACH
            warning = "Golly would misplace cells this far out in an RLE. For Golly, use .mc."
            return Output(write_rle(board, about, limits), (warning,) * far)
        case "mc":
            unread = isinstance(board.rule, RangeRule)
            warning = "Golly reads no Macrocell under Larger than Life. For Golly, use .rle."
            return Output(write_macrocell(board, about, limits), (warning,) * unread)
        case "cells":
            if board.rule.states > 2:
                raise BadInput(
                    f"A .cells file holds two states, and {board.rule} has {board.rule.states}. "
                    "Use .rle or .mc."
                )
            lost = "A .cells file loses the position and the generation. Use .rle to keep them."
            return Output(write_plaintext(board, about, limits), (lost,))
        case _:
            assert_never(format)


def write_plain(board: Board, limits: Limits) -> Iterator[bytes]:
    """Write a character for each cell of the grid, or of the live cells' box if it is unbounded."""
    return write_grid(board.cells, extent(board.topology, board.cells.bounds()), limits)
