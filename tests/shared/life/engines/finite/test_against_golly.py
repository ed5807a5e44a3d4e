import pytest

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Topology
from lifecore.life.engines.finite.engine import FiniteEngine
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.soup import soup
from tests.support import peers


@pytest.mark.parametrize("wraps", [False, True])
def test_a_soup_ends_as_it_does_in_golly(wraps):
    topology = Topology(301, 200, wraps)
    board = Board(soup(topology.box, 0.35, 1), LIFE, topology)
    theirs = peers.bgolly(board, 200) or pytest.skip("Golly is not installed")
    engine = FiniteEngine(board)
    engine.advance(200)
    assert peers.same_shape(engine.board().cells, theirs.cells)
