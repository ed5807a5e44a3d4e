from contextlib import suppress
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE
from lifecore.life.cells.multistate import from_planes
from lifecore.life.cells.tree import Tree
from lifecore.life.engines.memory import TooLarge
from lifecore.life.engines.tiled import conversion, plane
from lifecore.life.engines.tiled.plane import TiledPlane
from lifecore.life.kernel.stepper import step
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from tests.shared.life.engines.test_stopping import Stopped, stop_after
from tests.shared.life.engines.unbounded.worlds import (
    named,
    patch_of,
    plainly,
    soup_board,
    summary,
    with_far_glider,
)
from tests.shared.life.grids import drawn, random_cells, rule, seeds
from tests.shared.life.kernel.families import FAMILIES


def advanced(tiles, *cuts):
    for generations in cuts:
        goal = tiles.generation + generations
        while tiles.generation < goal:
            tiles.step(goal - tiles.generation)
    return tiles


def on_the_kernel(board, generations):
    return step(
        board.cells.window(board.cells.bounds().grown(generations)), board.rule, generations
    )


@pytest.mark.parametrize("lanes", [2, 4, 8])
def test_the_base_case_is_right_at_every_vector_width(lanes):
    board = soup_board(100)
    tiles = advanced(TiledPlane(board, Limits(), lanes=lanes), 37)
    assert summary(tiles.cells()) == summary(plainly(board, 37))


@settings(max_examples=25)
@given(
    st.lists(st.integers(0, 9) | st.integers(0, 400), max_size=6),
    st.tuples(st.integers(-100, 100), st.integers(-100, 100)),
    seeds,
)
def test_sleeping_tiles_wake_in_time_however_a_run_is_cut(cuts, corner, seed):
    board = Board(Bitmap.from_array(random_cells(150, 90, seed), *corner), LIFE, PLANE)
    tiles = advanced(TiledPlane(board, Limits()), 500, *cuts)
    assert summary(tiles.cells()) == summary(on_the_kernel(board, 500 + sum(cuts)))


def test_a_tile_does_not_sleep_through_a_change_of_phase():
    # A lone cell is unchanged by the even phase of this rule, and dies in the odd one.
    flashing = rule("01", "")
    board = Board(Bitmap.from_array(drawn("O")), flashing, PLANE)
    assert summary(plainly(board, 1)) != summary(plainly(board, 2))
    for generations in range(1, 4):
        tiles = advanced(TiledPlane(board, Limits()), *[1] * generations)
        assert summary(tiles.cells()) == summary(plainly(board, generations))


def test_still_and_blinking_ash_costs_nothing():
    ash = np.tile(drawn("OO...O... OO...O... .....O... ......... ........."), (100, 60))
    tiles = advanced(TiledPlane(Board(Bitmap.from_array(ash), LIFE, PLANE), Limits()), 16)
    assert (tiles.step(8 * 10**30), tiles.generation) == (0, 16 + 8 * 10**30)
    assert summary(tiles.cells()) == summary(Bitmap.from_array(ash))


def test_a_glider_keeps_few_tiles_awake_and_leaves_none_behind():
    tiles = advanced(TiledPlane(named("glider"), Limits(hashlife_bytes=100_000)), 400_000)
    assert tiles.awake <= 4
    assert tiles.cells().bounds() == named("glider").cells.bounds().moved(100_000, 100_000)


@pytest.mark.parametrize("distance", [200, 10**4, 2**34])
def test_cells_come_back_as_they_went_in(monkeypatch, distance):
    monkeypatch.setattr(conversion, "_BATCH_NODES", 3)
    board = with_far_glider(soup_board(150), distance)
    cells = TiledPlane(board, Limits()).cells()
    assert summary(cells) == summary(board.cells)
    assert isinstance(cells, Bitmap if distance == 200 else Tree)


def test_states_come_back_from_trees():
    near = patch_of(FAMILIES["Generations, 6 states"], PLANE, 0, 0)
    planes = [
        with_far_glider(replace(near, cells=each), 10**6).cells for each in near.cells.planes[:2]
    ]
    board = replace(near, cells=from_planes(planes))
    assert summary(TiledPlane(board, Limits()).cells()) == summary(board.cells)


def test_tiles_that_run_out_of_memory_are_unharmed():
    board = soup_board(50, rule("2", ""))
    tiles = TiledPlane(board, Limits(hashlife_bytes=200_000))
    with pytest.raises(TooLarge):
        advanced(tiles, 10**6)
    assert tiles.generation > 100
    assert summary(tiles.cells()) == summary(on_the_kernel(board, tiles.generation))


@pytest.mark.parametrize("threads", [1, 3])
def test_a_visit_that_is_stopped_half_way_spoils_nothing(monkeypatch, threads):
    monkeypatch.setattr(plane, "_TILES_BETWEEN_CHECKS", 4)
    monkeypatch.setattr(plane, "_TILES_FOR_THREADS", 4)
    board = soup_board(300)
    for checks in range(5, 60, 7):
        tiles = TiledPlane(board, Limits(), threads, stop_after(checks))
        with suppress(Stopped):
            advanced(tiles, 200)
        assert tiles.generation < 200
        advanced(tiles, 3, 200 - tiles.generation)
        assert summary(tiles.cells()) == summary(on_the_kernel(board, 203))
