"""The patterns of a search that takes them in place of soups: reading them, and storing them.

They are attached to the entity in pages. A page is one Zstandard frame of a JSON list, in which a
pattern is its name, its width, its height, and its bitmap's words in Base64.
"""

import hashlib
import json
from base64 import b64decode, b64encode
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, starmap
from typing import Any

from lifecore.errors import BadInput
from lifecore.life.analysis.search import can_search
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
_MOST_WARNINGS = 5

_Located = tuple[str, str, Pattern]
"""A pattern, after its place as a message gives it, and its line as its name gives it."""


@dataclass(frozen=True)
class PatternFile:
    """A file's patterns, ready to be attached, and the rule that they are to run under."""

    source: Patterns
    pages: list[bytes]
    rule: Rule
    warnings: list[str]


def read_patterns(data: bytes, file: str, rule: Rule | None) -> PatternFile:
    """Read RLE patterns that follow one another. With no `rule`, their headers must agree."""
    if len(data) > MOST_FILE_BYTES:
        raise BadInput(f"{file} is too large: the limit is {MOST_FILE_BYTES >> 20} MiB. Split it.")
    series = read_series(data, limits(), file)
    return _paged(((f"{file}, line {n}", f" (line {n})", each) for n, each in series), file, rule)


def read_listed(texts: Iterable[str], rule: Rule | None) -> PatternFile:
    """Read patterns that are given one by one. They are named by their place, from 1."""

    def series() -> Iterator[_Located]:
        size = 0
        for number, text in enumerate(texts, 1):
            if (size := size + len(text)) > MOST_FILE_BYTES:
                raise BadInput(
                    f"The list is too large: the limit is {MOST_FILE_BYTES >> 20} MiB. Split it."
                )
            where = f"Pattern {number}"
            (_, pattern), *others = read_series(text.encode(errors="replace"), bounds, where)
            if others:
                raise BadInput(f"{where} is several patterns. Give each as an item of its own.")
            yield where, "", pattern
        if not size:
            raise BadInput("The list is empty. Give at least one pattern.")

    bounds = limits()
    return _paged(series(), "The list", rule)


def _paged(series: Iterable[_Located], whole: str, rule: Rule | None) -> PatternFile:
    rules: list[Rule] = []
    names: set[str] = set()
    doubts: dict[str, list[str]] = {}
    count = 0

    def entry(where: str, line: str, pattern: Pattern) -> list[str | int]:
        nonlocal count
        if (count := count + 1) > MOST_PATTERNS:
            raise BadInput(
                f"{whole} has too many patterns: the limit is {MOST_PATTERNS:,}. Split it."
            )
        if rule is None and isinstance(pattern.rule, Rule) and not rules:
            rules.append(pattern.rule)
        if cause := _objection(pattern, None if rule else rules):
            raise BadInput(f"{where}: {cause}")
        for warning in pattern.warnings:
            doubts.setdefault(warning, []).append(where)
        if not (name := pattern.about.name[:_LONGEST_NAME]):
            name = f"pattern {count}{line}"
        elif name in names:
            name = f"{name}, pattern {count}{line}"
        else:
            names.add(name)
        bitmap = pattern.cells.window(box := pattern.cells.bounds())
        words = b64encode(bitmap.words.astype("<u8").tobytes()).decode()
        return [name, box.width, box.height, words]

    entries = starmap(entry, series)
    lists, frames = (json.dumps(page).encode() for page in pages(entries, _PAGE_SIZE)), []
    digest = hashlib.blake2b(digest_size=16)
    for text in lists:
        digest.update(text)
        frames.append(packing.compress(text))
    source = Patterns(count=count, page_size=_PAGE_SIZE, digest=digest.hexdigest())
    warnings = [
        f"{first}{f', and {len(others):,} more' if others else ''}: {warning}"
        for warning, (first, *others) in islice(doubts.items(), _MOST_WARNINGS)
    ]
    return PatternFile(source, frames, rule or (rules[0] if rules else LIFE), warnings)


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
    if rules is not None and pattern.rule is not None and not _is_searchable(pattern.rule):
        return (
            "The pattern's rule cannot be searched. Choose a two-state 3x3 rule without B0 "
            "for all of them, with --rule."
        )
    if rules and pattern.rule not in (None, *rules):
        return (
            f"Its rule is {pattern.rule}, and an earlier one's {rules[0]}. Choose one with --rule."
        )
    return None


def _is_searchable(rule: Rule | Unsupported) -> bool:
    return isinstance(rule, Rule) and can_search(rule)
