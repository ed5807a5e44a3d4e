"""Golly's own files, read from where it is installed, and Golly reading ours."""

import csv
from pathlib import Path

import pytest

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.credits import Credits
from lifecore.life.rules.text import parse_rule
from lifecore.life.seeding.soup import soup
from tests.shared.life.formats.golly import PATTERNS, needs_golly, through_golly
from tests.shared.life.formats.loading import facts, load, points, refusal, stepped, written

TABLE = Path(__file__).parents[3] / "cases" / "golly_patterns.tsv"
ROWS = {row["path"]: row for row in csv.DictReader(TABLE.read_text().splitlines(), delimiter="\t")}
# The first entry that is part of a file's path gives its cause; the rest have unknown rules.
CAUSES = {
    ".mcl": "MCell",
    ".zip": "zip",
    ".lua": "not a pattern",
    "Generations/": "Generations",
    "Larger-than-Life/": "Larger than Life",
    "Non-Totalistic/": "non-totalistic",
    "b2ein": "non-totalistic",
    "Klein-bottle": "Klein",
    "cross-surface": "cross-surface",
    "sphere": "sphere",
    "torus-with-shift": "shift",
    "Life-Like/": "B0",
}

pytestmark = needs_golly


def test_every_life_like_file_loads_with_its_rule_and_population():
    for path, row in ROWS.items():
        spec = load((PATTERNS / path).read_bytes())
        rule, suffix = parse_rule(row["rule"])
        assert (spec.rule, spec.topology) == (rule, suffix or PLANE), path
        assert spec.origin.population() == int(row["start_population"]), path


def test_every_other_file_is_refused_by_the_right_name():
    others = {str(path.relative_to(PATTERNS)) for path in PATTERNS.rglob("*.*")} - ROWS.keys()
    assert others
    for path in others:
        cause = next((cause for part, cause in CAUSES.items() if part in path), "unknown rule")
        assert cause in refusal((PATTERNS / path).read_bytes()), path


@pytest.mark.parametrize("format", ["rle", "mc"])
@pytest.mark.parametrize(
    ("topology", "box"),
    [
        (PLANE, Box(-70_000, 1234, 150, 31)),
        (Topology(31, 20), Topology(31, 20).box),
        (Topology(40, 21, wraps=True), Box(3, -10, 17, 9)),
        (Topology(0, 9, wraps=True), Box(500, -4, 20, 9)),
    ],
)
def test_golly_reads_back_cells_rule_topology_position_and_generation(
    tmp_path, format, topology, box
):
    board = Board(soup(box, 0.4, 1), parse_rule("HighLife")[0], topology, 1000)
    data = written(board, format, about=Credits("Soup", "Ren\xe9", ("word " * 5000,)))
    assert facts(through_golly(tmp_path, data, 1000)) == facts(board)
    later = through_golly(tmp_path, data, 1009)
    assert (points(later.cells), later.generation) == (stepped(board, 9), 1009)


def test_golly_reads_back_plaintext(tmp_path):
    board = Board(soup(Box(0, 0, 150, 31), 0.05, 1), parse_rule("Life")[0], PLANE)
    data = written(board, "cells", about=Credits("Soup", notes=("3 O's",)))
    assert written(through_golly(tmp_path, data, 0), "cells") == written(board, "cells")
