from functools import reduce
from itertools import pairwise
from operator import add

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.cells.geometry import Topology
from lifecore.life.engines import reference
from lifecore.life.engines.finite.slices import SliceStepper, rows_needed
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.rules.rule import LIFE
from tests.shared.life.grids import filling, random_cells, rules, seeds, sides


def step_band(stepper, topology, grid, rows, generations):
    needed = rows_needed(topology, rows, generations)
    pieces = [grid.words[part.start : part.stop].tobytes() for part in needed]
    band, trace = stepper.advance(rows, generations, pieces, Counters.FINGERPRINT)
    return band.window(band.box), Trace.from_bytes(trace.to_bytes(), Counters.FINGERPRINT)


@given(sides(130), sides(300), st.booleans(), st.integers(0, 150), rules, seeds, st.data())
def test_cells_and_traces_are_the_same_however_a_grid_is_sliced(
    width, height, wraps, generations, rule, seed, data
):
    topology, alive = Topology(width, height, wraps), random_cells(width, height, seed)
    cuts = sorted({0, height} | data.draw(st.sets(st.integers(0, height), max_size=5)))
    stepper, grid = SliceStepper(rule, topology), filling(topology, alive)
    results = [
        step_band(stepper, topology, grid, range(*cut), generations) for cut in pairwise(cuts)
    ]

    populations = [alive.sum()]
    for _ in range(generations):
        alive = reference.step(alive, rule, wrap_x=wraps, wrap_y=wraps)
        populations.append(alive.sum())
    assert np.array_equal(np.vstack([band.to_array() for band, _ in results]), alive)
    assert [band.box.top for band, _ in results] == [topology.box.top + top for top in cuts[:-1]]
    total = reduce(add, (trace for _, trace in results))
    assert total.populations.tolist() == populations
    _, whole = step_band(
        SliceStepper(rule, topology, 2), topology, grid, range(height), generations
    )
    assert total.fingerprints.tolist() == whole.fingerprints.tolist()


def test_halos_stop_at_a_dead_edge_and_go_round_a_torus():
    assert rows_needed(Topology(8, 100), range(2, 50), 5) == [range(55)]
    assert rows_needed(Topology(8, 100, True), range(2, 50), 5) == [range(97, 100), range(55)]
    assert rows_needed(Topology(8, 2, True), range(1), 3) == [range(1, 2), *[range(2)] * 3]


@pytest.mark.parametrize("size", [0, 31, 40])
def test_too_few_or_too_many_bytes_are_refused(size):
    with pytest.raises(ValueError, match=f"32 bytes, but {size} came"):
        SliceStepper(LIFE, Topology(8, 100)).advance(range(5, 7), 1, [bytes(size)])
