from dataclasses import replace
from itertools import product

import pytest

from lifecore.errors import BadInput
from lifecore.life.analysis.census import census
from lifecore.life.analysis.objects import as_object, moved, separate
from lifecore.life.editing.boolean import union
from lifecore.life.editing.transforms import shifted
from lifecore.life.rules.rule import LIFE
from tests.shared.life.analysis.boards import CASES, LIMITS, board
from tests.shared.life.formats.loading import points


def counted(pattern, n=None, **options):
    return census(board(pattern, **options), n, LIMITS)


@pytest.mark.parametrize("name", CASES["methuselahs"])
def test_a_methuselah_has_its_lifespan_and_its_objects(name):
    case = CASES["methuselahs"][name]
    found = counted(case["rle"])
    assert (found["lifespan"], found["objects"]) == (case["lifespan"], case["objects"])


def test_gliders_that_fly_close_together_are_counted_apart():
    glider, flights = frozenset(points(board("glider").cells)), 0
    for dx, dy in product(range(-6, 7), range(7)):
        pair = glider | moved(glider, dx, dy)
        if len(pair) == 10 and (whole := as_object(LIFE, pair, 4)) and whole.moves:
            flights += 1
            assert [each.apgcode for each in separate(LIFE, pair, 4)] == ["xq4_153"] * 2, (dx, dy)
    assert flights > 20


def test_the_soups_leave_their_objects():
    for case in CASES["soups"]:
        found = counted(f"soup:{case['seed']}")
        if any(code.startswith("yl") for code in case["objects"]):
            assert (found["outcome"], found["lifespan"]) == ("grows", None)
        else:
            assert found["objects"] == case["objects"], case["seed"]


@pytest.mark.parametrize(
    ("pattern", "objects"),
    [
        ("2ob2o$2ob2o!", {"xs4_33": 2}),
        ("aircraft-carrier", {"xs6_39c": 1}),
        ("traffic-light", {"xp2_7": 4}),
        ("pulsar", {"xp3_co9nas0san9oczgoldlo0oldlogz1047210127401": 1}),
    ],
)
def test_a_cluster_is_split_only_where_its_parts_need_no_company(pattern, objects):
    found = counted(pattern)
    assert (found["lifespan"], found["objects"]) == (0, objects)


def test_an_oscillator_of_a_rare_period_and_distant_parts_is_one_object():
    assert "xp46_033y133zzzckgsxsgkczz0cc" in counted("soup:n_GcpqZ62YqD3310086454")["objects"]


def test_a_glider_on_a_distant_collision_course_is_waited_for():
    hit, missed = (f"bo$2bo$3o2000${x}b2o${x}b2o!" for x in (2000, 2020))
    assert counted(hit)["lifespan"] > 7900
    assert counted(hit, 1000)["outcome"] == "unsettled"
    assert counted(missed)["lifespan"] == 0


def test_it_says_when_the_generations_run_out():
    assert counted("r-pentomino", 1102)["lifespan"] is None
    assert counted("r-pentomino", 1103)["lifespan"] == 1103


def test_an_object_across_the_edge_of_a_torus_is_whole():
    found = counted("x = 16, y = 16, rule = B3/S23:T16,16\no14bo15$o14bo!")
    assert (found["lifespan"], found["objects"], found["other_cells"]) == (0, {"xs4_33": 1}, 0)
    assert counted("glider", size="20x20", topology="torus")["objects"] == {"xq4_153": 1}


def test_a_glider_that_meets_an_edge_leaves_a_block():
    assert counted("glider", size="20x20", topology="bounded")["objects"] == {"xs4_33": 1}


def test_other_families_are_refused():
    with pytest.raises(BadInput, match="two-state"):
        counted("glider", rule="B2/S/3")


def test_a_gun_settles_once_its_stream_reaches_a_distant_eater():
    gun = board("gosper-gun")
    both = replace(gun, cells=union(gun.cells, shifted(board("eater").cells, 400, 386)))
    found = census(both, None, LIMITS)
    assert (found["outcome"], found["lifespan"]) == ("settled", 1499)
    assert census(gun, None, LIMITS)["outcome"] == "grows"


def test_a_pattern_is_counted_however_far_out_it_lies():
    near = board("r-pentomino")
    far = replace(near, cells=shifted(near.cells, 10**30, -(10**12)))
    assert census(far, None, LIMITS) == census(near, None, LIMITS)


def test_a_replicator_is_not_taken_for_ash_where_its_population_seems_steady():
    assert counted("o!", rule="B0/S8")["outcome"] == "explodes"
