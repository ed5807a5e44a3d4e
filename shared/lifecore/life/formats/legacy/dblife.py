"""dblife, the format of David Bell's program: rows with run counts, below a cursor movement."""

import re

from lifecore.life.formats.comments import Comments
from lifecore.life.formats.pattern import Floating, Pattern
from lifecore.life.formats.runs import gather_states
from lifecore.life.formats.scanner import Alphabet, Scanner
from lifecore.life.limits import Limits
from lifecore.text import quote

_NOT_CELLS = re.compile(r"^[ \t]*+(?:!(.*)|((?:[0-9]{0,18}+[hjkl])*+)@!?[ \t]*+$)\n?", re.M)
_MOVE = re.compile(r"([0-9]*)([hjkl])")
_DIRECTIONS = {"h": (-1, 0), "j": (0, 1), "k": (0, -1), "l": (1, 0)}
_ALPHABET = Alphabet(
    ".",
    "Oo*",
    "\n",
    " \t",
    True,
    lambda char: f"The pattern is damaged: {quote(char)} cannot stand in a row of dblife.",
)


def read_dblife(text: str, limits: Limits) -> Pattern:
    comments, spans = Comments(text), []
    start = len(text) - len(text.lstrip())
    left = top = 0
    for line in _NOT_CELLS.finditer(text):
        if line.start() > start:
            spans.append((start, line.start()))
        start = line.end()
        comments.keep("C", (line[1] or "").strip())
        for count, key in _MOVE.findall((line[2] or "")[:200]):
            dx, dy = _DIRECTIONS[key]
            left, top = left + dx * int(count or 1), top + dy * int(count or 1)
    scanner = Scanner(text, _ALPHABET, limits)
    cells = gather_states(scanner.scan_states([*spans, (start, len(text))]), limits)
    return comments.pattern(cells, Floating(on_plane=(left, top)))
