"""The patterns of a search that takes them in place of soups: reading them, and storing them.

They are attached to the entity in pages. A page is one Zstandard frame of a JSON list, in which a
pattern is its name, its width, its height, and its bitmap's words in Base64.
"""

import hashlib
import json
from base64 import b64decode, b64encode
from dataclasses import dataclass
from itertools import starmap
from typing import Any

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.formats.pattern import Pattern
from lifecore.life.formats.series import read_series
from lifecore.life.rules.rule import LIFE, Rule
from lifecore.life.rules.text import Unsupported
from lifecore.search.facts import Patterns
from lifecore.world import packing
from lifeservice.errors import Failed
from lifeservice.settings import limits
from lifeservice.store import keys
from lifeservice.store.log import Log, pages

MOST_FILE_BYTES = 64 << 20
MOST_PATTERNS = 250_000
LONGEST_SIDE = 1024

_PAGE_SIZE = 64
_LONGEST_NAME = 100


@dataclass(frozen=True)
class PatternFile:
    """A file's patterns, ready to be attached, and the rule that they are to run under."""

    source: Patterns
    pages: list[bytes]
    rule: Rule


def read_patterns(data: bytes, file: str, rule: Rule | None) -> PatternFile:
    """Read RLE patterns that follow one another. With no `rule`, their headers must agree."""
    if len(data) > MOST_FILE_BYTES:
        raise BadInput(f"{file} is too large: the limit is {MOST_FILE_BYTES >> 20} MiB. Split it.")
    rules: list[Rule] = []
    count = 0

    def entry(line: int, pattern: Pattern) -> list[str | int]:
        nonlocal count
        if (count := count + 1) > MOST_PATTERNS:
            raise BadInput(
                f"{file} has too many patterns: the limit is {MOST_PATTERNS:,}. Split it."
            )
        if rule is None and isinstance(pattern.rule, Rule) and not rules:
            rules.append(pattern.rule)
        if cause := _objection(pattern, None if rule else rules):
            raise BadInput(f"{file}, line {line}: {cause}")
        bitmap = pattern.cells.window(box := pattern.cells.bounds())
        name = pattern.about.name[:_LONGEST_NAME] or f"pattern {count} (line {line})"
        words = b64encode(bitmap.words.astype("<u8").tobytes()).decode()
        return [name, box.width, box.height, words]

    entries = starmap(entry, read_series(data, limits(), file))
    lists, frames = (json.dumps(page).encode() for page in pages(entries, _PAGE_SIZE)), []
    digest = hashlib.blake2b(digest_size=16)
    for text in lists:
        digest.update(text)
        frames.append(packing.compress(text))
    source = Patterns(count=count, page_size=_PAGE_SIZE, digest=digest.hexdigest())
    return PatternFile(source, frames, rule or (rules[0] if rules else LIFE))


def stored_page(log: Log, uid: str, page: int) -> list[tuple[str, Cells]]:
    """Return the names and the cells of the patterns in one page."""
    frame: Any = log.redis.hget(keys.part(uid, "attachment"), str(page))
    try:
        return [
            (name, packing.unpack_band(Box(0, 0, width, height), [b64decode(words)]))
            for name, width, height, words in json.loads(packing.decompress(frame or b""))
        ]
    except ValueError:
        raise Failed("The search's patterns are missing or damaged. Restore a backup.") from None


def _objection(pattern: Pattern, rules: list[Rule] | None) -> str | None:
    """Return why a pattern cannot be searched. `rules` has the one that its header must name."""
    box = pattern.cells.bounds()
    if max(box.width, box.height) > LONGEST_SIDE:
        return f"The pattern is too large: the limit is {LONGEST_SIDE:,} cells a side."
    if len(pattern.cells.planes) > 1:
        return "The pattern has more than two states, and a search takes two."
    if pattern.suffix not in (None, PLANE):
        return "The pattern has a grid of its own, and a search runs on the plane. Drop the suffix."
    if rules is not None and isinstance(pattern.rule, Unsupported):
        return "The pattern's rule cannot be searched. Choose one for all with --rule."
    if rules and pattern.rule not in (None, *rules):
        return (
            f"Its rule is {pattern.rule}, and an earlier one's {rules[0]}. Choose one with --rule."
        )
    return None
