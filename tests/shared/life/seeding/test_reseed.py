import numpy as np
import pytest
from hypothesis import given

from lifecore.life.board import Reseeding
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import as_hex
from lifecore.life.cells.geometry import Box
from lifecore.life.seeding import reseed
from tests.shared.life.grids import seeds, sides

FRESH = Reseeding(seed=1)


def run(populations):
    return np.array(populations, np.uint64)


def patched(grid, seed=1, generation=10, band=None):
    cells = Bitmap.empty(band or grid)
    reseed.patches(seed, generation, grid).add_to(cells)
    return cells


@pytest.mark.parametrize("period", range(1, 7))
@pytest.mark.parametrize("cut", range(12))
def test_patches_are_due_when_ten_populations_have_each_repeated(period, cut):
    populations = run([100, 200, 300] + list(range(period)) * 30)
    assert reseed.first_due(FRESH, populations[: cut + 1]) is None
    memory = reseed.remember(FRESH, populations[: cut + 1])
    assert cut + reseed.first_due(memory, populations[cut:]) == 3 + period + 9


def test_a_longer_period_or_a_broken_run_is_not_stable():
    assert reseed.first_due(FRESH, run(list(range(7)) * 30)) is None
    assert reseed.first_due(FRESH, run([n // 10 for n in range(200)])) is None


def test_the_memory_is_the_fifteen_populations_before_the_current_one():
    assert reseed.remember(FRESH, run(range(100))) == Reseeding(1, tuple(range(84, 99)))


@pytest.mark.parametrize(("side", "count"), [(16, 1), (256, 1), (512, 4), (1000, 15), (4096, 256)])
def test_there_is_about_one_patch_for_every_65536_cells_and_at_least_one(side, count):
    assert len(reseed.patches(1, 10, Box.centred(side, side)).cells) == 16 * count


def test_a_patch_is_sixteen_cells_square():
    bounds = patched(Box.centred(256, 256)).bounds()
    assert (bounds.width, bounds.height) == (16, 16)


@pytest.mark.parametrize(
    ("generation", "digest"), [(10, "11b7f814018e12f3"), (2**64 + 10, "5b353764ae7f175c")]
)
def test_a_seed_gives_the_same_patches_for_ever(generation, digest):
    assert as_hex(patched(Box.centred(1000, 700), 1, generation).digest()) == digest


@given(sides(1100), sides(300), seeds)
def test_patches_stay_inside_the_grid_and_can_be_added_band_by_band(width, height, seed):
    grid = Box.centred(width, height)
    whole, half = patched(grid, seed), height // 2
    assert whole.population() == whole.to_array().sum()
    bands = (
        Box(grid.left, grid.top, width, half),
        Box(grid.left, grid.top + half, width, height - half),
    )
    assert np.array_equal(
        np.vstack([patched(grid, seed, band=b).words for b in bands]), whole.words
    )
