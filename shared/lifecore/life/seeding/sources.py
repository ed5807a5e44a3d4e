"""What a PATTERN may be: a built-in name, an apgcode, a file, a soup's seed, text, or a board."""

import re
from collections.abc import Callable
from typing import NamedTuple, NoReturn

from lifecore.errors import BadInput, NoSuchFile
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE
from lifecore.life.credits import Credits
from lifecore.life.formats import apgcode
from lifecore.life.formats.pattern import Absolute, Floating, Pattern
from lifecore.life.formats.read import read_pattern
from lifecore.life.limits import Limits
from lifecore.life.rules.tables.lookup import NO_TABLES, Tables
from lifecore.life.seeding import library
from lifecore.text import escape_controls, quote

ReadFile = Callable[[str, int], bytes]

SOUP_PREFIX = "soup:"

# Scripts rely on these names winning over a file. A file wins over any other built-in name.
_RESERVED = (
    "block beehive eater blinker toad beacon pulsar pentadecathlon glider lwss mwss hwss "
    "copperhead r-pentomino diehard acorn rabbits gosper-gun simkin-gun switch-engine replicator"
)
_PATTERN_TEXT = re.compile(r".*\n|\s*x\s*=\s*\d|[\s\d.$A-Za-z]*+!\s*$|[\s\d.bo]*+\$[\s\d.$bo]*+$")


class Loaded(NamedTuple):
    pattern: Pattern
    name: str = ""
    """What to call it in messages, if it has a name."""
    tables: Tables = NO_TABLES
    """Where the tables are, now that the pattern's folder is known."""


def load_pattern(
    source: str | bytes | Board,
    limits: Limits,
    read_file: ReadFile | None = None,
    tables: Tables = NO_TABLES,
    *,
    marks: bool = False,
    symmetry: str | None = None,
) -> Loaded:
    """Return the pattern, not yet placed. Only with `read_file` can text name a file."""
    if isinstance(source, Board):
        grid = None if source.topology == PLANE else source.topology
        pattern = Pattern(source.cells, Absolute(), source.rule, grid, source.generation)
        return Loaded(pattern, tables=tables)
    if isinstance(source, bytes):
        return Loaded(read_pattern(source, limits, tables=tables, marks=marks), tables=tables)

    def built_in() -> Loaded | None:
        if pattern := library.find_pattern(source, limits):
            return Loaded(pattern, escape_controls(source), tables)
        if source.startswith(SOUP_PREFIX):
            return Loaded(_soup(source.removeprefix(SOUP_PREFIX), symmetry), tables=tables)
        if _PATTERN_TEXT.match(source):
            data = source.encode(errors="replace")
            return load_pattern(data, limits, tables=tables, marks=marks)
        return None

    reserved = source.lower() in _RESERVED.split() or apgcode.CODE.fullmatch(source)
    if reserved or read_file is None or not source:
        return built_in() or _refuse(source, read_file)
    try:
        data = read_file(source, limits.max_file_bytes)
    except BadInput as error:
        if loaded := built_in():
            return loaded
        if isinstance(error, NoSuchFile) and not {"/", "."} & set(source):
            _refuse(source, read_file)
        raise
    name = "stdin" if source == "-" else escape_controls(source)
    tables = tables if source == "-" else tables.beside(source)
    return Loaded(read_pattern(data, limits, name, tables, marks), name, tables)


def _soup(seed: str, symmetry: str | None) -> Pattern:
    from lifecore.life.seeding.hashsoup import hashsoup

    cells = hashsoup(seed, symmetry or "C1")
    return Pattern(cells, Floating(), about=Credits(f"{SOUP_PREFIX}{seed[:200]}"))


def _refuse(source: str, read_file: ReadFile | None) -> NoReturn:
    from difflib import get_close_matches

    near = get_close_matches(source.lower()[:80], [each.name for each in library.BUILT_IN], n=1)
    guess = f"Did you mean {quote(near[0])}? " if near else ""
    if read_file is None:
        raise BadInput(f"No pattern is named {quote(source)}. {guess}For a file, pass its Path.")
    raise BadInput(
        f"{quote(source)} is neither a built-in pattern nor a file.\n"
        f"{guess}For the built-in ones, run: lifectl life patterns"
    ) from None
