"""Plaintext (.cells) files and bare grids."""

import re
from collections.abc import Iterator
from itertools import chain

import numpy as np

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import Credits
from lifecore.life.formats.comments import Comments, comment_lines, split_tag
from lifecore.life.formats.parse_error import ParseError, line_at
from lifecore.life.formats.pattern import Floating, Pattern
from lifecore.life.formats.runs import gather_states
from lifecore.life.formats.scanner import Alphabet, Scanner
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from lifecore.life.rules.tables.lookup import Tables
from lifecore.life.rules.text import format_rule
from lifecore.text import quote

_ALIVE = "Oo*Xx"
_SYMBOLS = np.frombuffer(b".O23456789abcdefghijklmnopqrstuvwxyz".ljust(256, b"+"), np.uint8)
_BAND_CELLS = 1 << 22
_COMMENT = re.compile(r"!([^\n]*)\n?")
_FIELD = re.compile(r"\s*(name|author|rule)\s*[:=]", re.I)


def _explain_refusal(char: str) -> str:
    return (
        f"This is not a pattern: {quote(char)} cannot stand in a grid. "
        'Use "." for a dead cell and "O" for a live one, and start comments with "!".'
    )


def grid_alphabet(alive: str) -> Alphabet:
    """Return a grid's alphabet. It ignores blanks, which `check_blanks` allows only round rows."""
    return Alphabet(".", alive, "\n", " \t", False, _explain_refusal)


def check_blanks(text: str, start: int, stop: int, indent: str) -> None:
    """Refuse a blank within a row or beyond the common indent: it may have meant a dead cell."""
    if text.find(" ", start, stop) < 0 and text.find("\t", start, stop) < 0:
        return
    rows = re.compile(rf"(?:(?:{indent}\S++)?[ \t]*+(?:\n|\Z))*+").match(text, start, stop)
    if rows and rows.end() < stop:
        raise ParseError(_explain_refusal(" "), line_at(text, rows.end()))


def read_plaintext(text: str, limits: Limits, tables: Tables) -> Pattern:
    comments = Comments(text, tables)
    spans = _rows(text, comments)
    if not spans:
        raise ParseError("This is not a pattern: it is empty but for comments.")
    start, stop = spans[0]
    first = re.compile(r"(?:[ \t]*+\n)*+([ \t]*)").match(text, start, stop)
    assert first
    spans[0] = first.start(1), stop
    hashes_only = all(re.compile(r"[#.\s]*+").fullmatch(text, *rows) for rows in spans)
    scanner = Scanner(text, grid_alphabet("#" if hashes_only else _ALIVE), limits)
    with comments.rule_first():
        cells = gather_states(scanner.scan_states(spans), limits)
        for rows in spans:
            check_blanks(text, *rows, indent=first[1])
    return comments.pattern(cells, Floating())


def _rows(text: str, comments: Comments) -> list[tuple[int, int]]:
    """Return the spans between comment lines, from the first that holds a row."""
    spans: list[tuple[int, int]] = []
    visible = re.compile(r"\S")
    start = 0
    for comment in _COMMENT.finditer(text):
        stop = text.rfind("\n", 0, comment.start()) + 1
        if visible.search(text, stop, comment.start()):
            continue
        if spans or visible.search(text, start, stop):
            spans.append((start, stop))
        start = comment.end()
        tag, words = split_tag(comment[1]) if _FIELD.match(comment[1]) else ("", comment[1].strip())
        if tag.lower() == "rule":
            comments.set_rule(words, stop)
        else:
            comments.keep({"name": "N", "author": "O"}.get(tag.lower(), "C"), words)
    if visible.search(text, start):
        spans.append((start, len(text)))
    return spans


def write_plaintext(board: Board, about: Credits, limits: Limits) -> Iterator[bytes]:
    rule = format_rule(board.rule, board.topology)
    head = comment_lines("!Name: ", about.name) or "!Name:\n"
    head += comment_lines("!Author: ", about.author)
    head += f"!Rule: {rule}\n" if rule != str(LIFE) else ""
    notes = comment_lines("!", *about.notes).splitlines(keepends=True)
    # A note that reads like a field would come back as one.
    head += "".join(f"!-{note[1:]}" if _FIELD.match(note, 1) else note for note in notes)
    return chain([head.encode()], write_grid(board.cells, board.cells.bounds(), limits))


def write_grid(cells: Cells, box: Box, limits: Limits) -> Iterator[bytes]:
    """Return full rows of dots and O, with 2 to 9, a to z and then + for higher states.

    An empty box is written as one dead cell, so that it reads back.
    """
    limits.check("max_drawn_cells", box.area, "The number of cells to write as a grid")
    return _bands(cells, box) if box.area else iter([b".\n"])


def _bands(cells: Cells, box: Box) -> Iterator[bytes]:
    step = max(1, _BAND_CELLS // box.width)
    for top in range(box.top, box.bottom, step):
        states = cells.states(Box(box.left, top, box.width, min(step, box.bottom - top)))
        rows = np.full((len(states), box.width + 1), ord("\n"), np.uint8)
        rows[:, :-1] = _SYMBOLS[states]
        yield rows.tobytes()
