"""Reads a file of many patterns, one after another."""

import re
from collections.abc import Iterator

from lifecore.errors import BadInput
from lifecore.life.formats import apgcode
from lifecore.life.formats.parse_error import ParseError, locate, reworded
from lifecore.life.formats.pattern import Pattern
from lifecore.life.formats.read import read_text
from lifecore.life.formats.unwrap import whole_text
from lifecore.life.limits import Limits
from lifecore.life.rules.tables.lookup import NO_TABLES, Tables

_COMMENTS = re.compile(r"(?:\s*+#[^\n]*+)*+\s*+")
_TO_THE_END = re.compile(r"(?:[^!#]++|#[^\n]*+)*+!?")


def read_series(
    data: bytes, limits: Limits, source: str = "The input", tables: Tables = NO_TABLES
) -> Iterator[tuple[int, Pattern]]:
    """Yield each RLE or apgcode, after the number of its first line that is no comment.

    The first that cannot be read is refused, with its line.
    """
    try:
        text = whole_text(data, limits)
    except BadInput as error:
        raise reworded(error, locate(source, error.message, None)) from None
    if _end(_COMMENTS, text, 0) == len(text):
        raise BadInput(locate(source, "It is empty. Give RLE patterns, one after another.", None))
    start = lines_above = 0
    while (body := _end(_COMMENTS, text, start)) < len(text):
        code = apgcode.CODE.match(text, body)
        stop = code.end() if code else _end(_TO_THE_END, text, body)
        line = lines_above + text.count("\n", start, body) + 1
        piece, above = (code[0], line - 1) if code else (text[start:stop], lines_above)
        try:
            pattern = read_text(piece, limits, source, tables, lines_above=above)
        except ParseError as error:
            raise reworded(error, locate(source, error.message, error.line or line)) from None
        yield line, pattern
        start, lines_above = stop, lines_above + text.count("\n", start, stop)


def _end(pattern: re.Pattern[str], text: str, start: int) -> int:
    match = pattern.match(text, start)
    assert match  # it may be empty
    return match.end()
