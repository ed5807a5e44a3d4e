"""Reads a pattern in any format, telling which by its content."""

import re
from dataclasses import replace

from lifecore.errors import BadInput
from lifecore.life.formats import apgcode, rle
from lifecore.life.formats.life10x import read_life105, read_life106
from lifecore.life.formats.macrocell import read_macrocell
from lifecore.life.formats.parse_error import ParseError, line_at, locate
from lifecore.life.formats.pattern import Pattern
from lifecore.life.formats.plaintext import ALIVE, read_plaintext
from lifecore.life.formats.unwrap import in_comment, unwrap, web_page
from lifecore.life.limits import Limits
from lifecore.life.rules.text import Unsupported
from lifecore.text import escape_controls, quote

_VISIBLE = re.compile(r"\S")
_SIGNATURE = (
    r"(?P<macrocell>\[M2\])[^\n]*|#[ \t]*Life[ \t]*1\.0(?:(?P<life105>5)|(?P<life106>6))[^\n]*"
    rf"|(?P<mcell>#MCell)|(?P<rle>{rle.HEADER.pattern})"
)
_FIRST_SIGNATURE = re.compile(_SIGNATURE, re.I)
_LATER_SIGNATURE = re.compile(rf"\n[ \t]*+(?=[\[#x])(?:{_SIGNATURE})", re.I)
_PREAMBLE = re.compile(r"(?:\s*+(?:#|rule[ \t]*[=:])[^\n]*+)*+\s*+", re.I)
_GRID_START = re.compile(rf"!|[.#{ALIVE}]++[ \t]*+(?:\n|\Z)")
_HEADERLESS_RLE = re.compile(
    r"(?:[\d.*A-Za-z]*+|[\d.*bo\s]*+)\$"  # it has rows
    r"|(?=[bo]*+\d|[bo]++[ \t]*!)(?=[\d\s]*+[bo])[\dbo\s]++(?:!|\Z)",  # or is one row
    re.I | re.A,
)
_MARKUP = re.compile(r"<(?:br|p|div|pre|span|code|a|td|table|title|script|meta)\b[^<>]*>", re.I)


def read_pattern(data: bytes, limits: Limits, source: str = "The input") -> Pattern:
    """Read a file's bytes, or refuse them. `source` names the file in messages.

    A rule that cannot be run is refused by `specify_world`, unless an option overrides it.
    """
    source = escape_controls(source).replace("\n", "\\n")
    try:
        text, warnings = unwrap(data, limits)
        pattern = _read_text(text, limits)
    except BadInput as error:
        line = error.line if isinstance(error, ParseError) else None
        raise BadInput(locate(source, error.message, line)) from None
    rule, suffix = pattern.rule, pattern.suffix
    return replace(
        pattern,
        rule=_sourced(rule, source) if isinstance(rule, Unsupported) else rule,
        suffix=_sourced(suffix, source) if isinstance(suffix, Unsupported) else suffix,
        warnings=(*warnings, *pattern.warnings),
    )


def _sourced(half: Unsupported, source: str) -> Unsupported:
    return Unsupported(locate(source, half.message, half.line))


def _read_text(text: str, limits: Limits) -> Pattern:
    first = _VISIBLE.search(text)
    if not first:
        raise ParseError(
            "It is empty. Give a pattern in RLE, plaintext or another supported format."
        )
    try:
        return _read_signed(text, first.start(), limits) or _read_bare(text, first.start(), limits)
    except BadInput:
        if first[0] == "<" and _MARKUP.search(text[: 1 << 16]):
            raise web_page() from None
        raise


def _read_signed(text: str, start: int, limits: Limits) -> Pattern | None:
    """Read a format that announces itself, perhaps below some prose."""
    signature = _FIRST_SIGNATURE.match(text, start)
    if not signature and any(mark in text for mark in "[#="):
        signature = _LATER_SIGNATURE.search(text, start)
    if not signature:
        header = _header_in_prose(text)
        return None if header is None else rle.read_rle(text, header, limits)
    if signature["rle"]:
        return rle.read_rle(text, signature.start("rle"), limits)
    if signature["macrocell"]:
        return read_macrocell(text, signature.end(), limits)
    if signature["mcell"]:
        raise ParseError("MCell files are not supported. Open it in Golly and save it as RLE.")
    return (read_life105 if signature["life105"] else read_life106)(text, signature.end(), limits)


def _header_in_prose(text: str) -> int | None:
    """Return where an RLE header starts in the middle of a line that is no comment."""
    if "=" not in text:
        return None
    start = 0
    while header := rle.HEADER.search(text, start):
        if not in_comment(text, header.start()):
            return header.start()
        start = text.find("\n", header.start()) + 1 or len(text)
    return None


def _read_bare(text: str, start: int, limits: Limits) -> Pattern:
    code = apgcode.CODE.match(text, start)
    if code and not _VISIBLE.search(text, code.end()):
        return apgcode.read_apgcode(code, limits)
    preamble = _PREAMBLE.match(text, start)
    body = preamble.end() if preamble else start
    # No grid gets past this test, and a grid with a slip in it is never taken for RLE.
    if _HEADERLESS_RLE.match(text, body):
        pattern = rle.read_rle(text, body, limits)
        if pattern.cells.bounds().area:
            return pattern
    if _GRID_START.match(text, start) or _GRID_START.match(text, body):
        return read_plaintext(text, limits)
    if body == len(text):
        raise ParseError("This is not a pattern: it is empty but for comments.")
    line = text[body : body + 200].partition("\n")[0]
    raise ParseError(
        f"This is not a pattern: {quote(line, 40)} does not start an RLE, a grid of O and dots, "
        "Life 1.05 or 1.06, a Macrocell or an apgcode.",
        line_at(text, body),
    )
