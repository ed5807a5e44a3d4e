"""Writes run-length encoded patterns."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from lifecore.life.board import Board
from lifecore.life.formats.comments import LINE_LENGTH, hash_lines
from lifecore.life.formats.pattern import About
from lifecore.life.formats.runs import Runs, check_box, runs_of
from lifecore.life.geometry import Box
from lifecore.life.limits import Limits
from lifecore.life.rule_text import format_rule

_LINE = re.compile(rb".{0,%d}\D" % (LINE_LENGTH - 1), re.DOTALL)


def write_rle(board: Board, about: About, limits: Limits) -> Iterator[bytes]:
    box = board.cells.bounds()
    limits.check("max_live_cells", board.cells.population(), "The number of live cells for RLE")
    check_box(limits, box)
    head = (
        f"#CXRLE Pos={box.left},{box.top} Gen={board.generation}\n{hash_lines(about)}"
        f"x = {box.width}, y = {box.height}, rule = {format_rule(board.rule, board.topology)}\n"
    )
    return chain([head.encode()], _wrapped(_body(runs_of(board.cells), box)))


def _body(batches: Iterable[Runs], box: Box) -> Iterator[bytes]:
    x, y = box.left, box.top
    for ys, xs, lengths in batches:
        ends = xs + lengths
        drops = np.diff(ys, prepend=y)
        new_rows = np.flatnonzero(drops != 0)
        gaps = xs - np.concatenate(([x], ends[:-1]))
        gaps[new_rows] = xs[new_rows] - box.left

        counts = np.empty(2 * len(xs), np.int64)
        counts[::2], counts[1::2] = gaps, lengths
        letters = np.frombuffer(b"bo" * len(xs), np.uint8)
        counts = np.insert(counts, 2 * new_rows, drops[new_rows])
        letters = np.insert(letters, 2 * new_rows, ord("$"))
        yield _spell(counts.view(np.uint64), letters)
        x, y = int(ends[-1]), int(ys[-1])
    yield b"!"


def _spell(counts: NDArray[np.uint64], letters: NDArray[np.uint8]) -> bytes:
    """Each letter after its count. A count of 1 is left out, and a count of 0 takes its letter."""
    # Every run gets two bytes, then longer counts get more, and the unused zeros are dropped.
    pairs = np.empty((len(counts), 2), np.uint8)
    pairs[:, 0] = (counts.astype(np.uint8) + ord("0")) * (counts > 1)
    pairs[:, 1] = letters * (counts > 0)
    long = np.flatnonzero(counts > 9)
    text = pairs.reshape(-1)
    if len(long):
        values = counts[long]
        powers = 10 ** np.arange(len(str(values.max())), dtype=np.uint64)[::-1]
        heads = values[:, None] // powers
        digits = (heads % 10 + ord("0")).astype(np.uint8) * (heads > 0)
        pairs[long, 0] = digits[:, -1]
        text = np.insert(text, np.repeat(2 * long, len(powers) - 1), digits[:, :-1].ravel())
    return text.tobytes().translate(None, b"\0")


def _wrapped(pieces: Iterable[bytes]) -> Iterator[bytes]:
    last = b""
    for piece in pieces:
        *lines, last = _LINE.findall(last + piece)
        if lines:
            yield b"\n".join(lines) + b"\n"
    yield last + b"\n"
