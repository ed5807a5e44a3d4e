import pytest

from lifecore.life.seeding.library import BUILT_IN, find_pattern, search
from lifecore.life.seeding.setup import GridOptions, specify_world
from tests.shared.life.formats.golly import needs_golly, through_golly
from tests.shared.life.formats.loading import LIMITS, points, shifted, stepped, written

CYCLES = {
    "block": (1, 0, 0),
    "beehive": (1, 0, 0),
    "eater": (1, 0, 0),
    "blinker": (2, 0, 0),
    "toad": (2, 0, 0),
    "beacon": (2, 0, 0),
    "pulsar": (3, 0, 0),
    "pentadecathlon": (15, 0, 0),
    "glider": (4, 1, 1),
    "lwss": (4, -2, 0),
    "mwss": (4, -2, 0),
    "hwss": (4, -2, 0),
    "copperhead": (10, 0, -1),
}
SETTLES = {
    "diehard": (130, 0),
    "r-pentomino": (1103, 116),
    "acorn": (5206, 633),
    "rabbits": (17331, 1744),
}
GROWS = {"gosper-gun": (30, 5), "simkin-gun": (120, 5), "switch-engine": (288, 32)}


def board_of(name):
    return specify_world(find_pattern(name, LIMITS), GridOptions(), 0, LIMITS).board()


def populations(folder, name, *generations):
    data = written(board_of(name), "rle")
    return [through_golly(folder, data, each).cells.population() for each in generations]


@pytest.mark.parametrize(
    ("words", "names"),
    [
        ("period 3", ["pulsar", "jam", "caterer", "cross"]),
        ("Kok's", ["koks-galaxy"]),
        ("spaceships c/7", ["loafer", "lobster"]),
        ("nonesuch", []),
    ],
)
def test_a_search_finds_the_patterns_with_all_its_words(words, names):
    assert [each.name for each in search(words)] == names


def test_no_name_is_given_twice():
    assert len({each.name for each in BUILT_IN}) == len(BUILT_IN) > 100


@pytest.mark.parametrize("name", CYCLES)
def test_still_lifes_oscillators_and_spaceships_have_their_period(name):
    board, (period, dx, dy) = board_of(name), CYCLES[name]
    goal = shifted(points(board.cells), dx, dy)
    assert [n for n in range(1, period + 1) if stepped(board, n) == goal] == [period]


@needs_golly
@pytest.mark.parametrize("name", SETTLES)
def test_methuselahs_settle_when_they_should(tmp_path, name):
    generation, population = SETTLES[name]
    before, then, later = populations(tmp_path, name, generation - 1, generation, generation + 600)
    assert before != then == later == population


@needs_golly
@pytest.mark.parametrize("name", GROWS)
def test_guns_and_puffers_grow_steadily(tmp_path, name):
    period, gain = GROWS[name]
    first, second = populations(tmp_path, name, 20 * period, 21 * period)
    assert second - first == gain


def test_the_replicator_doubles_in_highlife():
    board = board_of("replicator")
    cells = points(board.cells)
    assert stepped(board, 12) == shifted(cells, -2, -2) | shifted(cells, 2, 2)


def test_a_name_is_a_built_in_an_apgcode_or_nothing():
    assert find_pattern("Glider", LIMITS).about.name == "glider"
    assert points(find_pattern("xs4_33", LIMITS).cells) == points(board_of("block").cells)
    assert [find_pattern(name, LIMITS) for name in ("./glider", "xs4_33.rle", "")] == [None] * 3
