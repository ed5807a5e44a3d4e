"""From a command's PATTERN and grid options to a checked world."""

import os
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from lifecore.errors import BadInput
from lifecore.life.formats.pattern import Pattern
from lifecore.life.formats.read import read_pattern
from lifecore.life.limits import Limits
from lifecore.life.seeding.library import BUILT_IN, find_pattern
from lifecore.life.seeding.setup import GridOptions, WorldSpec, specify_world
from lifecore.text import escape_controls, quote
from lifectl.common.files import read_input
from lifectl.common.output import notice
from lifectl.life.options import count
from lifeservice.settings import limits


def spec_from(params: Mapping[str, Any], folder: Path, chosen_seed: int) -> WorldSpec:
    """Return the world that `life new` or `life run` asks for. Paths are relative to `folder`."""
    options = GridOptions(
        params["size"],
        params["topology"],
        params["rule"],
        _density(params["random"]),
        count(params["seed"], "--seed"),
        params["reseed"],
    )
    name = params["pattern"]
    pattern = None if name is None else _load(name, folder, limits())
    try:
        spec = specify_world(pattern, options, chosen_seed, limits())
    except BadInput as error:
        if name is None or error.message.startswith((_source(name), "--")):
            raise
        raise BadInput(f"{_source(name)}: {error.message}") from None
    for warning in spec.warnings:
        notice(warning)
    return spec


def _source(name: str) -> str:
    return "stdin" if name == "-" else escape_controls(name)


def _density(text: str | None) -> float | None:
    if text is None:
        return None
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        raise BadInput(
            f"--random must be a density from 0 to 1, such as 0.35, not {quote(text)}."
        ) from None


def _load(name: str, folder: Path, limits: Limits) -> Pattern:
    if name == "-":
        return read_pattern(read_input(name, limits.max_file_bytes), limits, _source(name))
    if known := find_pattern(name, limits):
        return known
    path = folder / os.path.expanduser(name)  # noqa: PTH111 (Path's raises for an unknown user)
    if not (name and os.path.lexists(path)) and not {"/", "."} & set(name):
        raise _unknown(name)
    return read_pattern(read_input(path, limits.max_file_bytes), limits, name)


def _unknown(name: str) -> BadInput:
    near = get_close_matches(name.lower(), [each.name for each in BUILT_IN], n=1)
    guess = f"Did you mean {quote(near[0])}? " if near else ""
    return BadInput(
        f"{quote(name)} is neither a built-in pattern nor a file.\n"
        f"{guess}For the built-in ones, run: lifectl life patterns"
    )
