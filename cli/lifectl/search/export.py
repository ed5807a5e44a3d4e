"""A search's objects as a CSV table, or as one RLE or PNG sheet."""

import csv
import io
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from math import isqrt
from pathlib import Path

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import Credits
from lifecore.life.editing import boolean, transforms
from lifecore.life.formats.read import read_pattern
from lifecore.life.formats.write import write_board
from lifecore.life.pictures.sheet import MOST_OBJECTS, sheet
from lifecore.life.rules.text import parse_rule
from lifecore.text import counted, quote
from lifectl.common.files import write_output
from lifectl.common.output import Json, notice
from lifectl.search.summary import called, headline
from lifeservice.settings import limits

Writer = Callable[[Json, Sequence[Json]], Iterable[bytes]]

_GAP = 16
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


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
        seed = each["samples"][0]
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
    """Lay the objects out in a square, with a comment for each that says where it is."""
    drawn = _drawable(objects)
    boxes = [cells.bounds() for _, cells in drawn]
    columns, pitch = isqrt(len(drawn) - 1) + 1, _GAP + max(max(b.width, b.height) for b in boxes)
    notes, placed = [headline(search)], []
    for index, (each, cells) in enumerate(drawn):
        x, y = index % columns * pitch, index // columns * pitch
        notes.append(f"{x},{y}: {each['count']:,} of {called(each)}, as in {each['samples'][0]}")
        placed.append(transforms.placed(cells, x, y))
    board = Board(reduce(boolean.union, placed), parse_rule(search["rule"])[0], PLANE)
    return write_board(board, "rle", limits(), Credits(search["name"], notes=tuple(notes))).chunks


def _drawable(objects: Sequence[Json]) -> list[tuple[Json, Cells]]:
    """Return the objects whose codes spell their cells; of too many, the rarest."""
    spelled = [each for each in objects if each["apgcode"].startswith("x")][-MOST_OBJECTS:]
    if not spelled:
        raise BadInput("The search has found no object that can be drawn. Run it on more soups.")
    if left_out := len(objects) - len(spelled):
        notice(
            f"The sheet leaves out {counted(left_out, 'kind')}: it holds up to {MOST_OBJECTS:,} "
            "still lifes, oscillators and spaceships. A .csv lists all."
        )
    return [(each, read_pattern(each["apgcode"].encode(), limits()).cells) for each in spelled]
