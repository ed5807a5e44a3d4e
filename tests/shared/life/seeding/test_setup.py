import numpy as np
import pytest

from lifecore.errors import BadInput
from lifecore.life.board import Reseeding
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.formats.read import read_pattern
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.setup import GridOptions, Soup, specify_bitmap, specify_world
from lifecore.life.seeding.soup import soup
from tests.shared.life.formats.loading import LIMITS, load, points, refusal


def soup_spec(**options):
    return specify_world(None, GridOptions(**options), 42, LIMITS)


def blinker(rule=None):
    return f"x = 3, y = 1{f', rule = {rule}' if rule else ''}\n3o!"


def test_with_nothing_given_the_world_is_a_bounded_soup_from_the_chosen_seed():
    spec = soup_spec()
    assert spec.origin == Soup(Box.centred(256, 256), 0.35, 42)
    assert (spec.rule, spec.topology, spec.seed) == (LIFE, Topology(256, 256), 42)
    assert spec.board().cells.digest() == soup(Box.centred(256, 256), 0.35, 42).digest()


@pytest.mark.parametrize(
    ("options", "topology", "filled"),
    [
        ({"size": " 30 X 20"}, Topology(30, 20), (30, 20)),
        ({"topology": "Torus"}, Topology(256, 256, True), (256, 256)),
        ({"topology": "plane", "size": "30x20"}, PLANE, (30, 20)),
        ({"rule": "Life:T9,8"}, Topology(9, 8, True), (9, 8)),
        ({"rule": "Life:T0,8", "size": "30x8"}, Topology(0, 8, True), (30, 8)),
        ({"size": "131072x131072"}, Topology(131072, 131072), (131072, 131072)),
    ],
)
def test_a_soup_fills_the_grid_or_else_the_size(options, topology, filled):
    spec = soup_spec(**options, density=0, seed=0)
    assert (spec.topology, spec.origin) == (topology, Soup(Box.centred(*filled), 0, 0))


@pytest.mark.parametrize(
    ("in_file", "options", "rule", "topology", "overrides"),
    [
        (None, {}, "B3/S23", PLANE, 0),
        (None, {"size": "9x8", "rule": "Seeds"}, "B2/S", Topology(9, 8), 0),
        ("23/36", {"rule": "HighLife"}, "B36/S23", PLANE, 0),
        ("B2/S:T9,8", {}, "B2/S", Topology(9, 8, True), 0),
        ("B2/S:T9,8", {"rule": "Life"}, "B3/S23", Topology(9, 8, True), 1),
        ("B2/S:T9,8", {"size": "5x5"}, "B2/S", Topology(5, 5, True), 1),
        ("B2/S:T9,8", {"topology": "bounded"}, "B2/S", Topology(9, 8), 1),
        ("B2/S:T9,8", {"topology": "plane"}, "B2/S", PLANE, 1),
        ("B2/S:T9,8", {"rule": "Life:P0,5"}, "B3/S23", Topology(0, 5), 2),
        ("B2/S:T0,0", {"size": "5x5"}, "B2/S", Topology(5, 5), 1),
        ("B03/S23", {"size": "5x5"}, "B03/S23", Topology(5, 5), 0),
        ("B2-a/S12:T9,8", {"rule": "Life"}, "B3/S23", Topology(9, 8, True), 1),
        ("B2/S:K9*,8", {"topology": "torus", "size": "9x8"}, "B2/S", Topology(9, 8, True), 1),
    ],
)
def test_options_win_over_the_file_and_say_so(in_file, options, rule, topology, overrides):
    spec = load(blinker(in_file), **options)
    assert (str(spec.rule), spec.topology) == (rule, topology)
    assert ["overrides" in warning for warning in spec.warnings] == [True] * overrides


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        *[({"size": size}, "--size must") for size in ("", "10", "0x5", "-3x3", "3x3x3", "2.5x2")],
        *[({"density": density}, "--random must") for density in (float("nan"), -0.1, 35)],
        *[({"seed": seed}, "--seed must") for seed in (-1, 2**64)],
        ({"topology": "cone"}, "--topology must"),
        ({"rule": ""}, "unknown rule"),
        ({"rule": "Life:T9,8", "size": "9x9"}, "Leave one"),
        ({"rule": "Life:T9,8", "topology": "bounded"}, "Pass --topology torus"),
        ({"rule": "R2,C3,S1,B0", "topology": "plane"}, "B0"),
        ({"rule": "Bosco", "size": "9x20"}, "at least 10"),
        ({"rule": "Bosco:K20*,20"}, "cannot be twisted"),
        ({"topology": "sphere", "size": "8x9"}, "square"),
        ({"topology": "plane", "reseed": True}, "--reseed"),
        ({"rule": "Life:P0,8", "reseed": True}, "--reseed"),
        ({"size": "131072x131073"}, "too large.*LIFECTL_MAX_CELLS"),
        ({"size": "131072x131073", "topology": "plane"}, "too large.*LIFECTL_MAX_CELLS"),
        ({"size": "2000000001x1"}, "too large.*LIFECTL_MAX_SIDE"),
    ],
)
def test_bad_options_are_refused(options, cause):
    with pytest.raises(BadInput, match=cause):
        soup_spec(**options)


@pytest.mark.parametrize(
    ("in_file", "options", "cause"),
    [
        (None, {"density": 0.5}, "cannot go with a pattern"),
        (None, {"topology": "torus"}, "needs a size"),
        ("Life:K9*,8*", {"rule": "Life"}, "Klein"),
        ("Life:T1000000000,1000000000", {}, "too large"),
    ],
)
def test_options_that_do_not_suit_the_pattern_are_refused(in_file, options, cause):
    assert cause in refusal(blinker(in_file), **options)


@pytest.mark.parametrize("options", [{"seed": 1}, {"topology": "plane", "size": "9x9"}])
def test_an_option_with_no_effect_is_pointed_out(options):
    assert "no effect" in load(blinker(), **options).warnings[0]


def test_a_pattern_has_a_seed_only_for_reseeding():
    assert load(blinker(), size="9x9", seed=7).seed is None
    assert load(blinker(), size="9x9", seed=7, reseed=True).board().reseeding == Reseeding(7)
    assert soup_spec(seed=2**64 - 1).board().reseeding is None


def test_a_pattern_on_a_huge_grid_does_not_allocate_the_grid():
    assert load(blinker(), size="131072x131072").board().cells.words.size == 1


@pytest.mark.parametrize(
    ("options", "cell"),
    [
        ({}, (3, 1)),
        ({"size": "9x9"}, (0, 0)),
        ({"size": "4x6"}, (1, -2)),
        ({"topology": "torus"}, (1, -2)),
    ],
)
def test_an_array_is_placed_like_plaintext_unless_it_is_the_whole_grid(options, cell):
    alive = np.zeros((6, 4), bool)
    alive[1, 3] = True
    spec = specify_bitmap(Bitmap.from_array(alive), GridOptions(**options), 0, LIMITS)
    assert points(spec.origin) == {cell}


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (None, {"size": "0x5"}, "size= must be a width and a height from 1 up, such as (256, 128)"),
        (None, {"density": 2}, "density= must"),
        (None, {"seed": -1}, "seed= must"),
        (None, {"topology": "cone"}, "topology= must"),
        (None, {"topology": "plane", "reseed": True}, "reseed= cannot"),
        (None, {"topology": "plane", "rule": "R2,C3,S1,B0"}, 'such as topology="torus"'),
        (None, {"topology": "bounded", "rule": "Life:T8,8"}, 'Pass topology="torus"'),
        (None, {"size": "9x9", "rule": "Life:T8,8"}, "rule= asks for a 8x8 torus, and size=(9, 9)"),
        (blinker(), {"density": 0.5}, "density= makes a soup"),
        (blinker(), {"topology": "torus"}, "such as size=(256, 256)"),
        (blinker(), {"size": "2x2"}, 'a larger size=, or topology="plane"'),
        ("#CXRLE Pos=9,9\n" + blinker(), {"size": "4x4"}, "Use size=(23, 19) or more"),
        (blinker("JvN29"), {}, "pass rule="),
        (blinker("Life:K0,8"), {}, "pass topology= and size="),
    ],
)
def test_refusals_for_python_name_keywords_and_no_flag(text, options, words):
    pattern = text and read_pattern(text.encode(), LIMITS)
    with pytest.raises(BadInput) as caught:
        specify_world(pattern, GridOptions(**options, flags=False), 0, LIMITS)
    assert words in caught.value.message
    assert "--" not in caught.value.message


def test_notices_for_python_name_keywords():
    options = GridOptions(size="9x9", topology="plane", seed=1, flags=False)
    assert specify_world(read_pattern(b"3o!", LIMITS), options, 0, LIMITS).warnings == (
        "seed= has no effect on a pattern without reseed=.",
        "size= has no effect on a pattern on the plane.",
    )
