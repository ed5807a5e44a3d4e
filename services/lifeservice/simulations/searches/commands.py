"""A search's public commands. Only `new` loads NumPy."""

import hashlib
from collections.abc import Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lifecore.errors import BadInput
from lifecore.quantities import as_count
from lifecore.search.commands import Create, Run
from lifecore.search.facts import Patterns, Soups
from lifecore.text import escape_controls, quote
from lifeservice.files import read_file
from lifeservice.runtime.commands import NEW, Context, Encoded, Encoder
from lifeservice.simulations.cancelling import NumberedWork
from lifeservice.store.log import Log
from lifeservice.store.records import Request
from lifeservice.store.staging import Staging, Writes

if TYPE_CHECKING:
    from lifecore.life.rules.rule import Rule
    from lifeservice.simulations.searches.patterns import PatternFile

KIND = "search"
LONGEST_ROOT = 200


def new(
    context: Context,
    rule: str | None = None,
    symmetry: str | None = None,
    root: str | None = None,
    patterns: object = None,
) -> Encoded:
    """Make a search of random soups, or of the patterns in a file."""
    from lifeservice.simulations.searches.counting import searchable_rule, soup_symmetry

    asked = None if rule is None else searchable_rule(str(rule))
    source: Soups | Patterns
    if patterns is None:
        chosen, pages = asked or searchable_rule("B3/S23"), []
        source = Soups(symmetry=soup_symmetry(symmetry, chosen), root=_root(root, context.id))
    elif (symmetry, root) != (None, None):
        raise BadInput("A symmetry and a root make soups, so they cannot go with patterns.")
    else:
        file = _read(context, patterns, asked)
        for warning in file.warnings:
            context.notify(warning)
        chosen, pages, source = searchable_rule(file.rule), file.pages, file.source
    text = Create(rule=str(chosen), source=source).model_dump_json()
    return Encoded(text, stage=partial(_stage, pages), only_new=True)


def run(_: Context, soups: int | str | None = None) -> Encoded:
    """Take that many more soups: by default 10,000, or all the patterns that are left."""
    if (count := as_count(soups, "The number of soups")) == 0:
        raise BadInput("The number of soups must be 1 or more.")
    return Encoded(Run(soups=count).model_dump_json(), alone=True)


def cancel(context: Context) -> Request:
    """End the run that is under way, or else the next that is waiting. Its tally so far stays."""
    return NumberedWork(KIND, "run").cancel(context)


COMMANDS: Mapping[str, Encoder] = {NEW: new, "run": run, "cancel": cancel}


def _root(root: object, id: str) -> str:
    """Return the root, checked. With none, a repeat of the command chooses the same."""
    if root is None:
        return f"l_{hashlib.blake2b(id.encode(), digest_size=6).hexdigest()}_"
    if len(text := str(root)) > LONGEST_ROOT or not text.isprintable():
        raise BadInput(
            f"{quote(text)} cannot be a root. Use up to {LONGEST_ROOT} printable characters."
        )
    return text


def _read(context: Context, given: Any, rule: "Rule | None") -> "PatternFile":
    """Read a file's `Path`, bytes or text, or `Pattern`s. On the command line, text is a path."""
    from lifeservice.simulations.searches.patterns import (
        MOST_FILE_BYTES,
        read_listed,
        read_patterns,
    )

    name = "The patterns"
    if isinstance(given, Path):
        name, given = str(given), read_file(given, MOST_FILE_BYTES)
    elif isinstance(given, str) and context.read_file:
        name, given = "stdin" if given == "-" else given, context.read_file(given, MOST_FILE_BYTES)
    elif isinstance(given, Iterable) and not isinstance(given, str | bytes):
        texts = (each.to_rle() if hasattr(each, "to_rle") else str(each) for each in given)
        return read_listed(texts, rule)
    data = given if isinstance(given, bytes) else str(given).encode(errors="replace")
    return read_patterns(data, escape_controls(name).replace("\n", " "), rule)


def _stage(pages: list[bytes], log: Log) -> Staging:
    staging = Staging(log, writes := Writes(log, buffered=True))
    staging.attach((str(index), page) for index, page in enumerate(pages))
    writes.flush()
    return staging
