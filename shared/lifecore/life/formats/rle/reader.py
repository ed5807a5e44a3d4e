"""Reads run-length encoded patterns."""

import re

from lifecore.life.formats.comments import HASH_LINE, INTEGER, PAIR, Comments, split_tag
from lifecore.life.formats.parse_error import ParseError, line_at, located
from lifecore.life.formats.pattern import Absolute, Floating, Pattern
from lifecore.life.formats.runs import check_reach, gather_states
from lifecore.life.formats.scanner import Alphabet, Scanner
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.tables.lookup import Tables
from lifecore.life.rules.text import Unsupported, marking
from lifecore.text import quote

_SIDE = r"\s*+=\s*+([+-]?[0-9]++)\b"
HEADER = re.compile(rf"[xX]{_SIDE}[\s,;]*+[yY]{_SIDE}")

_RULE_FIELD = re.compile(r"[\s,;]*+rules?\s*+[=:][ \t]*+([^\n#]*)|[ \t,;]*+", re.I)
# A rule may hold spaces, so a body on the same line is known by its first word.
_BODY_WORD = re.compile(r"(?<=\s)(?:[^\s$!]*+[$!]|(?!b\d*(?!\S))[\d.bo]*[.bo]\d*(?!\S))", re.I)
_RULE_ABOVE = re.compile(r"^[ \t]*rule[ \t]*[=:][ \t]*([^\n]*)", re.I | re.M)
_COMMENT = re.compile(r"(?:^[ \t]*+|(?=#CXRLE))#([^\n]*)", re.M)
_NOTE = re.compile(r"(?:^|(?<=!))[ \t]*+#([CDNO] [^\n]*)", re.M)
_SPACE = " \t\n\f\v"


def _explain_refusal(char: str) -> str:
    return f'The pattern is damaged: {quote(char)} cannot stand in RLE before the closing "!".'


_TWO_STATES = Alphabet("bB.", "oOAxXyYzZ*", "$", _SPACE, True, _explain_refusal)
_MORE_STATES = Alphabet("b.", "oz*", "$", _SPACE, True, _explain_refusal, prefixes="pqrstuvwxy")


def read_rle(text: str, start: int, limits: Limits, tables: Tables) -> Pattern:
    """Read an RLE whose header begins at `start`, or whose body does if it has no header."""
    comments = Comments(text, tables)
    corner, on_plane = _read_above(text, start, comments, limits)
    frame = None
    if header := HEADER.match(text, start):
        # Sides are only compared with a grid's, so the digits past these cannot matter.
        frame = int(header[1][:40]), int(header[2][:40])
        start = _read_rule_field(text, header.end(), comments)
    elif HEADER.search(text, 0, start):
        comments.warnings.append("A header within a comment was ignored, with any rule in it.")

    spans, closed = _body(text, start, comments)
    scanner = Scanner(text, _alphabet(text, spans, comments), limits, corner or (0, 0))
    with comments.rule_first():
        cells = gather_states(scanner.scan_states(spans), limits)
        if not closed:
            _check_whole(text, scanner, frame[1] if frame else 0)
            comments.warnings.append('The pattern has no closing "!". Check that it is complete.')
        elif scanner.ends_in_count:
            comments.warnings.append('The count just before the closing "!" was ignored.')
    if closed and HEADER.search(text, spans[-1][1]):
        comments.warnings.append("There is more than one pattern. Only the first was read.")
    elif closed:
        for note in _NOTE.finditer(text, spans[-1][1] + 1):
            comments.keep_hash_line(note[1])
    return comments.pattern(cells, Absolute() if corner else Floating(frame, on_plane))


def _alphabet(text: str, spans: list[tuple[int, int]], comments: Comments) -> Alphabet:
    """Choose by the rule, unless the cells say otherwise. In capitals, BO$2BO is two states."""
    rule = comments.rule()[0]
    if marking(comments.rule_text) or (isinstance(rule, Rule) and rule.states > 2):
        return _MORE_STATES
    body = "".join(text[start:stop] for start, stop in spans)
    state_two = "B" in body and "O" not in body and ("A" in body or "." in body)
    if isinstance(rule, Unsupported) and re.search("[AB]", body) and not re.search("[boO]", body):
        return _MORE_STATES  # An option may yet supply its table.
    higher = any(letter in body for letter in "CDEFGHIJKLMNPQRSTUVW")
    return _MORE_STATES if state_two or higher else _TWO_STATES


def _read_above(
    text: str, stop: int, comments: Comments, limits: Limits
) -> tuple[tuple[int, int] | None, tuple[int, int]]:
    """Read the lines above the header, for the absolute corner and the one on the plane."""
    corner, on_plane = None, (0, 0)
    if stray := _RULE_ABOVE.search(text, 0, stop):
        comments.set_rule(stray[1].rstrip(", \t"), stray.start())
    for line in _COMMENT.finditer(text, 0, stop):
        tag, words = split_tag(line[1])
        pair = PAIR.fullmatch(words)
        if tag.upper() == "CXRLE":
            corner = _read_extension(words, line.start(), comments, limits) or corner
        elif tag in {"P", "R"} and pair:
            on_plane = int(pair[1]), int(pair[2])
        elif line[1].startswith(tag) and tag.lower() in {"r", "rule"}:
            comments.set_rule(words, line.start())
        else:
            comments.keep_hash_line(line[1])
    return corner, on_plane


def _read_extension(
    words: str, offset: int, comments: Comments, limits: Limits
) -> tuple[int, int] | None:
    if generation := re.search(r"\bgen\s*=\s*(\S*)", words, re.I):
        comments.set_generation(generation[1], offset)
    if not re.search(r"\bpos\b", words, re.I):
        return None
    position = re.search(rf"\bpos\s*=\s*({INTEGER})\s*,\s*({INTEGER}),?(?!\S)", words, re.I)
    if not position:
        message = f"The position in {quote(words)} is damaged. Write it like Pos=-3,7."
        raise ParseError(message, line_at(comments.text, offset))
    corner = int(position[1]), int(position[2])
    with located(comments.text, offset):
        check_reach(limits, *corner)
    return corner


def _read_rule_field(text: str, start: int, comments: Comments) -> int:
    """Read the rest of the header, and return where the body starts."""
    field = _RULE_FIELD.match(text, start)
    assert field  # its second branch matches anything
    if field[1] is None:
        return field.end()
    body = _BODY_WORD.search(field[1][:1000])
    stop = field.start(1) + body.start() if body else field.end()
    comments.set_rule(text[field.start(1) : stop].rstrip(",; \t"), field.start(1))
    return stop


def _body(text: str, start: int, comments: Comments) -> tuple[list[tuple[int, int]], bool]:
    """Return the spans between comments, and whether a "!" ends them."""
    spans, end = [], text.find("!", start)
    while (mark := text.find("#", start, len(text) if end < 0 else end)) >= 0:
        comment = HASH_LINE.match(text, mark)
        assert comment
        if text[start:mark].rpartition("\n")[2].strip():
            break  # in the midst of cells it is no comment, and the scanner will say so
        if text[start:mark].strip():
            spans.append((start, mark))
        comments.keep_hash_line(comment[1])
        start = comment.end()
        if 0 <= end < start:
            end = text.find("!", start)
    return [*spans, (start, len(text) if end < 0 else end)], end >= 0


def _check_whole(text: str, scanner: Scanner, height: int) -> None:
    if scanner.ends_in_count:
        sign = "ends in the middle of a run"
    elif scanner.rows < height:
        sign = f"has {scanner.rows:,} of the {height:,} rows in its header"
    else:
        return
    raise ParseError(
        f'The pattern is truncated: it has no closing "!" and {sign}. Copy or download it again.',
        line_at(text, len(text.rstrip())),
    )
