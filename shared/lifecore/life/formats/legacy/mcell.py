"""MCell, the format of Mirek's Cellebration."""

import re

from lifecore.life.formats.comments import Comments
from lifecore.life.formats.parse_error import ParseError, line_at
from lifecore.life.formats.pattern import Floating, Pattern
from lifecore.life.formats.runs import gather_states
from lifecore.life.formats.scanner import Alphabet, Scanner
from lifecore.life.limits import Limits
from lifecore.life.rules.tables.lookup import Tables
from lifecore.text import quote

_LINE = re.compile(r"^[ \t]*+#([A-Z]++)[ \t]*+(.*)", re.M)
_BOARD = re.compile(r"([0-9]{1,18}) *x *([0-9]{1,18})", re.I)
_GAMES = ("life", "generations", "larger than life")
_FIELDS = ("GAME", "RULE", "GOLLY", "BOARD", "WRAP")
_ALPHABET = Alphabet(
    ".",
    "",
    "$",
    " \t\n",
    True,
    lambda char: f"The pattern is damaged: {quote(char)} cannot stand in an MCell #L line.",
    prefixes="abcdefghij",
)


def read_mcell(text: str, start: int, limits: Limits, tables: Tables) -> Pattern:
    comments, spans = Comments(text, tables), []
    fields: dict[str, re.Match[str]] = {}
    for line in _LINE.finditer(text, start):
        if line[1] == "L":
            spans.append(line.span(2))
        elif line[1] == "D":
            comments.keep("C", line[2].strip())
        elif line[1] == "DIV":
            comments.warnings[:] = ["MCell's diversities (#DIV), such as noise, are left out."]
        elif line[1] in _FIELDS:
            fields.setdefault(line[1], line)
    if not spans:
        raise ParseError("The pattern is truncated: it has no #L line. Copy or download it again.")
    _set_rule(fields, comments)
    scanner = Scanner(text, _ALPHABET, limits)
    with comments.rule_first():
        cells = gather_states(scanner.scan_states(spans), limits)
    return comments.pattern(cells, Floating(rounds_up=True))


def _set_rule(fields: dict[str, re.Match[str]], comments: Comments) -> None:
    said = {name: line[2].strip() for name, line in fields.items()}
    if "GOLLY" not in said and said.get("GAME", "life").lower() not in _GAMES:
        raise ParseError(
            f"MCell's game {quote(said['GAME'])} is not supported. "
            'If a table runs it, name that in a line such as "#GOLLY WireWorld".',
            line_at(comments.text, fields["GAME"].start()),
        )
    rule = said.get("GOLLY") or said.get("RULE") or "B3/S23"
    if "BOARD" in said and ":" not in rule:
        if not (board := _BOARD.fullmatch(said["BOARD"])):
            message = f"The pattern is damaged: {quote(said['BOARD'])} is not a size such as 80x60."
            raise ParseError(message, line_at(comments.text, fields["BOARD"].start()))
        rule += f":{'T' if said.get('WRAP') == '1' else 'P'}{board[1]},{board[2]}"
    line = fields.get("GOLLY") or fields.get("RULE")
    comments.set_rule(rule, line.start() if line else 0)
