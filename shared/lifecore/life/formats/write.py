"""Writes a board as text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, assert_never

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import extent
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.formats.comments import rule_for_golly
from lifecore.life.formats.macrocell.writer import write_macrocell
from lifecore.life.formats.plaintext import write_grid, write_plaintext
from lifecore.life.formats.rle.writer import write_rle
from lifecore.life.limits import Limits
from lifecore.life.rules.block import FLIP_Y
from lifecore.life.rules.range_rule import RangeRule
from lifecore.life.rules.rule import MooreRule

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
            return Output(write_rle(board, about, limits), (warning,) * far + _literal_b0(board))
        case "mc":
            warnings = _macrocell_warnings(board) + _literal_b0(board)
            return Output(write_macrocell(board, about, limits), warnings)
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


def _macrocell_warnings(board: Board) -> tuple[str, ...]:
    rule, (even, odd) = board.rule, board.rule.phases()
    is_map = re.fullmatch("MAP(.{6}|.{86})(:.*)?", rule_for_golly(board)) and rule.states == 2
    if isinstance(rule, RangeRule):
        fault = "Golly reads no Macrocell under Larger than Life."
    elif even != odd:
        fault = "Golly reads no Macrocell under a flashing B0 rule."
    elif is_map and FLIP_Y not in rule.symmetries:
        fault = "Golly 3.3 turns the MAP rule of a Macrocell upside down."
    else:
        return ()
    return (f"{fault} For Golly, use .rle.",)


def _literal_b0(board: Board) -> tuple[str, ...]:
    differs = board.rule.b0 and board.topology.finite and isinstance(board.rule, MooreRule)
    return ("Golly emulates B0 on a finite grid, so it will run this file differently.",) * differs


def write_plain(board: Board, limits: Limits) -> Iterator[bytes]:
    """Write a character for each cell of the grid, or of the live cells' box if it is unbounded."""
    return write_grid(board.cells, extent(board.topology, board.cells.bounds()), limits)
