import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.cells.geometry import PLANE, Box, Topology
from lifecore.life.cells.tree import Tree
from lifecore.life.engines import memory
from lifecore.life.engines.hashlife import plane
from lifecore.life.engines.hashlife.choice import hashed
from lifecore.life.engines.hashlife.plane import HashLife
from lifecore.life.engines.hashlife.protocol import OverBudget
from lifecore.life.engines.memory import TooLarge
from lifecore.life.kernel.stepper import step
from lifecore.life.kernel.sweep import LANE_CHOICES
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE, life_like
from tests.shared.life.engines.unbounded.worlds import (
    boards,
    named,
    plainly,
    soup_board,
    summary,
    with_far_glider,
)


@pytest.mark.parametrize("lanes", LANE_CHOICES[1:])
def test_the_base_case_is_right_at_every_vector_width(lanes, monkeypatch):
    monkeypatch.setattr(plane, "native_lanes", lambda: lanes)
    board = soup_board(100)
    cells = HashLife(LIFE, Limits()).load(board.cells).after(37).cells()
    assert summary(cells) == summary(plainly(board, 37))


@given(boards(st.just(PLANE), side=200), st.sampled_from([10**3, 10**9, 2**61, 2**62 - 3]))
def test_statistics_agree_with_the_tree(board, distance):
    tree = with_far_glider(board, distance).cells if board.cells.population() else board.cells
    statistics = HashLife(LIFE, Limits()).load(tree).statistics
    assert (statistics.bounds, statistics.digest) == (tree.bounds(), tree.digest())


@pytest.mark.parametrize("topology", [PLANE, Topology(0, 300, True)])
def test_a_step_is_given_up_past_its_budget_and_a_shorter_one_is_still_right(topology):
    board = soup_board(50, life_like({2}, ()), topology)
    start = hashed(board, Limits())
    with pytest.raises(OverBudget):
        start.after(10**9, most_cost=10**8)
    assert summary(start.after(30, most_cost=10**9).cells()) == summary(plainly(board, 30))


def test_cells_that_would_not_fit_beside_the_table_are_refused(monkeypatch):
    monkeypatch.setattr(memory, "_LEAST_SPARE", 0)
    start = hashed(soup_board(2000), Limits(hashlife_bytes=1_600_000))
    with pytest.raises(TooLarge, match="LIFECTL_HASHLIFE_BYTES"):
        start.cells()


def test_a_second_run_of_the_same_step_is_free():
    start = HashLife(LIFE, Limits()).load(named("acorn").cells)
    first, second = start.after(4096), start.after(4096)
    assert second.cost < first.cost / 100
    assert second.fingerprint() == first.fingerprint()


def test_kept_generations_outlive_collections_and_leaps_that_are_given_up():
    board, life = soup_board(400), HashLife(LIFE, Limits(hashlife_bytes=250_000))
    start = life.load(board.cells)
    end = start.after(1000)
    assert life.store.collections > 20
    assert summary(start.cells()) == summary(board.cells)
    assert summary(end.cells()) == summary(
        step(board.cells.window(Box.centred(1500, 1500)), LIFE, 1000)
    )


def test_a_tree_is_loaded_without_being_expanded():
    block = np.array([0, 0x0000001818000000], np.uint64)
    blocks = Tree(block, (np.array([[0] * 4, [1] * 4], np.uint32),) * 97)
    later = HashLife(LIFE, Limits(hashlife_bytes=1 << 20)).load(blocks).after(3**50).cells()
    assert summary(later) == summary(blocks)
    assert later.population() == 4**98
