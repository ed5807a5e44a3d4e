"""From a pattern's source and the grid options, typed or passed from Python, to a checked world."""

from collections.abc import Callable, Mapping
from difflib import get_close_matches
from numbers import Real
from typing import Any

import numpy as np

from lifecore.errors import BadInput, NoSuchFile
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.formats.pattern import Pattern
from lifecore.life.formats.read import read_pattern
from lifecore.life.limits import Limits
from lifecore.life.seeding.library import BUILT_IN, find_pattern
from lifecore.life.seeding.setup import GridOptions, WorldSpec, specify_bitmap, specify_world
from lifecore.quantities import as_count, as_flag
from lifecore.text import escape_controls, quote

ReadFile = Callable[[str, int], bytes]


def specify(
    fields: Mapping[str, Any], seed: int, limits: Limits, read_file: ReadFile | None
) -> WorldSpec:
    """Return the world that the fields of `life new` ask for. `seed` serves if they give none.

    `read_file` comes from the command line: text may then name a file, and messages name flags.
    """
    options, source = _grid_options(fields, flags=read_file is not None), fields["pattern"]
    if source is None:
        return specify_world(None, options, seed, limits)
    if isinstance(source, bytes):
        return specify_world(read_pattern(source, limits), options, seed, limits)
    if not isinstance(source, str):
        return specify_bitmap(as_bitmap(source), options, seed, limits)
    name = "stdin" if source == "-" else escape_controls(source)
    pattern = find_pattern(source, limits) or _read(source, name, limits, read_file)
    try:
        return specify_world(pattern, options, seed, limits)
    except BadInput as error:
        if error.message.startswith((name, "--")):
            raise
        raise BadInput(f"{name}: {error.message}") from None


def as_bitmap(cells: Any) -> Bitmap:
    advice = "The cells must be a two-dimensional array of booleans or numbers, 1x1 or larger."
    try:
        array = np.asarray(cells)
    except ValueError:
        raise BadInput(advice) from None
    if array.ndim != 2 or not array.size or array.dtype.kind not in "biuf":
        raise BadInput(advice)
    return Bitmap.from_array(array)


def _grid_options(fields: Mapping[str, Any], flags: bool) -> GridOptions:
    size, dash = fields["size"], "--" if flags else ""
    if isinstance(size, tuple | list | np.ndarray):
        size = "x".join(map(str, size))
    size, topology, rule = (
        None if each is None else str(each) for each in (size, fields["topology"], fields["rule"])
    )
    density = _density(fields["random"], "--random" if flags else "density")
    seed, reseed = as_count(fields["seed"], f"{dash}seed"), as_flag(fields["reseed"], "reseed")
    return GridOptions(size, topology, rule, density, seed, reseed, flags)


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


def _read(source: str, name: str, limits: Limits, read_file: ReadFile | None) -> Pattern:
    near = get_close_matches(source.lower()[:80], [each.name for each in BUILT_IN], n=1)
    guess = f"Did you mean {quote(near[0])}? " if near else ""
    if read_file is None:
        raise BadInput(f"No pattern is named {quote(source)}. {guess}For a file, pass its Path.")
    try:
        if source:
            return read_pattern(read_file(source, limits.max_file_bytes), limits, name)
    except NoSuchFile:
        if {"/", "."} & set(source):
            raise
    raise BadInput(
        f"{quote(source)} is neither a built-in pattern nor a file.\n"
        f"{guess}For the built-in ones, run: lifectl life patterns"
    )
