import re
from dataclasses import replace

import pytest

from lifecore.life.analysis.identify import identify
from lifecore.life.analysis.names import NAMES
from lifecore.life.analysis.objects import as_object
from lifecore.life.editing.transforms import shifted
from lifecore.life.engines.choice import open_engine
from lifecore.life.formats.apgcode import apgcode
from lifecore.life.rules.block import IDENTITY
from lifecore.life.rules.rule import LIFE
from lifecore.life.rules.text import parse_rule
from lifecore.life.seeding.library import BUILT_IN
from tests.shared.life.analysis.boards import LIMITS, board
from tests.shared.life.formats.loading import points


def identified(pattern, n=None, **options):
    return identify(board(pattern, **options), n, LIMITS)


@pytest.mark.parametrize("each", BUILT_IN, ids=lambda each: each.name)
def test_a_built_in_pattern_is_what_its_description_says(each):
    found = identified(each.name, 300 if each.kind == "unknown" else None)
    assert found["class"] == each.kind
    for field, claim in [
        ("period", r"(?:period|glider every) (\d+)"),
        ("speed", r"at (\S*c/\d+)"),
        ("lifespan", r"(?:take|after) ([\d,]+) gen"),
    ]:
        if said := re.search(claim, each.description):
            assert said[1] == (f"{found[field]:,}" if field == "lifespan" else str(found[field]))


def test_a_glider():
    found = identified("glider")
    assert (found["apgcode"], found["common_name"]) == ("xq4_153", "glider")
    assert (found["period"], found["dx"], found["dy"], found["heat"]) == (4, 1, 1, 4)
    assert identified("glider", size="32x32", topology="torus")["speed"] == "c/4"


def test_an_oscillator_s_box_holds_every_phase():
    box = identified("blinker")["box"]
    assert (box["width"], box["height"]) == (3, 3)


def test_a_switch_engine_has_its_whole_period():
    assert [identified("switch-engine")[key] for key in ("period", "speed")] == [288, "c/12"]


def test_a_ship_of_several_states_has_a_speed_and_no_code():
    found = identified("x = 2, y = 2, rule = /2/3\n2A$2B!")
    assert (found["class"], found["speed"], found["apgcode"]) == ("spaceship", "c", None)


def test_every_named_code_reads_back_as_itself():
    for code in (code for code in NAMES if code[0] == "x"):
        assert as_object(LIFE, frozenset(points(board(code).cells)), 200).apgcode == code


def test_a_code_is_minimised_over_the_rule_s_own_symmetries():
    bent, rule = [(0, 0), (1, 0), (0, 1)], parse_rule("B2/S34H")[0]
    mirrored = [(-x, y) for x, y in bent]
    assert apgcode([bent], 1, False, LIFE.symmetries) == apgcode(
        [mirrored], 1, False, LIFE.symmetries
    )
    assert apgcode([bent], 1, False, rule.symmetries) != apgcode(
        [mirrored], 1, False, rule.symmetries
    )


@pytest.mark.parametrize(("gap", "text"), [(1, "0"), (2, "w"), (4, "y0"), (39, "yz"), (43, "yzy0")])
def test_runs_of_zeros_are_shortened(gap, text):
    assert apgcode([[(0, 0), (gap + 1, 0)]], 1, False, [IDENTITY]) == f"xs2_1{text}1"


@pytest.mark.parametrize(("name", "size"), [("glider", "8x8"), ("glider", "5x7"), ("lwss", "9x7")])
def test_a_ship_is_itself_all_the_way_round_a_small_torus(name, size):
    expected = identified(name)
    engine = open_engine(board(name, size=size, topology="torus"), LIMITS)
    for _ in range(40):
        engine.advance(1)
        found = identify(engine.board(), None, LIMITS)
        assert found | {"box": None, "population": 0} == expected | {"box": None, "population": 0}


@pytest.mark.parametrize(
    ("pattern", "grid", "period", "code"),
    [
        ("x = 8, y = 8\n8o2$8o2$8o2$8o!", "T8,8", 1, None),
        ("glider", "K8*,8", 64, None),
        ("blinker", "T8,8", 2, "xp2_7"),
        ("block", "P2,2", 1, "xs4_33"),
    ],
)
def test_only_what_needs_no_edge_has_an_apgcode(pattern, grid, period, code):
    found = identified(pattern, rule=f"Life:{grid}")
    assert (found["period"], found["apgcode"]) == (period, code)


def test_a_ship_has_its_code_however_far_it_has_flown():
    glider = board("glider")
    found = identify(replace(glider, cells=shifted(glider.cells, 10**30, 0)), None, LIMITS)
    assert (found["apgcode"], found["box"]["left"]) == ("xq4_153", 10**30)


@pytest.mark.parametrize(
    ("pattern", "n", "rule", "reason"),
    [
        ("acorn", 100, None, "unsettled"),
        ("spacefiller", None, None, "explodes"),
        ("soup:1", None, "/2/3", "explodes"),
        ("3o$o$bo8$12bo$13bo$11b3o!", None, None, "separates"),
        ("glider", None, None, None),
    ],
)
def test_what_is_unknown_has_a_reason(pattern, n, rule, reason):
    assert identified(pattern, n, rule=rule)["reason"] == reason


def test_a_puffer_has_its_least_period_whatever_that_of_its_population():
    """Gosper's puffer train: a B-heptomino between two lightweight spaceships."""
    found = identified("3bo$4bo$o3bo$b4o4$o$b2o$2bo$2bo$bo3$3bo$4bo$o3bo$b4o!")
    assert (found["class"], found["period"], found["dx"]) == ("puffer", 140, 70)
