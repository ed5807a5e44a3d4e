"""A search's objects as a CSV table, or as one RLE or PNG sheet."""

import csv
import io
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import isqrt
from pathlib import Path

from lifecore.errors import BadInput
from lifecore.life.analysis.clusters import as_points, keys_of
from lifecore.life.analysis.objects import as_object
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import Credits
from lifecore.life.editing import boolean, transforms
from lifecore.life.formats.read import read_pattern
from lifecore.life.formats.write import write_board
from lifecore.life.pictures.sheet import MOST_OBJECTS, sheet
from lifecore.life.rules.rule import MooreRule
from lifecore.life.rules.text import parse_rule
from lifecore.text import counted, escape_controls, quote
from lifectl.common.files import write_output
from lifectl.common.output import Json, notice
from lifectl.search.summary import called, headline
from lifeservice.settings import limits

Writer = Callable[[Json, Sequence[Json]], Iterable[bytes]]

_GAP = 16
_FORMULA_STARTS = ("=", "+", "-", "@")


def export(search: Json, objects: Sequence[Json], name: str) -> None:
    writers: dict[str, Writer] = {".csv": _csv, ".rle": _rle, ".png": _png}
    if (write := writers.get(Path(name).suffix.lower())) is None:
        raise BadInput(f"{quote(name)} cannot hold a search's objects. Use .csv, .rle or .png.")
    write_output(name, write(search, objects))


def _csv(_: Json, objects: Sequence[Json]) -> list[bytes]:
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(["apgcode", "name", "count", "frequency", "sample"])
    for each in objects:
        seed = escape_controls(each["samples"][0])
        # A spreadsheet would run such a seed as a formula.
        sample = f"'{seed}" if seed.lstrip().startswith(_FORMULA_STARTS) else seed
        rows.writerow(
            [each["apgcode"], each["common_name"], each["count"], each["frequency"], sample]
        )
    return [text.getvalue().encode()]


def _png(search: Json, objects: Sequence[Json]) -> list[bytes]:
    rule = parse_rule(search["rule"])[0]
    labelled = [
        (f"{each['common_name'] or each['apgcode']}\n{each['count']:,}", Board(cells, rule, PLANE))
        for each, cells in _drawable(objects)
    ]
    return [sheet(labelled)]


def _rle(search: Json, objects: Sequence[Json]) -> Iterable[bytes]:
    """Lay the objects out so that none ever meet, with a comment for each that says where it is.

    Each velocity has rows of its own. They go down the sheet from northbound to southbound.
    """
    rule, pitch = parse_rule(search["rule"])[0], 0
    assert isinstance(rule, MooreRule)
    by_velocity = defaultdict[tuple[float, float], list[tuple[Json, Cells]]](list)
    for each, cells in (drawn := _drawable(objects)):
        velocity, side = _motion(rule, each["apgcode"], cells)
        by_velocity[velocity].append((each, cells))
        pitch = max(pitch, side + _GAP)
    columns = isqrt(len(drawn) - 1) + 1
    groups = (by_velocity[velocity] for velocity in sorted(by_velocity))
    rows = (group[at : at + columns] for group in groups for at in range(0, len(group), columns))
    notes, placed = [headline(search)], []
    for down, row in enumerate(rows):
        for across, (each, cells) in enumerate(row):
            x, y, seed = across * pitch, down * pitch, each["samples"][0]
            notes.append(f"{x},{y}: {each['count']:,} of {called(each)}, as in {seed}")
            placed.append(transforms.placed(cells, x, y))
    board = Board(reduce(boolean.union, placed), rule, PLANE)
    return write_board(board, "rle", limits(), Credits(search["name"], notes=tuple(notes))).chunks


def _motion(rule: MooreRule, code: str, cells: Cells) -> tuple[tuple[float, float], int]:
    """Return an object's velocity, as dy and dx, and the side of the square that it needs."""
    side = max((box := cells.bounds()).width, box.height)
    period = 1 if code.startswith("xs") else int(code[2:].partition("_")[0])
    if period == 1 and code[1] != "q":
        return (0, 0), side
    if (found := as_object(rule, as_points(keys_of(cells)), period)) is None:
        return (0, 0), side
    # Its neighbour may swell towards it by as much.
    swell = max(max(axis) - min(axis) + 1 for axis in zip(*found.envelope, strict=True)) - side
    return (found.dy / period, found.dx / period), side + 2 * swell


def _drawable(objects: Sequence[Json]) -> list[tuple[Json, Cells]]:
    """Return the objects whose codes spell their cells; of too many, the rarest."""
    spelled = [each for each in objects if each["apgcode"].startswith("x")][-MOST_OBJECTS:]
    if not spelled:
        raise BadInput(
            "There is no still life, oscillator or spaceship to draw. "
            + ("A .csv lists what was found." if objects else "Run the search on more soups.")
        )
    if left_out := len(objects) - len(spelled):
        notice(
            f"The sheet leaves out {counted(left_out, 'kind')}: it holds up to {MOST_OBJECTS:,} "
            "still lifes, oscillators and spaceships. A .csv lists all."
        )
    return [(each, read_pattern(each["apgcode"].encode(), limits()).cells) for each in spelled]
