"""Files of more than two states, the older formats, and files of many patterns."""

import numpy as np
import pytest

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.cells.multistate import from_planes, from_states
from lifecore.life.cells.tree import Tree
from lifecore.life.credits import Credits
from lifecore.life.formats import scanner
from lifecore.life.formats.read import read_pattern
from lifecore.life.formats.series import read_series
from lifecore.life.formats.write import write_board, write_plain
from lifecore.life.limits import Limits, OverLimit
from lifecore.life.rules.rule import LIFE
from lifecore.life.rules.text import parse_rule
from tests.shared.life.formats.loading import (
    GLIDER,
    LIMITS,
    facts,
    load,
    points,
    refusal,
    shape,
    shifted,
    written,
)

WIDEST = parse_rule("/2/256")[0]


def rle(rule, body):
    return f"x = 0, y = 0, rule = {rule}\n{body}"


@pytest.mark.parametrize("chunk", [1, 2, 3, 1 << 16])
def test_letters_and_prefixes_are_states(monkeypatch, chunk):
    monkeypatch.setattr(scanner, "_CHUNK", chunk)
    cells = load(rle("/2/256", "A.X2p\nAb$yO2oxq!")).origin
    assert shape(cells) == [[1, 0, 24, 25, 25], [255, 1, 1, 1, 1]]


@pytest.mark.parametrize("format", ["rle", "mc"])
@pytest.mark.parametrize("as_trees", [False, True])
@pytest.mark.parametrize("side", [0, 1, 90])
def test_every_state_is_written_and_read_back(format, as_trees, side):
    states = np.random.default_rng(side).integers(0, 256, (side, side), np.uint8).repeat(2, axis=1)
    cells = from_states(states * (states % 3 > 0), -77, 10**12)
    cells = from_planes(map(Tree.from_bitmap, cells.planes)) if as_trees else cells
    board = Board(cells, WIDEST, PLANE, 5)
    data = written(board, format)
    assert facts(load(data).board()) == facts(board)
    assert max(map(len, data.splitlines())) <= 70


def test_a_small_multi_state_macrocell_has_its_south_east_quarter_at_0_1():
    cells = load("[M2]\n#R /2/4\n1 1 0 2 3\n").origin
    assert (cells.bounds(), shape(cells)) == (Box(-1, 0, 2, 2), [[1, 0], [2, 3]])


def test_states_that_the_rule_lacks_never_vanish_in_silence():
    assert "state 2, and B3/S23 has 2 states" in refusal(rle("B3/S23", "A2BA!"))
    assert "state 3, and /2/3 has 3 states" in refusal(rle("/2/3", "AC!"))
    spec = load(rle("/2/3", "ABAB!"), rule="B3/S23")
    assert shape(spec.origin) == [[1, 0, 1]]
    assert "states above 1 are dropped" in spec.warnings[-1]


@pytest.mark.parametrize(
    ("text", "options", "rule", "row"),
    [
        (rle("LifeHistory", "ABCDE!"), {}, "B3/S23", [1, 0, 1, 0, 1]),
        (rle("b36s23history", "ABCDE!"), {"marks": True}, "B36/S23History", [1, 2, 3, 4, 5]),
        (rle("LifeHistory", "ABF!"), {}, "LifeHistory", [1, 2, 6]),
        (rle("LifeHistory", "ABCF!"), {"rule": "HighLife"}, "B36/S23", [1, 0, 1]),
        (rle("LifeSuper", "AHpA!"), {"marks": True}, "B3/S23", [1, 0, 1]),
        ("ABF!", {"rule": "tlifeHistory"}, "B3/S2-i34qHistory", [1, 2, 6]),
        ("3o!", {"rule": "LifeHistory", "marks": True}, "LifeHistory", [1, 1, 1]),
    ],
)
def test_marks_are_kept_if_they_are_asked_for_or_matter(text, options, rule, row):
    spec = load(text, **options)
    assert (str(spec.rule), shape(spec.origin)) == (rule, [row])


def test_an_mcell_file_gives_its_rule_grid_and_notes():
    text = (
        "#MCell 4.20\n#GAME Generations\n#RULE 2/3/30\n#BOARD 9x6\n#WRAP 1\n#D Hi\n#L A2\n#L aB$.B"
    )
    spec = load(text)
    assert (str(spec.rule), spec.topology) == ("2/3/30", Topology(9, 6, True))
    assert (shape(spec.origin), spec.about.notes) == ([[1, 26, 26], [0, 2, 0]], ("Hi",))


def test_dblife_has_counts_and_a_cursor():
    assert points(load("! one\n2k3h@!\n.O\n2.O\n3O\n").origin) == shifted(GLIDER, -3, -2)
    assert points(load("! one\n.O\n2.O\n3O\n").origin) == GLIDER


def test_notes_after_the_end_and_joined_emoji_are_kept():
    family = "\U0001f468\u200d\U0001f467"
    spec = load(
        f"#C {family} a\u200db\nx = 1, y = 1\no\u200d! #C [[ ZOOM 8 ]]\nBye\n#C [[ GPS 5 ]]"
    )
    assert spec.about == Credits(notes=(f"{family} ab", "[[ ZOOM 8 ]]", "[[ GPS 5 ]]"))
    assert load(written(spec.board(), "rle", about=spec.about)).about == spec.about


def test_an_rle_too_far_out_for_golly_points_to_macrocell():
    def warnings(x):
        return write_board(load(f"#CXRLE Pos={x},0\no!").board(), "rle", LIMITS).warnings

    assert not warnings(10**9)
    assert ".mc" in warnings(25 * 10**8)[0]


def test_a_grid_of_characters_shows_states_and_is_no_file_for_them():
    board = load(rle("/2/256", "A.BJyO!")).board()
    assert b"".join(write_plain(board, LIMITS)) == b"O.2a+\n"
    with pytest.raises(BadInput, match=r"Use \.rle"):
        written(board, "cells")


def test_a_refusal_for_size_names_its_setting():
    with pytest.raises(OverLimit) as raised:
        read_pattern(b"#CXRLE Pos=9,9\no!", Limits(max_coordinate=5))
    assert raised.value.setting == "max_coordinate"


SERIES = (
    "#C Wow!\nx = 3, y = 1\n3o!\n\n#N Second\nx = 2, y = 2, rule = /2/3\n2A$\nB!\nxq4_153\n2o!\n"
)


def test_a_series_gives_each_pattern_with_its_line():
    found = [
        (line, each.cells.population(), str(each.rule or LIFE), each.about.name)
        for line, each in read_series(SERIES.encode(), LIMITS)
    ]
    assert found == [
        (2, 3, "B3/S23", ""),
        (6, 3, "/2/3", "Second"),
        (9, 5, "B3/S23", "xq4_153"),
        (10, 2, "B3/S23", ""),
    ]


def test_a_fault_in_a_series_is_blamed_on_its_line():
    with pytest.raises(BadInput, match=r"^many\.rle, line 8: .*damaged"):
        list(read_series(SERIES.replace("B!", "?!").encode(), LIMITS, "many.rle"))
    with pytest.raises(BadInput, match="empty"):
        list(read_series(b"#C Nothing\n", LIMITS))
