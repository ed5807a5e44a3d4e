import numpy as np
import pytest

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.cells.multistate import from_states
from lifecore.life.engines import reference
from lifecore.life.engines.dense import DenseStepper
from lifecore.life.limits import Limits
from lifecore.life.stopping import never_stop
from tests.shared.life.kernel.families import FAMILIES, random_states


def dense(rule, topology):
    return DenseStepper(rule, topology.box, topology.wraps, Limits(), 1, never_stop)


@pytest.mark.parametrize("topology", [PLANE, Topology(0, 12, wraps=True), Topology(14, 0)], ids=str)
@pytest.mark.parametrize("rule", FAMILIES.values(), ids=FAMILIES)
def test_a_box_that_follows_the_cells_equals_the_reference(rule, topology):
    cells = from_states(random_states(rule, 11, 9), -5, -4)
    ours, stepper = cells, dense(rule, topology)
    for generation, generations in ((3, 1), (4, 3)):
        ours = stepper.advance(ours, ours.bounds(), generations, generation)
    expected = reference.advance(Board(cells, rule, topology, generation=3), 4).cells
    assert ours.bounds() == expected.bounds()
    assert np.array_equal(ours.states(ours.bounds()), expected.states(ours.bounds()))


def test_a_box_of_any_size_has_a_cost():
    assert dense(FAMILIES["small tree"], PLANE).cost(Box(0, 0, 2**1000, 2**1000), 1) > 2**2000
