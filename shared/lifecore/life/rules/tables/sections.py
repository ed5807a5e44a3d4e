"""The sections of a `.rule` file, as numbered lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from lifecore.errors import BadInput
from lifecore.text import quote

_HEADING = re.compile(r"^[ \t]*+@(RULE|TABLE|TREE|COLORS)\b[ \t]*+(\S*+).*+", re.M)
_NEXT = re.compile(r"^[ \t]*+@", re.M)
_CONTENT = re.compile(r"^[ \t]*+([^\s#][^\n#]*+)", re.M)
_MOST_LINES = 200_000


class LineError(BadInput):
    """A fault in a rule file. `read_rule_file` puts the file's name and the line before it."""

    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


def too_large(what: str, limit: int, line: int | None = None) -> LineError:
    return LineError(
        f"The rule is too large: the limit is {limit:,} {what}. Use fewer states or variables.",
        line,
    )


@dataclass(frozen=True)
class Section:
    argument: str
    text: str
    line: int
    """The number of its heading's line."""

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yield each line that is not blank, with its number and without its comment."""
        number, counted = self.line, 0
        for count, content in enumerate(_CONTENT.finditer(self.text)):
            number += self.text.count("\n", counted, content.start())
            counted = content.start()
            if count == _MOST_LINES:
                raise too_large("lines in a section", _MOST_LINES, number)
            yield number, content[1].rstrip()


def sections(text: str) -> dict[str, Section]:
    """Return the first section of each kind that we read, in the file's order."""
    found: dict[str, Section] = {}
    for heading in _HEADING.finditer(text):
        if heading[1] not in found:
            end = _NEXT.search(text, heading.end())
            body = text[heading.end() : end.start() if end else None]
            found[heading[1]] = Section(heading[2], body, text.count("\n", 0, heading.start()) + 1)
    return found


def number_in(word: str, low: int, high: int, what: str, line: int) -> int:
    if not (word.isascii() and word.isdigit() and len(word) < 12 and low <= int(word) <= high):
        raise LineError(f"{what} must be from {low} to {high:,}, not {quote(word, 30)}.", line)
    return int(word)
