"""What we write where Golly would otherwise run a file differently, or not at all."""

import pytest

from lifecore.life.engines import reference
from lifecore.life.formats.write import write_board
from tests.shared.life.formats.golly import needs_golly, pattern_from_golly
from tests.shared.life.formats.loading import LIMITS, facts, load, shape, written

HEXAGONAL, HEXAGONAL_B0 = "MAPQdRVl6JC/fEfjysaOfPD5g", "MAPwdRVl6JC/fEfjysaOfPD5w"
CELLS = "2o2bo$b3o$o2b2o$2bo!"


@needs_golly
@pytest.mark.parametrize(
    ("rule", "format", "algorithm"),
    [
        (HEXAGONAL, "rle", "Generations"),
        (HEXAGONAL, "mc", "Generations"),
        (HEXAGONAL_B0, "rle", "QuickLife"),
    ],
)
def test_golly_runs_a_hexagonal_map_as_we_do(tmp_path, format, rule, algorithm):
    board = load(CELLS, rule=rule).board()
    data = written(board, format)
    assert facts(load(data).board()) == facts(board)
    theirs = pattern_from_golly(tmp_path, data, 6, algorithm)
    assert shape(theirs.cells) == shape(reference.advance(board, 6).cells)


@pytest.mark.parametrize(
    ("rule", "format", "warning"),
    [
        ("B017/S1", "mc", "reads no Macrocell under a flashing B0 rule"),
        ("B017/S1", "rle", None),
        ("MAPDC4HGA", "mc", "upside down"),
        ("MAPDw8PDw:T9,9", "mc", None),
        (HEXAGONAL, "mc", None),
        ("AntiLife", "mc", None),
        ("AntiLife:T9,9", "rle", "will run this file differently"),
        ("AntiLife:P9,9", "mc", "will run this file differently"),
    ],
)
def test_an_export_says_what_golly_will_make_of_it(rule, format, warning):
    warnings = write_board(load(CELLS, rule=rule).board(), format, LIMITS).warnings
    assert [warning in each for each in warnings] == ([True] if warning else [])
