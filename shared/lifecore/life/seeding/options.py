"""From a pattern's source and the grid options, typed or passed from Python, to a checked world."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import NOWHERE
from lifecore.life.cells.multistate import from_states
from lifecore.life.formats.parse_error import reworded
from lifecore.life.formats.pattern import Absolute, Pattern
from lifecore.life.limits import Limits
from lifecore.life.rules.tables.lookup import NO_TABLES, Tables
from lifecore.life.seeding.grid_options import GridOptions
from lifecore.life.seeding.setup import WorldSpec, specify_bitmap, specify_world
from lifecore.life.seeding.sources import SOUP_PREFIX, ReadFile, load_pattern
from lifecore.quantities import as_count, as_flag
from lifecore.text import quote


def specify(
    fields: Mapping[str, Any],
    seed: int,
    limits: Limits,
    read_file: ReadFile | None,
    tables: Tables = NO_TABLES,
) -> WorldSpec:
    """Return the world that the fields of `life new` ask for. `seed` serves if they give none.

    The fields are pattern, size, topology, rule, random, seed, reseed, marks, empty and symmetry;
    any may be missing. `read_file` comes from the command line: text may then name a file, and
    messages name flags.
    """
    options = _grid_options(fields, tables, flags=read_file is not None)
    source, symmetry = fields.get("pattern"), fields.get("symmetry")
    if symmetry is not None and not (isinstance(source, str) and source.startswith(SOUP_PREFIX)):
        raise BadInput(
            f"{options.spell('symmetry')} goes only with a pattern such as soup:abc. Leave it out."
        )
    if as_flag(fields.get("empty", False), "empty"):
        if source is not None or options.density is not None:
            other = "a pattern" if source is not None else options.spell("density")
            raise BadInput(f"{options.spell('empty')} cannot go with {other}. Leave one out.")
        return specify_world(Pattern(Bitmap.empty(NOWHERE), Absolute()), options, seed, limits)
    if source is None:
        return specify_world(None, options, seed, limits)
    if not isinstance(source, str | bytes | Board):
        return specify_array(source, options, seed, limits)
    pattern, name, tables = load_pattern(
        source, limits, read_file, tables, marks=options.marks, symmetry=symmetry and str(symmetry)
    )
    try:
        return specify_world(pattern, replace(options, tables=tables), seed, limits)
    except BadInput as error:
        if error.message.startswith((name, "--")):
            raise
        raise reworded(error, f"{name}: {error.message}") from None


def specify_array(cells: Any, options: GridOptions, seed: int, limits: Limits) -> WorldSpec:
    """Specify a world from rows of cells. With two states, any that is not 0 is alive."""
    array, rule = _as_array(cells), options.parse_rule()[0]
    if rule is None or rule.states == 2:
        return specify_bitmap(Bitmap.from_array(array), options, seed, limits)
    if not ((array >= 0) & (array < rule.states) & (array % 1 == 0)).all():
        raise BadInput(f"Under {rule}, each cell must be a state from 0 to {rule.states - 1}.")
    return specify_bitmap(from_states(array.astype(np.uint8)), options, seed, limits)


def as_bitmap(cells: Any) -> Bitmap:
    return Bitmap.from_array(_as_array(cells))


def _as_array(cells: Any) -> np.ndarray:
    advice = "The cells must be a two-dimensional array of booleans or numbers, 1x1 or larger."
    try:
        array = np.asarray(cells)
    except ValueError:
        raise BadInput(advice) from None
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise BadInput(advice)
    return array


def _grid_options(fields: Mapping[str, Any], tables: Tables, flags: bool) -> GridOptions:
    size, dash = fields.get("size"), "--" if flags else ""
    if isinstance(size, tuple | list | np.ndarray):
        size = "x".join(map(str, size))
    size, topology, rule = (
        None if each is None else str(each)
        for each in (size, fields.get("topology"), fields.get("rule"))
    )
    density = _density(fields.get("random"), "--random" if flags else "density")
    seed = as_count(fields.get("seed"), f"{dash}seed")
    reseed, marks = (as_flag(fields.get(name, False), name) for name in ("reseed", "marks"))
    return GridOptions(size, topology, rule, density, seed, reseed, flags, marks, tables)


def _density(value: object, what: str) -> float | None:
    if value is None or isinstance(value, Real):
        return None if value is None else float(value)
    text = str(value)
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise BadInput(
            f"{what} must be a density from 0 to 1, such as 0.35, not {quote(text)}."
        ) from None
