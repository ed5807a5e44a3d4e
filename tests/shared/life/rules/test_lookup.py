"""Finding a table by its name, describing it, and the advice for a rule that is nearly right."""

import pytest

from lifecore.errors import BadInput
from lifecore.life.rules.description import describe_rule
from lifecore.life.rules.text import parse_rule
from lifeservice.rule_files import RuleFiles
from tests.shared.life.formats.loading import load, refusal, shape, written

TABLE = "@RULE Sparks\n@TABLE\nn_states:30\nneighborhood:{}\nsymmetries:permute\n{}\n"


@pytest.fixture
def tables(tmp_path):
    (tmp_path / "Sparks.rule").write_text(TABLE.format("vonNeumann", "0,1,0,0,0,1"))
    (tmp_path / "Copy-2.rule").write_text(TABLE.format("hexagonal", "0,1,0,0,0,0,0,2"))
    (tmp_path / "Inline.rule").write_text(TABLE.format("vonNeumann", "0,{1,2},0,0,1"))
    return RuleFiles(tmp_path)


def test_an_edited_copy_of_a_table_is_not_exported_as_the_original(tables):
    board = load("x = 1, y = 1, rule = Copy-2\nA!", tables=tables).board()
    assert str(board.rule) == "Copy-2"
    assert load(written(board, "rle"), tables=tables).rule == board.rule


def test_a_table_is_described_by_the_neighbours_that_it_reads(tables):
    names = "Sparks", "Copy-2", "WireWorld"
    described = [describe_rule(name, tables)["neighbourhood"] for name in names]
    assert described == ["von Neumann", "hexagonal", "Moore"]


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (
            "copy2",
            'Did you mean "Copy-2"? For the notations and the names, run "lifectl life rules".',
        ),
        ("old/Sparks.table", 'below a line "@TABLE"'),
        ("Inline", "line 6: A set of states cannot stand in a transition"),
        ("345/2/4History", "only a two-state rule of range 1 takes History"),
        ("B4/S34L", "a triangular rule, which is not supported"),
        ("B3/S23/1", "it has 1 state. A"),
    ],
)
def test_a_rule_that_is_nearly_right_gets_its_fix(tables, text, advice):
    with pytest.raises(BadInput) as raised:
        parse_rule(text, tables)
    assert advice in raised.value.message


def test_a_typeset_minus_is_a_minus():
    assert str(parse_rule("B3/S2\u2212i34q")[0]) == "B3/S2-i34q"
    assert str(parse_rule("R2,C0,S5\u20138,B6\u20137")[0]) == "R2,C0,S5-8,B6-7"


@pytest.mark.parametrize(("body", "row"), [("2B!", [2, 2]), ("AX!", [1, 24]), ("ApA!", [1, 25])])
def test_cells_keep_their_states_when_an_option_supplies_the_missing_table(tables, body, row):
    spec = load(f"x = 2, y = 1, rule = Lost\n{body}", rule="Sparks", tables=tables)
    assert shape(spec.origin) == [row]


def test_a_rule_file_is_not_taken_for_a_pattern():
    assert "This is a rule file" in refusal(TABLE)


def test_a_long_range_is_refused_on_a_tube_which_no_file_could_name():
    assert "cannot be a tube" in refusal("x = 3, y = 1, rule = B3/S23:T0,30\n3o!", rule="Bosco")
