"""Writes run-length encoded patterns."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import states_at
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import Credits
from lifecore.life.formats.comments import LINE_LENGTH, hash_lines, rule_for_golly
from lifecore.life.formats.runs import Runs, States, check_box, runs_of
from lifecore.life.formats.scanner import LETTERS
from lifecore.life.limits import Limits

_LINE = re.compile(rb".{0,%d}[^0-9p-y]" % (LINE_LENGTH - 1), re.DOTALL)
_STATE_NAMES = (
    np.array(
        [".", *(prefix + letter for prefix in ("", *"pqrstuvwxy") for letter in LETTERS)], "S2"
    )
    .view(np.uint8)
    .reshape(-1, 2)
)
_CELLS_AT_ONCE = 1 << 18

Counts = NDArray[np.uint64]


def _short_run(gap: int, length: int) -> str:
    counted = ((gap, "b"), (length, "o"))
    return "".join(f"{count if count > 1 else ''}{letter}" for count, letter in counted if count)


# Entry 10 * gap + length, for counts of one digit, in four bytes padded with zeros.
_SHORT_RUNS = np.array([_short_run(*divmod(key, 10)) or "%s" for key in range(100)], "S4")


def write_rle(board: Board, about: Credits, limits: Limits) -> Iterator[bytes]:
    box = board.cells.bounds()
    limits.check("max_live_cells", board.cells.population(), "The number of live cells for RLE")
    check_box(limits, box)
    head = (
        f"#CXRLE Pos={box.left},{box.top} Gen={board.generation}\n{hash_lines(about)}"
        f"x = {box.width}, y = {box.height}, rule = {rule_for_golly(board)}\n"
    )
    if board.rule.states == 2:
        return chain(
            [head.encode()], _wrapped(_body(((runs, None) for runs in runs_of(board.cells)), box))
        )
    return chain([head.encode()], _wrapped(_body(_runs_by_state(board.cells), box)))


def _runs_by_state(cells: Cells) -> Iterator[tuple[Runs, States]]:
    """Yield the runs of live cells, cut where the state changes."""
    look_up = states_at(cells)
    for ys, xs, lengths in runs_of(cells):
        ends = np.cumsum(lengths)
        for start in range(0, int(ends[-1]), _CELLS_AT_ONCE):
            numbers = np.arange(start, min(start + _CELLS_AT_ONCE, ends[-1]))
            run = ends.searchsorted(numbers, side="right")
            columns, rows = xs[run] + (numbers - (ends - lengths)[run]), ys[run]
            states = look_up(columns, rows)
            changes = np.flatnonzero((run[1:] != run[:-1]) | (states[1:] != states[:-1]))
            firsts = np.append(0, changes + 1)
            runs = Runs(rows[firsts], columns[firsts], np.diff(firsts, append=len(numbers)))
            yield runs, states[firsts]


def _body(batches: Iterable[tuple[Runs, States | None]], box: Box) -> Iterator[bytes]:
    x, y = box.left, box.top
    for (ys, xs, lengths), states in batches:
        # Each run is written as rows to go down, dead cells to skip, and live cells.
        ends = xs + lengths
        drops = ys - np.concatenate(([y], ys[:-1]))
        gaps = xs - np.concatenate(([x], ends[:-1]))
        new_rows = np.flatnonzero(drops != 0)
        gaps[new_rows] = xs[new_rows] - box.left
        counts = drops.view(np.uint64), gaps.view(np.uint64), lengths.view(np.uint64)
        yield _spell(*counts) if states is None else _spell_states(*counts, states)
        x, y = int(ends[-1]), int(ys[-1])
    yield b"!"


def _spell(drops: Counts, gaps: Counts, lengths: Counts) -> bytes:
    """Return the runs as RLE.

    Most come from a table. The rest leave a %s there, which is filled in afterwards.
    """
    odd = np.flatnonzero((drops != 0) | (gaps > 9) | (lengths > 9))
    keys = (10 * gaps + lengths).view(np.int64)
    keys[odd] = 0
    template = _SHORT_RUNS.view(np.uint32).take(keys).tobytes().translate(None, b"\0")
    columns = [
        _column(counts[odd], letter)
        for counts, letter in zip((drops, gaps, lengths), b"$bo", strict=True)
    ]
    spelled = np.hstack((*columns, np.full((len(odd), 1), ord(" "), np.uint8)))
    return template % tuple(spelled.tobytes().translate(None, b"\0").split())


def _spell_states(drops: Counts, gaps: Counts, lengths: Counts, states: States) -> bytes:
    columns = _column(drops, ord("$")), _column(gaps, ord(".")), _column(lengths, 0)
    return np.hstack((*columns, _STATE_NAMES[states])).tobytes().translate(None, b"\0")


def _column(counts: Counts, letter: int) -> NDArray[np.uint8]:
    """Return a row of bytes for each count and the letter, padded with zeros."""
    powers = 10 ** np.arange(len(str(counts.max(initial=0))), dtype=np.uint64)[::-1]
    heads = (counts * (counts > 1))[:, None] // powers
    digits = (heads % 10 + ord("0")).astype(np.uint8) * (heads > 0)
    return np.column_stack((digits, np.uint8(letter) * (counts > 0)))


def _wrapped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    last = b""
    for piece in pieces:
        *lines, last = _LINE.findall(last + piece)
        if lines:
            yield b"\n".join(lines) + b"\n"
    yield last + b"\n"
