"""Golly's own files, read from where it is installed, and Golly reading ours."""

import csv
import json
import subprocess
from pathlib import Path

import pytest

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box, Topology, extent
from lifecore.life.credits import Credits
from lifecore.life.rules.text import format_rule, parse_rule
from lifecore.life.seeding.soup import soup, soup_of_states
from lifeservice.rule_files import RuleFiles
from tests.shared.life.formats.golly import PATTERNS, needs_golly, through_golly
from tests.shared.life.formats.loading import facts, load, points, refusal, stepped, written


def rows(name):
    lines = (Path(__file__).parents[3] / "cases" / name).read_text().splitlines()
    return list(csv.DictReader(lines, delimiter="\t"))


LIFE_LIKE = {row["path"]: row for row in rows("golly_patterns.tsv")}
FAMILIES = {row["file"]: row for row in rows("golly_families.tsv")}
CAUSES = {".zip": "zip", ".lua": "not a pattern", "JvN/": "-state automaton"}

pytestmark = needs_golly


def from_collection(path):
    return load((PATTERNS / path).read_bytes(), tables=RuleFiles().beside(PATTERNS / path))


def test_every_life_like_file_loads_with_its_rule_and_population():
    for path, row in LIFE_LIKE.items():
        spec = from_collection(path)
        rule, suffix = parse_rule(row["rule"])
        assert (spec.rule, spec.topology) == (rule, suffix or PLANE), path
        assert spec.origin.population() == int(row["start_population"]), path


def test_every_file_of_another_family_loads_and_the_small_ones_step_as_in_golly():
    for path, row in FAMILIES.items():
        board = from_collection(path).board()
        rule = row["rule"].replace("LifeHistory", "B3/S23")
        assert format_rule(board.rule, board.topology) == rule, path
        assert board.cells.population() == int(row["population"]), path
        if extent(board.topology, board.cells.bounds()).area * board.rule.range**2 < 5000:
            assert len(stepped(board, 32)) == int(row["population_after_32"]), path


@pytest.mark.slow
@pytest.mark.parametrize("path", FAMILIES)
def test_every_file_of_another_family_runs_as_in_golly(path):
    run = ["lifectl", "life", "run", PATTERNS / path, "-n", "32", "--json"]
    summary = json.loads(subprocess.run(run, check=True, capture_output=True).stdout)
    assert summary["population"] == int(FAMILIES[path]["population_after_32"])


def test_every_other_file_is_refused_by_the_right_name():
    files = {str(path.relative_to(PATTERNS)) for path in PATTERNS.rglob("*.*")}
    others = files - LIFE_LIKE.keys() - FAMILIES.keys()
    assert others
    for path in others:
        cause = next(cause for part, cause in CAUSES.items() if part in path)
        assert cause in refusal((PATTERNS / path).read_bytes()), path


@pytest.mark.parametrize("path", ["Generations/Burst.mcl", "WireWorld/gate-XOR.mcl"])
def test_an_mcell_file_is_placed_as_in_golly(tmp_path, path):
    data, algorithm = (PATTERNS / path).read_bytes(), FAMILIES[path]["algorithm"]
    assert through_golly(tmp_path, data, 0, algorithm).cells.digest() == load(data).origin.digest()


@pytest.mark.parametrize("format", ["rle", "mc"])
@pytest.mark.parametrize(
    ("text", "algorithm"),
    [
        ("345/2/200:K40*,21", "Generations"),
        ("LifeHistory", "RuleLoader"),
        ("Banks-I", "RuleLoader"),
        ("Langtons-Loops:S41", "RuleLoader"),
    ],
)
def test_golly_reads_back_states(tmp_path, format, text, algorithm):
    rule, grid = parse_rule(text, RuleFiles(), marks=True)
    cells = soup_of_states(Box(-17, -10, 37, 20), 0.6, 1, rule.states)
    board = Board(cells, rule, grid or PLANE, 9)
    assert facts(through_golly(tmp_path, written(board, format), 9, algorithm)) == facts(board)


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
