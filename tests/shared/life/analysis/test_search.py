from collections import Counter

import pytest

from lifecore.errors import BadInput
from lifecore.life.analysis import search
from lifecore.life.analysis.census import census
from lifecore.life.analysis.search import check_searchable, tally_patterns, tally_soups
from lifecore.life.editing.boolean import union
from lifecore.life.editing.transforms import placed
from lifecore.life.rules.rule import LIFE
from lifecore.life.rules.text import parse_rule
from tests.shared.life.analysis.boards import CASES, LIMITS, board

ROOT = CASES["root"]


@pytest.mark.parametrize("soups", CASES["totals"])
def test_the_first_soups_give_apgsearch_s_totals(soups):
    assert tally_soups(LIFE, "C1", ROOT, range(int(soups))).objects == CASES["totals"][soups]


@pytest.mark.parametrize(
    ("root", "index", "code"),
    [
        ("n_GcpqZ62YqD3", 310086454, "xp46_033y133zzzckgsxsgkczz0cc"),
        (ROOT, 11629, "yl384_1_59_7aeb1999980c43b4945fb7fcdb023326"),
        (ROOT, 191569, "yl144_1_16_afb5f3db909e60548f086e22ee3353ac"),
        (ROOT, 72885, "xp15_4r4z4r4"),
        (ROOT, 386, "xq4_27deee6"),
    ],
)
def test_a_rare_seed_gives_its_object(root, index, code):
    assert tally_soups(LIFE, "C1", root, range(index, index + 1)).samples[code] == [index]


def unusual(rule, symmetry, root, index):
    """Return the objects of one soup that are no still life, oscillator or spaceship."""
    found = tally_soups(parse_rule(rule)[0], symmetry, root, range(index, index + 1))
    return {code: count for code, count in found.objects.items() if not code.startswith("x")}


def test_each_switch_engine_of_a_symmetric_soup_gets_its_code():
    assert unusual("Life", "C2_1", "u", 15333) == {"yl144_1_16_afb5f3db909e60548f086e22ee3353ac": 2}


@pytest.mark.parametrize("index", [627, 1840, 1849], ids=["with a trail", "crowded", "sparse"])
def test_a_replicator_is_counted_as_such(index):
    assert unusual("HighLife", "C1", "t", index) == {"zz_REPLICATOR": 1}


def test_a_gun_is_counted_beside_an_oscillator_of_a_long_period():
    shuttle = placed(board("xp46_033y133zzzckgsxsgkczz0cc").cells, -400, -400)
    found = tally_patterns(LIFE, [(0, union(board("gosper-gun").cells, shuttle))]).objects
    assert found["xp46_033y133zzzckgsxsgkczz0cc"] == 1
    assert found["yl30_1_5_74055a5f5e513fd2e62fb8d6117d3f03"] == 1


def test_a_tally_depends_neither_on_its_cuts_nor_on_the_shapes_that_are_known():
    whole = tally_soups(LIFE, "C2_4", "a", range(60))
    search._runner.cache_clear()
    parts = [tally_soups(LIFE, "C2_4", "a", range(start, start + 20)) for start in (40, 20, 0)]
    assert sum((part.objects for part in parts), Counter()) == whole.objects
    assert max(part.longest[0] for part in parts) == whole.longest[0]


@pytest.mark.parametrize(
    ("rule", "symmetry", "lanes"),
    [("B3/S23", "D8_1", 2), ("B3/S2-i34q", "C1", 4), ("B2/S34H", "C1", 8)],
)
def test_it_agrees_with_a_census_of_each_soup(monkeypatch, rule, symmetry, lanes):
    monkeypatch.setattr(search, "native_lanes", lambda: lanes)
    search._runner.cache_clear()
    for index in range(8):
        alone = census(board(f"soup:b{index}", rule=rule, symmetry=symmetry), None, LIMITS)
        found = tally_soups(parse_rule(rule)[0], symmetry, "b", range(index, index + 1))
        assert found.objects == alone["objects"]
        assert found.longest[0][0] <= alone["lifespan"] + 4
    search._runner.cache_clear()


@pytest.mark.parametrize(
    ("rule", "index", "code"),
    [("tlife", 35, "xp160_3v"), ("HighLife", 1749, "xp7_13090c8"), ("B368/S245", 67, "xq7_137")],
)
def test_an_uncommon_period_needs_no_census_of_its_own(monkeypatch, rule, index, code):
    alone = census(board(f"soup:t{index}", rule=rule), None, LIMITS)
    monkeypatch.delattr(search, "_count_alone")
    found = tally_soups(parse_rule(rule)[0], "C1", "t", range(index, index + 1))
    assert code in found.objects
    assert found.objects == alone["objects"]
    assert 0 <= found.longest[0][0] - alone["lifespan"] < 4


def test_patterns_of_any_size_are_counted_under_their_own_indexes():
    patterns = {7: "acorn", 3: "diehard", 9: "2o$2o9000$9000b3o!"}
    found = tally_patterns(LIFE, [(index, board(each).cells) for index, each in patterns.items()])
    assert found.objects == Counter(CASES["methuselahs"]["acorn"]["objects"]) + Counter(
        ["xs4_33", "xp2_7"]
    )
    assert found.samples["xp2_7"] == [7, 9]
    assert found.longest == [(5208, 7), (132, 3), (0, 9)]


def test_soups_that_explode_are_counted_as_such():
    assert tally_soups(parse_rule("B2/S")[0], "C1", "c", range(5)).objects == {"zz_EXPLOSIVE": 5}


@pytest.mark.parametrize("rule", ["B2/S/3", "B03/S23", "R2,C0,M1,S3..8,B4..5,NM"])
def test_other_rules_are_refused(rule):
    with pytest.raises(BadInput, match="two-state rule"):
        check_searchable(parse_rule(rule)[0], "C1")
