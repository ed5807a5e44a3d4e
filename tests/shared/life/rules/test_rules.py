import pickle
import random

import numpy as np
import pytest

from lifecore.life.cells.geometry import Topology
from lifecore.life.engines import reference
from lifecore.life.rules import block
from lifecore.life.rules.description import FAMILIES, describe_rule, named_rules
from lifecore.life.rules.names import NAMED
from lifecore.life.rules.rule import LIFE, MooreRule
from lifecore.life.rules.stored import stored_rule, table_of
from lifecore.life.rules.text import parse_rule
from lifecore.life.rules.tree_rule import as_tree

ASYMMETRIC = MooreRule(bytes([0, *random.Random(1).choices([0, 1], k=511)]), states=5)
CELLS = np.random.default_rng(1).integers(0, 5, (11, 14), np.uint8)


def rule(text):
    return parse_rule(text, marks=True)[0]


def test_any_3x3_rule_is_also_a_tree():
    tree = as_tree(ASYMMETRIC)
    assert np.array_equal(reference.step(CELLS, tree, 3), reference.step(CELLS, ASYMMETRIC, 3))
    assert len(as_tree(rule("B1/S2V")).order) == 5


@pytest.mark.parametrize("form", [lambda each: each, as_tree], ids=["table", "tree"])
@pytest.mark.parametrize(
    ("symmetry", "move"),
    [
        (block.TRANSPOSE, np.transpose),
        (block.FLIP_X, np.fliplr),
        (block.ROTATE_90, lambda cells: np.rot90(cells, -1)),
    ],
)
def test_a_moved_pattern_evolves_alike_under_the_moved_rule(form, symmetry, move):
    moved = reference.step(move(CELLS), form(ASYMMETRIC).transformed(symmetry), 3)
    assert np.array_equal(moved, move(reference.step(CELLS, ASYMMETRIC, 3)))


@pytest.mark.parametrize(
    ("text", "count"), [("tlife", 8), ("WireWorld", 8), ("Bosco", 8), ("B2/S34H", 4), ("W30", 1)]
)
def test_a_rule_knows_its_symmetries(text, count):
    assert len(rule(text).symmetries) == count


def test_rules_that_act_alike_are_equal_and_keep_their_spelling():
    assert len({rule("R5,C0,S33-57,B34-45"), rule("Bosco"), rule("5,34,45,34,58")}) == 1
    as_map = (
        "MAPARYXfhZofugWaH7oaIDogBZofuhogOiAaIDogIAAgAAWaH7oaIDogGiA6ICAAIAAaIDogIAAgACAAIAAAAAAAA"
    )
    assert (rule(as_map), str(rule(as_map))) == (LIFE, as_map)


@pytest.mark.parametrize("text", ["R2,C0,S3-9,B0-2,7", "R2,C0,S3-9,24,B0-2,7"])
def test_the_phases_of_a_b0_rule_give_the_difference_from_the_background(text):
    torus, cells, literal = Topology(14, 11, True), CELLS % 2, rule(text)
    steady = literal.phases()[0] == literal.phases()[1]
    assert steady == ("24" in text)
    stored, background = cells ^ steady, np.full_like(cells, steady)
    for phase in literal.phases() * 2:
        cells, background = (
            reference.step(x, literal, topology=torus) for x in (cells, background)
        )
        stored = reference.step(stored, phase, topology=torus)
        assert not phase.b0
        assert np.array_equal(stored, cells ^ background)


@pytest.mark.parametrize("text", ["WireWorld", "B36/S23History", "Bosco", "345/2/4", "W22"])
def test_a_rule_comes_back_from_its_stored_form(text):
    kept = rule(text)
    assert stored_rule(str(kept), table_of(kept)) == kept == pickle.loads(pickle.dumps(kept))


def test_the_stored_form_of_a_table_never_changes():
    table = (
        "eJyrViouSSxJLVayUjDRUVDKy08Bs6MNdRSMdBSMdUCiyMgoFqgqOT8nv7QIrC6vNCdHRyHaQEfB0MgCKG1qCl"
        "QQDaTAbFQBsAqD2NhaLkYGCGCEYgYkGgSYkGgmLPIgNjOSfkrVM6Ph4aAfHaCbB6OxYZjZzFj4IAwAoPccuw=="
    )
    assert stored_rule("WireWorld", table) == rule("WireWorld")


def test_each_family_and_name_is_described_as_it_is_listed():
    assert [describe_rule(each.example)["family"] for each in FAMILIES] == [
        each.name for each in FAMILIES
    ]
    described = [(each["name"], each["rule"]) for each in named_rules()]
    assert described == [(each.name, each.text) for each in NAMED]
