import os
from pathlib import Path

import numpy as np
import pytest

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE
from lifecore.life.rules.text import format_rule
from lifecore.life.seeding.options import specify
from lifeservice.files import read_file
from lifeservice.rule_files import RuleFiles
from lifeservice.settings import limits, untrusted
from tests.shared.life.formats.loading import GLIDER, LIMITS, facts, points, shape


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LIFECTL_RULES", raising=False)


def spec(pattern=None, **fields):
    def read(name, limit):
        return read_file(Path(name), limit)

    return specify({"pattern": pattern, **fields}, 0, LIMITS, read, RuleFiles())


def put(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


def table(name, states):
    return f"@RULE {name}\n@TABLE\nn_states:{states}\nneighborhood:Moore\nsymmetries:none\n"


@pytest.mark.parametrize(
    "text", ["bo$2bo$3o!", "bo$2bo$3o", "x = 3, y = 3, rule = B3/S23 bo$2bo$3o!", ".O\n..O\nOOO"]
)
def test_a_pattern_may_be_its_own_text(text):
    assert points(spec(text).origin) == GLIDER
    assert points(spec(text + " " * 5000).origin) == GLIDER


@pytest.mark.parametrize(("name", "population"), [("3o!", 1), ("soup:a", 1), ("glider", 5)])
def test_a_file_wins_over_all_but_the_first_built_in_names(name, population):
    put(name, "o!")
    assert spec(name).origin.population() == population


def test_a_soup_is_named_by_its_seed_and_symmetry():
    plain, mirrored = (np.array(shape(spec("soup:a", symmetry=s).origin)) for s in (None, "D4_+4"))
    assert (plain.shape, mirrored.shape) == ((16, 16), (32, 32))
    assert np.array_equal(mirrored, mirrored[::-1, ::-1])
    with pytest.raises(BadInput, match="--symmetry goes only with"):
        spec("glider", symmetry="C1")


def test_an_empty_world_is_on_the_plane_unless_it_has_a_size():
    assert (spec(empty=True).topology, spec(empty=True).origin.population()) == (PLANE, 0)
    assert spec(empty=True, size="9x8").topology.name == "bounded"
    with pytest.raises(BadInput, match="--empty cannot go with a pattern"):
        spec("glider", empty=True)


def test_a_board_keeps_its_place_rule_grid_and_generation():
    board = spec("#CXRLE Pos=2,-3 Gen=7\nx = 2, y = 1, rule = /2/3:K9*,8\nAB!").board()
    assert facts(spec(board).board()) == facts(board)


@pytest.mark.parametrize(
    ("in_file", "fields", "suffix"),
    [
        ("", {"topology": "klein", "size": "9x8"}, ":K9,8*"),
        (":T9,8", {"topology": "cross-surface"}, ":C9,8"),
        (":K8*+1,8", {"size": "9x8"}, ":K9*,8"),
        (":T30+12,8", {"size": "9x8", "topology": "torus"}, ":T9+3,8"),
        (":S9", {"topology": "torus"}, ":T9,9"),
    ],
)
def test_options_resize_or_rejoin_a_grid(in_file, fields, suffix):
    world = spec(f"x = 1, y = 1, rule = Life{in_file}\no!", **fields)
    assert format_rule(world.rule, world.topology) == f"B3/S23{suffix}"


def test_an_array_holds_states_if_the_rule_has_them():
    assert shape(spec([[1, 2, 3]], rule="WireWorld").origin) == [[1, 2, 3]]
    assert shape(spec([[1, 2, 3]]).origin) == [[1, 1, 1]]
    with pytest.raises(BadInput, match="from 0 to 2"):
        spec([[1, 3]], rule="/2/3")


@pytest.mark.parametrize(("rule", "states"), [("WireWorld", {0, 1, 2, 3}), ("/2/9", {0, 1})])
def test_only_a_tables_soup_has_every_state(rule, states):
    cells, alive = (spec(rule=each, size="70x20").board().cells for each in (rule, "Life"))
    assert set(np.ravel(shape(cells))) == states
    assert points(cells) == points(alive)


def test_a_table_is_found_beside_the_pattern_and_then_in_the_listed_folders(monkeypatch):
    put("here/a.rle", "x = 1, y = 1, rule = Mine\nA!")
    monkeypatch.setenv("LIFECTL_RULES", f"first{os.pathsep}second")
    with pytest.raises(
        BadInput, match=r'a\.rle, line 1: .*Mine\.rule .*/here", ".*/first", ".*/sec'
    ):
        spec("here/a.rle")
    for states, folder in enumerate(["second", "first", "here"], 3):
        put(f"{folder}/Mine.rule", table("Mine", states))
        assert spec("here/a.rle").rule.states == states
    assert spec("here/a.rle", rule="second/Mine.rule:T9").rule.states == 3


def test_a_users_table_wins_over_all_but_the_first_names_of_rules(monkeypatch):
    monkeypatch.setenv("LIFECTL_RULES", ".")
    for name, states in (("Maze", 5), ("Life", 2)):
        put(f"{name}.rule", table(name, 5))
        assert spec(rule=name).rule.states == states


def test_neither_a_header_nor_an_untrusted_request_can_name_a_path():
    put("dir/Mine.rule", table("Mine", 3))
    for rule in ("dir/Mine.rule", "dir/Mine"):
        put("a.rle", f"x = 1, y = 1, rule = {rule}\no!")
        with pytest.raises(BadInput, match="unknown rule"):
            spec("a.rle")
    with untrusted(max_cells=9):
        assert limits().max_cells == 9
        with pytest.raises(BadInput, match="cannot be a file's path"):
            spec(rule="dir/Mine.rule")
