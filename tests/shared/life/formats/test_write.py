import pytest

from lifecore import __version__
from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.credits import Credits
from lifecore.life.formats.write import write_board, write_plain
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.soup import soup
from tests.shared.life.formats.loading import LIMITS, facts, load, written

BOARD = load("#CXRLE Pos=-2,-3 Gen=7\nx = 0, y = 0, rule = 23/36:T40,9\nb2o3$o11b3ob!").board()
ABOUT = Credits("Bits", "Ren\xe9", ("A note.",))


def test_rle_is_written_in_its_shortest_form_with_the_position_first():
    assert written(BOARD, "rle", about=ABOUT).decode() == (
        "#CXRLE Pos=-2,-3 Gen=7\n#N Bits\n#O Ren\xe9\n#C A note.\n"
        "x = 15, y = 4, rule = B36/S23:T40,9\nb2o3$o11b3o!\n"
    )


def test_plaintext_has_full_rows_and_warns_of_what_it_loses():
    output = write_board(BOARD, "cells", LIMITS, ABOUT)
    assert b"".join(output.chunks).decode() == (
        "!Name: Bits\n!Author: Ren\xe9\n!Rule: B36/S23:T40,9\n!A note.\n"
        ".OO............\n...............\n...............\nO...........OOO\n"
    )
    assert "position and the generation" in output.warnings[0]


def test_macrocell_writes_each_distinct_node_once():
    board = load("#CXRLE Pos=-8,1 Gen=3\n2o6b2o!").board()
    assert written(board, "mc").decode() == (
        f"[M2] (lifectl {__version__})\n#R B3/S23\n#G 3\n**$\n4 0 0 1 1\n"
    )


def test_rle_lines_are_short_and_never_break_a_run():
    board = Board(soup(Box(0, 0, 300, 40), 0.1, 1), LIFE, PLANE)
    lines = written(board, "rle", about=Credits("long " * 40, notes=("x" * 200,))).splitlines()
    assert max(map(len, lines)) == 70
    assert all(line[-1] in b"bo$!" for line in lines if line[0] not in b"#x")


@pytest.mark.parametrize("format", ["rle", "cells", "mc"])
def test_comments_cannot_change_the_pattern_or_act_on_a_terminal(format):
    notes = ("Rule: B2/S", "two\n3o$!\rx = 1, y = 1", "\x1b[2J [code]o![/code]", "<html> ```a```")
    board = load("3o!").board()
    data = written(board, format, about=Credits("a\nb", notes=notes))
    assert b"\x1b" not in data
    assert facts(load(data).board()) == facts(board)


@pytest.mark.parametrize(
    ("options", "grid"),
    [({}, "O.O\n"), ({"size": "5x2"}, ".....\n.O.O.\n"), ({"rule": "B3/S23:T0,2"}, "...\nO.O\n")],
)
def test_the_bare_grid_is_whole_along_each_finite_axis(options, grid):
    assert b"".join(write_plain(load("O.O", **options).board(), LIMITS)).decode() == grid


@pytest.mark.parametrize(
    ("format", "setting"),
    [
        ("rle", "max_live_cells"),
        ("rle", "max_coordinate"),
        ("cells", "max_drawn_cells"),
        ("mc", "max_tree_nodes"),
    ],
)
def test_limits_are_checked_before_the_first_chunk(format, setting):
    with pytest.raises(BadInput, match=f"too large.*LIFECTL_{setting.upper()}"):
        write_board(BOARD, format, Limits(**{setting: 1}))
