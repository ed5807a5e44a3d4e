"""Rules of range 2 or more on the plane, where each group of cells has a box of its own."""

from dataclasses import replace

import numpy as np
import pytest

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.cells.multistate import from_planes, from_states
from lifecore.life.cells.tree import Tree
from lifecore.life.cycle import Cycle
from lifecore.life.engines import reference
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.memory import TooLarge
from lifecore.life.engines.unbounded import islands
from lifecore.life.engines.unbounded.islands import Islands
from lifecore.life.limits import Limits
from lifecore.life.rules.text import parse_rule
from lifecore.life.stopping import never_stop
from tests.shared.life.formats.loading import load

SMALL = Limits(hashlife_bytes=1 << 20)
# Under Bosco's rule this moves 5 cells south in 6 generations.
BUG = load("3b4o$2b2o2b2o$b2o4b2o$3o4b3o$3o4b3o$10o$b8o$b8o$2b6o$2b6o!").origin
STILL = "R2,C0,S0-24,B,NM"


def rle(rule, body):
    return load(f"x = 0, y = 0, rule = {rule}\n{body}").board()


@pytest.mark.parametrize("as_trees", [False, True])
@pytest.mark.parametrize(
    "rule", ["R2,C0,S3-6,B4-5,NM", "R3,C5,S2-9,B5-6,NN", "R2,C0,S1-3,B0-6,9,NC"]
)
def test_soups_that_are_cut_apart_and_meet_again_match_the_reference(monkeypatch, rule, as_trees):
    monkeypatch.setattr(islands, "_MARGIN", 12)
    monkeypatch.setattr(islands, "_SQUARE_LEVEL", 4)
    random, states = np.random.default_rng(1), np.zeros((130, 300), np.uint8)
    for top, left in ((0, 0), (5, 200), (100, 20), (110, 280)):
        states[top : top + 16, left : left + 16] = random.random((16, 16)) < 0.3
    cells = from_states(states, -(10**20) - 3, 77)
    cells = from_planes(map(Tree.from_bitmap, cells.planes)) if as_trees else cells
    board = Board(cells, parse_rule(rule)[0], PLANE, 1)
    now, counts = Islands.of(board, Limits(), 1, never_stop), []
    for generations in (1, 7, 13, 40):
        counts.append(len(now.parts))
        now, board = now.after(generations), reference.advance(board, generations)
        assert now.bounds() == board.cells.bounds()
        assert now.cells().digest() == board.cells.digest()
    assert counts[0] > 1


def test_cells_far_apart_take_only_their_own_memory():
    engine = open_engine(rle(STILL, f"2o{10**12}${10**12}bo!"), SMALL)
    engine.advance(300)
    assert engine.population() == 3
    assert engine.board().cells.bounds() == Box(0, 0, 10**12 + 1, 10**12 + 1)
    assert engine.seek_cycle(10) == Cycle(1)


def bugs(*placed):
    """Return a board with a bug at each (left, top, quarter turns anticlockwise)."""
    states, bug = np.zeros((4000, 4000), np.uint8), BUG.states(BUG.bounds())
    for left, top, turns in placed:
        states[top : top + 10, left : left + 10] = np.rot90(bug, turns)
    return Board(from_states(states), parse_rule("Bosco")[0], PLANE, 0)


@pytest.mark.parametrize("search", [False, True])
def test_ships_that_part_are_no_explosion(search):
    engine = open_engine(bugs((0, 40, 0), (40, 0, 1)), Limits(hashlife_bytes=16 << 20))
    assert (engine.seek_cycle if search else engine.advance)(18_000) is None
    assert (engine.generation, engine.board().cells.bounds()) == (18_000, Box(0, 0, 15_050, 15_050))


def test_ships_that_meet_collide_as_if_they_had_started_close():
    far, near = bugs((0, 0, 0), (3, 3040, 2)), bugs((0, 1500, 0), (3, 1540, 2))
    engine = open_engine(far, Limits())
    engine.advance(1800 + 16)
    expected, alone = (reference.advance(each, 16).cells for each in (near, bugs((0, 0, 0))))
    assert 0 < expected.population() != 2 * alone.population()
    assert engine.board().cells.digest() == expected.digest()


def test_a_fleet_far_apart_is_one_spaceship():
    assert open_engine(bugs((0, 0, 0), (3000, 3000, 0)), SMALL).seek_cycle(100) == Cycle(6, 0, 5)


def test_the_limit_on_memory_is_for_all_the_boxes_together():
    states = np.zeros((1000, 30_000), np.uint8)
    for left in range(0, 30_000, 3000):
        states[:, left] = states[0, left : left + 1000] = 1
    board = replace(rle(STILL, "o!"), cells=Tree.from_bitmap(from_states(states)))
    with pytest.raises(TooLarge):
        open_engine(board, SMALL).advance(1)
