"""Rules and grids as Golly and LifeWiki spell them.

Each family's reader is imported when it is needed, since most commands need none.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.rules.suffix import format_suffix, read_suffix
from lifecore.life.rules.tables.lookup import NO_TABLES, RuleFile, Tables
from lifecore.text import quote

Half = TypeVar("Half")

_LONGEST = 4_000
_MARKED = re.compile(r"(.+?)[ _-]*(history|super)", re.I)
_TABLE_NAME = re.compile(r"\w[\w.+-]{0,200}")
_NOTATION = re.compile(r"[bsw]\d|.*[/,]|map.{5}", re.I)
_NOT_SUPPORTED = {
    "jvn29": "von Neumann's 29-state automaton, which is built into Golly and",
    "nobili32": "Nobili's 32-state automaton, which is built into Golly and",
    "hutton32": "Hutton's 32-state automaton, which is built into Golly and",
    r"3d[\d,.]*/.*": "a 3D rule, which",
    r"m\d+(,\d+){15}|ms,d.*": "a Margolus rule, which",
    r"b[\dxyz]*/?s[\dxyz]*l[evio]?": "a triangular rule, which",
}
_DASHES = str.maketrans(dict.fromkeys("\u2010\u2011\u2013\u2212", "-"))  # as typeset
_LIST_FIX = 'For the notations and the names, run "lifectl life rules".'


@dataclass(frozen=True)
class Unsupported:
    """A rule or a grid that cannot be run."""

    message: str
    line: int | None = None


def parse_rule(
    text: str, tables: Tables = NO_TABLES, marks: bool = False
) -> tuple[Rule, Topology | None]:
    """Read a rule or the path of a `.rule` file, and its suffix if it has one, or refuse them.

    A History or Super rule gives its base rule, but with `marks` History keeps all its states.
    """
    if path := re.fullmatch(r"(.+\.rule)(?::([^:/]*))?", text.strip(), re.I):
        grid = None if path[2] is None else _grid(path[2], text)
        return _compiled(tables.at(path[1])), grid
    rule, suffix = read_rule(text, tables, marks)
    if isinstance(rule, Unsupported):
        raise BadInput(rule.message)
    if isinstance(suffix, Unsupported):
        raise BadInput(suffix.message)
    return rule, suffix


def read_rule(
    text: str, tables: Tables = NO_TABLES, marks: bool = False
) -> tuple[Rule | Unsupported, Topology | Unsupported | None]:
    """Read a file's rule and suffix, giving `Unsupported` for either one that cannot be run."""
    spelled, colon, suffix = " ".join(text.split()).partition(":")
    rule = _attempt(lambda: _rule(spelled.strip(), text, tables, marks))
    grid = _attempt(lambda: _grid(suffix, text)) if colon else None
    if isinstance(rule, Rule) and rule.range > 1 and isinstance(grid, Topology) and grid != PLANE:
        least = 2 * rule.range  # as in Golly
        grid = replace(grid, width=max(grid.width, least), height=max(grid.height, least))
    return rule, grid


def format_rule(rule: Rule, topology: Topology = PLANE) -> str:
    """Return the canonical text, such as B36/S23 or B3/S23:T20,10."""
    return f"{rule}{format_suffix(topology)}"


def marking(text: str) -> str | None:
    """Return "History" or "Super" if the text is a two-state rule with that word after it."""
    if marked := _MARKED.fullmatch(text.partition(":")[0].strip()[:_LONGEST]):
        base = _attempt(lambda: _rule(marked[1], text, NO_TABLES, False))
        if isinstance(base, MooreRule) and base.states == 2:
            return marked[2].capitalize()
    return None


def _attempt(read: Callable[[], Half]) -> Half | Unsupported:
    try:
        return read()
    except BadInput as error:
        return Unsupported(error.message)


def _unknown(text: str, cause: str) -> BadInput:
    return BadInput(f"{quote(text.strip(), 120)} is an unknown rule: {cause}")


def _grid(suffix: str, text: str) -> Topology:
    try:
        return read_suffix(suffix)
    except BadInput as error:
        raise _unknown(text, error.message) from None


def _rule(spelled: str, text: str, tables: Tables, marks: bool) -> Rule:
    from lifecore.life.rules import names

    if len(spelled) > _LONGEST:
        raise _unknown(text, f"it is longer than the limit of {_LONGEST:,} characters.")
    for spelling, what in _NOT_SUPPORTED.items():
        if re.fullmatch(spelling, spelled, re.I):
            if _TABLE_NAME.fullmatch(spelled) and (file := tables.named(spelled, installed=True)):
                return _compiled(file, spelled)
            raise BadInput(f"The rule {quote(spelled)} is {what} is not supported. {_LIST_FIX}")
    if marked := _marked(spelled, text, marks):
        return marked
    named, cause = names.find_named(spelled), None
    if not named:
        try:
            if rule := _notated(spelled):
                return rule
        except BadInput as error:
            cause = error.message
    could_be_table = _TABLE_NAME.fullmatch(spelled) and named not in names.RESERVED
    if could_be_table and (file := tables.named(spelled, installed=not named)):
        return _compiled(file, spelled)
    if named:
        return _notated(named.text) or _wireworld()
    if cause and (_NOTATION.match(spelled) or not could_be_table):
        raise _unknown(text, cause)
    raise _unknown(text, _not_found(spelled, tables if could_be_table else None))


def _notated(spelled: str) -> Rule | None:
    spelled = spelled.translate(_DASHES)
    if "," in spelled or spelled[:1] in "rRgG":
        from lifecore.life.rules.range_text import read_range

        if rule := read_range(spelled):
            return rule
    from lifecore.life.rules.moore_text import read_moore

    return read_moore(spelled)


def _marked(spelled: str, text: str, marks: bool) -> Rule | None:
    marked = _MARKED.fullmatch(spelled)
    if not marked or _MARKED.fullmatch(marked[1]):
        return None
    base = _attempt(lambda: _rule(marked[1], text, NO_TABLES, False))
    if isinstance(base, Unsupported) and "/" in spelled:
        raise BadInput(base.message)
    if not isinstance(base, MooreRule) or base.states > 2:
        if isinstance(base, Rule) and not _TABLE_NAME.fullmatch(spelled):
            word = marked[2].capitalize()
            raise _unknown(text, f"only a two-state rule of range 1 takes {word}. Leave it out.")
        return None
    if marks and marked[2].lower() == "history":
        from lifecore.life.rules.tables.built_in import with_history

        return with_history(base)
    return base


def _not_found(spelled: str, tables: Tables | None) -> str:
    from difflib import get_close_matches

    from lifecore.life.rules import names

    if old := re.fullmatch(r".+\.(table|tree)", spelled, re.I):
        return f'only a .rule file is read. Copy it into one, below a line "@{old[1].upper()}".'
    listed = [*(tables.names() if tables else ()), *(each.name for each in names.NAMED)]
    known = {name.lower(): name for name in listed if name != spelled}
    near = get_close_matches(spelled.lower()[:80], known, n=1, cutoff=0.7)
    guess = f"Did you mean {quote(known[near[0]])}? " if near else ""
    if tables is None:
        return f"it is neither a name nor in a notation such as B3/S23. {guess}{_LIST_FIX}"
    return f"{tables.missing(spelled)} {guess}{_LIST_FIX}"


def _compiled(file: RuleFile, found_as: str = "") -> Rule:
    """Return the file's rule. One that was found by a name keeps it, so that it is found again."""
    from lifecore.life.rules.tables.rule_file import read_rule_file

    rule = read_rule_file(file)
    return rule if found_as in {"", rule.name} else replace(rule, name=found_as)


def _wireworld() -> Rule:
    from lifecore.life.rules.tables.built_in import wireworld

    return wireworld()
