import json
from pathlib import Path

import pytest

from tests.shared.life.formats.loading import load, refusal, stepped

FOLDER = Path(__file__).parents[3] / "cases" / "life"
CASES = json.loads((FOLDER / "cases.json").read_text())


def each(key):
    return pytest.mark.parametrize("case", [c for c in CASES if key in c], ids=lambda c: c["file"])


@each("population")
def test_a_file_runs_as_its_author_meant(case):
    board = load((FOLDER / case["file"]).read_bytes()).board()
    assert board.cells.population() == case["start_population"]
    assert len(stepped(board, case["generations"])) == case["population"]


@each("refuse")
def test_a_file_that_cannot_run_is_refused_with_its_cause(case):
    assert case["refuse"].lower() in refusal((FOLDER / case["file"]).read_bytes()).lower()
