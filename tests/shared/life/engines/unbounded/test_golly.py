"""Golly's answers for its own collection, which is read from where its package puts it."""

import pytest

from lifecore.life.engines.choice import open_engine
from lifecore.life.limits import Limits
from lifecore.life.rules.text import parse_rule
from tests.shared.life.engines.unbounded.worlds import GOLLY_PATTERNS, cases, golly_board

pytestmark = pytest.mark.skipif(not GOLLY_PATTERNS.is_dir(), reason="Golly is not installed")


def population_after(board, generations):
    engine = open_engine(board, Limits())
    engine.advance(generations)
    return engine.board().cells.population()


@pytest.mark.parametrize("case", cases("golly_patterns.tsv"), ids=lambda case: case["path"])
def test_a_pattern_has_gollys_population_after_64_generations(case):
    board = golly_board(case["path"])
    assert board.rule == parse_rule(case["rule"].replace("LifeHistory", "Life"))[0]
    assert board.cells.population() == int(case["start_population"])
    assert population_after(board, 64) == int(case["population_after_64"])


@pytest.mark.parametrize("case", cases("hashlife.tsv"), ids=lambda case: case["path"])
def test_a_long_run_has_gollys_population(case):
    board = golly_board(case["path"])
    assert population_after(board, int(case["generation"])) == int(case["population"])
