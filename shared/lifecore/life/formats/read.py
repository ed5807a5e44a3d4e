"""Reads a pattern in any format, telling which by its content.

Every reader but RLE's is imported when it is needed, since a short command needs no other.
"""

import re
from dataclasses import replace

from lifecore.errors import BadInput
from lifecore.life.formats import apgcode
from lifecore.life.formats.parse_error import ParseError, line_at, locate, reworded
from lifecore.life.formats.pattern import Pattern
from lifecore.life.formats.rle import reader as rle
from lifecore.life.formats.unwrap import in_comment, unwrap, web_page
from lifecore.life.limits import Limits
from lifecore.life.rules.tables.lookup import NO_TABLES, Tables
from lifecore.life.rules.text import Unsupported, marking
from lifecore.text import quote

_VISIBLE = re.compile(r"\S")
_SIGNATURE = (
    r"(?P<macrocell>\[M2\])[^\n]*|#[ \t]*Life[ \t]*1\.0(?:(?P<life105>5)|(?P<life106>6))[^\n]*"
    rf"|(?P<mcell>#MCell)|(?P<rle>{rle.HEADER.pattern})"
)
_FIRST_SIGNATURE = re.compile(_SIGNATURE, re.I)
_LATER_SIGNATURE = re.compile(rf"\n[ \t]*+(?=[\[#x])(?:{_SIGNATURE})", re.I)
_PREAMBLE = re.compile(r"(?:\s*+(?:#|rule[ \t]*[=:])[^\n]*+)*+\s*+", re.I)
_GRID_START = re.compile(r"!|[.#Oo*Xx]++[ \t]*+(?:\n|\Z)")
_BLOCK = re.compile(r"^[ \t]*+#P[ \t]++[+-]?\d++[\s,]++[+-]?\d", re.M)
# dblife has a line that moves the cursor, or counts in the rows below its comments.
_DBLIFE = re.compile(
    r"(?:![^\n]*+\s*+)*+(?:\d*+[hjkl])*+@!?[ \t]*+\n"
    r"|(?:![^\n]*+\s*+)++[.O\s]*+[1-9]\d*+[.O][\d.O\s]*+\Z"
)
_HEADERLESS_RLE = re.compile(
    r"(?:[\d.*A-Za-z]*+|[\d.*bo\s]*+)\$"  # it has rows
    r"|(?-i:(?:[\d.]*+[p-y]?[A-X])++)!\s*+\Z"  # or is one row of states
    r"|(?=[bo]*+\d|[bo]++[ \t]*!)(?=[\d\s]*+[bo])[\dbo\s]++(?:!|\Z)",  # or of b and o
    re.I | re.A,
)
_MARKUP = re.compile(r"<(?:br|p|div|pre|span|code|a|td|table|title|script|meta)\b[^<>]*>", re.I)


def read_pattern(
    data: bytes,
    limits: Limits,
    source: str = "The input",
    tables: Tables = NO_TABLES,
    marks: bool = False,
) -> Pattern:
    """Read a file's bytes, or refuse them. `source` names the file in messages.

    A rule that cannot be run is refused by `specify_world`, unless an option overrides it.
    """
    try:
        text, warnings = unwrap(data, limits)
        pattern = read_text(text, limits, source, tables, marks)
    except BadInput as error:
        line = error.line if isinstance(error, ParseError) else None
        raise reworded(error, locate(source, error.message, line)) from None
    return replace(pattern, warnings=(*warnings, *pattern.warnings))


def read_text(
    text: str,
    limits: Limits,
    source: str,
    tables: Tables,
    marks: bool = False,
    lines_above: int = 0,
) -> Pattern:
    """Read text that has that many lines of its file above it, or raise `ParseError`."""

    def sourced(half: Unsupported) -> Unsupported:
        return Unsupported(locate(source, half.message, half.line and half.line + lines_above))

    try:
        pattern = _read_any(text, limits, tables)
        if marking(pattern.rule_text):
            from lifecore.life.formats.marks import settle_marks

            cells, base, warnings = settle_marks(pattern.cells, pattern.rule_text, marks)
            pattern = replace(
                pattern, cells=cells, rule=base, warnings=(*warnings, *pattern.warnings)
            )
    except BadInput as error:
        line = error.line if isinstance(error, ParseError) else None
        raise ParseError(error.message, line and line + lines_above) from error
    rule, suffix = pattern.rule, pattern.suffix
    return replace(
        pattern,
        rule=sourced(rule) if isinstance(rule, Unsupported) else rule,
        suffix=sourced(suffix) if isinstance(suffix, Unsupported) else suffix,
    )


def _read_any(text: str, limits: Limits, tables: Tables) -> Pattern:
    first = _VISIBLE.search(text)
    if not first:
        raise ParseError(
            "It is empty. Give a pattern in RLE, plaintext or another supported format."
        )
    start = first.start()
    try:
        return _read_signed(text, start, limits, tables) or _read_bare(text, start, limits, tables)
    except BadInput:
        if first[0] == "<" and _MARKUP.search(text[: 1 << 16]):
            raise web_page() from None
        raise


def _read_signed(text: str, start: int, limits: Limits, tables: Tables) -> Pattern | None:
    """Read a format that announces itself, perhaps below some prose."""
    signature = _FIRST_SIGNATURE.match(text, start)
    if not signature and any(mark in text for mark in "[#="):
        signature = _LATER_SIGNATURE.search(text, start)
    if not signature:
        header = _header_in_prose(text)
        return None if header is None else rle.read_rle(text, header, limits, tables)
    if signature["rle"]:
        return rle.read_rle(text, signature.start("rle"), limits, tables)
    if signature["macrocell"]:
        from lifecore.life.formats.macrocell.reader import read_macrocell

        return read_macrocell(text, signature.end(), limits, tables)
    if signature["mcell"]:
        from lifecore.life.formats.legacy.mcell import read_mcell

        return read_mcell(text, signature.end(), limits, tables)
    from lifecore.life.formats.legacy.life10x import read_life105, read_life106

    read = read_life105 if signature["life105"] else read_life106
    return read(text, signature.end(), limits, tables)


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


def _read_bare(text: str, start: int, limits: Limits, tables: Tables) -> Pattern:
    code = apgcode.CODE.match(text, start)
    if code and not _VISIBLE.search(text, code.end()):
        return apgcode.read_apgcode(code, limits)
    preamble = _PREAMBLE.match(text, start)
    body = preamble.end() if preamble else start
    # No grid gets past this test, and a grid with a slip in it is never taken for RLE.
    if _HEADERLESS_RLE.match(text, body):
        pattern = rle.read_rle(text, body, limits, tables)
        if pattern.cells.bounds().area:
            return pattern
    if _DBLIFE.match(text, start):
        from lifecore.life.formats.legacy.dblife import read_dblife

        return read_dblife(text, limits)
    if _GRID_START.match(text, body) and _BLOCK.search(text, 0, body):
        from lifecore.life.formats.legacy.life10x import read_life105

        return read_life105(text, start, limits, tables)
    if _GRID_START.match(text, start) or _GRID_START.match(text, body):
        from lifecore.life.formats.plaintext import read_plaintext

        return read_plaintext(text, limits, tables)
    if body == len(text):
        raise ParseError("This is not a pattern: it is empty but for comments.")
    if text.startswith("@RULE", body):
        raise ParseError("This is a rule file, not a pattern. Give it as the rule.")
    line = text[body : body + 200].partition("\n")[0]
    raise ParseError(
        f"This is not a pattern: {quote(line, 40)} does not start an RLE, a grid of O and dots, "
        "Life 1.05 or 1.06, a Macrocell, MCell, dblife or an apgcode.",
        line_at(text, body),
    )
