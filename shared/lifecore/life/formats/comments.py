"""What the comment lines of a file say, gathered as they are met."""

import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import Topology
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import Credits
from lifecore.life.formats.parse_error import ParseError, line_at, located
from lifecore.life.formats.pattern import Absolute, Floating, Pattern
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.rules.tables.lookup import NO_TABLES, Tables
from lifecore.life.rules.text import Unsupported, format_rule, read_rule
from lifecore.quantities import parse_count
from lifecore.text import escape_controls

LINE_LENGTH = 70
INTEGER = r"[+-]?[0-9]{1,400}"
PAIR = re.compile(rf"\s*({INTEGER})[\s,]+({INTEGER})\s*")
HASH_LINE = re.compile(r"#([^\n]*)")

_KEPT_CHARACTERS = 1 << 16  # of name, author and notes together: they are stored with a world
_TAGGED = re.compile(r"([A-Za-z]+)[ \t]*[:=]?[ \t]*(.*)")


def split_tag(comment: str) -> tuple[str, str]:
    """Return a comment's tag and the rest, as in `N Glider` or `Name: Glider`."""
    match = _TAGGED.match(comment.strip())
    return (match[1], match[2]) if match else ("", comment.strip())


@dataclass
class Comments:
    text: str
    tables: Tables = NO_TABLES
    rule_text: str = ""
    generation: int = 0
    warnings: list[str] = field(default_factory=list)
    _rule_offset: int = 0
    _kept: dict[str, list[str]] = field(default_factory=lambda: {"N": [], "O": [], "C": []})
    _room: int = _KEPT_CHARACTERS

    def keep(self, tag: str, words: str) -> None:
        """Keep a name (N), an author (O) or a note (C)."""
        if self._room > 0 and words:
            self._kept[tag].append(words[: self._room])
            self._room -= len(words) + 1

    def keep_hash_line(self, comment: str) -> None:
        tag, _, words = comment.replace("\t", " ").partition(" ")
        if tag.upper() in {"N", "O", "C", "D"}:
            self.keep(tag.upper().replace("D", "C"), words.strip())
        else:
            self.keep("C", comment.strip())

    def set_rule(self, text: str, offset: int) -> None:
        if text.strip():
            self.rule_text, self._rule_offset = text.strip(), offset

    def set_generation(self, text: str, offset: int) -> None:
        with located(self.text, offset):
            self.generation = parse_count(text, "The generation")

    @contextmanager
    def rule_first(self) -> Iterator[None]:
        """Blame an unsupported rule, if there is one, for a body that cannot be read."""
        try:
            yield
        except BadInput:
            for half in self.rule():
                if isinstance(half, Unsupported):
                    raise ParseError(half.message, half.line) from None
            raise

    def pattern(self, cells: Cells, position: Absolute | Floating) -> Pattern:
        names, authors, notes = self._kept.values()
        about = Credits(" ".join(names), " ".join(authors), tuple(notes))
        (rule, suffix), warnings = self.rule(), tuple(self.warnings)
        return Pattern(
            cells, position, rule, suffix, self.generation, about, warnings, self.rule_text
        )

    def rule(self) -> tuple[Rule | Unsupported | None, Topology | Unsupported | None]:
        if not self.rule_text:
            return None, None
        rule, suffix = read_rule(self.rule_text, self.tables)
        line = line_at(self.text, self._rule_offset)
        return (
            replace(rule, line=line) if isinstance(rule, Unsupported) else rule,
            replace(suffix, line=line) if isinstance(suffix, Unsupported) else suffix,
        )


def comment_lines(prefix: str, *texts: str) -> str:
    """Return texts as short comment lines that cannot act on a terminal."""
    width = LINE_LENGTH - len(prefix)
    return "".join(
        f"{prefix}{line}\n"
        for text in texts
        for line in textwrap.wrap(
            escape_controls(text.replace("\t", " ")), width, break_on_hyphens=False
        )
    )


def rule_for_golly(board: Board) -> str:
    """Return the rule and the grid, spelled so that Golly runs them as we do.

    Only its Generations algorithm, which lacks B0, reads a hexagonal MAP in the documented order.
    """
    rule = board.rule
    if isinstance(rule, MooreRule) and re.fullmatch("MAP.{22}", str(rule)):
        rule = replace(rule, spelling=rule.shortest_text if rule.b0 else f"{rule}/2")
    return format_rule(rule, board.topology)


def hash_lines(about: Credits) -> str:
    return (
        comment_lines("#N ", about.name)
        + comment_lines("#O ", about.author)
        + comment_lines("#C ", *about.notes)
    )
