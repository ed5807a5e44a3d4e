import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.cells import bitmap as bitmap_module
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, as_hex, weight
from lifecore.life.cells.geometry import Box, Viewport
from tests.shared.life.grids import drawn, random_cells, seeds, sides

places = st.integers(-150, 150)


@st.composite
def bitmaps(draw):
    alive = random_cells(draw(sides(200)), draw(sides(40)), draw(seeds))
    return Bitmap.from_array(alive, draw(places), draw(st.integers(-30, 30)))


def live_cells(bitmap):
    ys, xs = np.nonzero(bitmap.to_array())
    return {
        (bitmap.box.left + x, bitmap.box.top + y)
        for x, y in zip(xs.tolist(), ys.tolist(), strict=True)
    }


def in_chunks(monkeypatch, words):
    """Make every operation cut the bitmap up, as it would a huge one."""
    whole = Bitmap.chunks
    monkeypatch.setattr(Bitmap, "chunks", lambda self, most=None: whole(self, words))
    monkeypatch.setattr(bitmap_module, "_DIGEST_WORDS", words)
    monkeypatch.setattr(bitmap_module, "_UNCOMPILED_WORDS", 0)


chunk_sizes = st.sampled_from([1, 3, 17, 10_000])


def test_a_digest_never_changes():
    assert as_hex(Bitmap.from_array(drawn(".O. ..O OOO"), -1, -1).digest()) == "5567ce83fca69e8c"
    assert Bitmap.empty(Box(3, 4, 100, 100)).digest() == 0


@given(bitmaps(), chunk_sizes)
def test_digest_and_population_are_sums_over_the_live_cells(bitmap, chunk):
    cells = live_cells(bitmap)
    expected = sum(weight(x, y) for x, y in cells) % PRIME
    assert bitmap.digest() == expected
    with pytest.MonkeyPatch.context() as monkeypatch:
        in_chunks(monkeypatch, chunk)
        assert (bitmap.digest(), bitmap.population()) == (expected, len(cells))


@pytest.mark.parametrize(("width", "height"), [(1, 40_000), (64 * 9000, 60), (6400, 6000)])
def test_the_digest_of_a_large_full_bitmap_overflows_nothing(width, height):
    full = Bitmap.empty(Box(-5, 2**70, width, height))
    full.words[:] = 2**64 - 1
    full.clear_padding()
    row = (pow(2, width, PRIME) - 1) * weight(-5, 2**70)
    rows = (weight(0, height) - 1) * pow(weight(0, 1) - 1, -1, PRIME)
    assert (full.digest(), full.population()) == (row * rows % PRIME, width * height)


def test_a_strided_view_has_the_digest_of_its_copy(monkeypatch):
    view = Bitmap(Box(0, 0, 64, 20), Bitmap.from_array(random_cells(200, 20)).words[:, 1:2])
    expected = view.window(view.box).digest()
    in_chunks(monkeypatch, 7)
    assert view.digest() == expected
    assert view.words.flags.writeable


@given(
    bitmaps(), places, st.integers(-40, 40), st.integers(0, 300), st.integers(0, 60), chunk_sizes
)
def test_a_window_holds_exactly_the_cells_in_its_box(bitmap, left, top, width, height, chunk):
    with pytest.MonkeyPatch.context() as monkeypatch:
        in_chunks(monkeypatch, chunk)
        window = bitmap.window(Box(left, top, width, height))
    inside = {
        (x, y) for x, y in live_cells(bitmap) if 0 <= x - left < width and 0 <= y - top < height
    }
    assert live_cells(window) == inside
    assert window.population() == len(inside)


def test_bounds_hug_the_live_cells():
    assert Bitmap.from_array(drawn(".... ..O. .O.. ...."), 10, -5).bounds() == Box(11, -4, 2, 2)
    assert Bitmap.empty(Box(1, 1, 5, 5)).bounds() == Box(0, 0, 0, 0)


@pytest.mark.parametrize("scale", [1, 2, 8, 64, 128, 2**40])
@given(
    bitmaps(), places, st.integers(-30, 30), st.integers(1, 200), st.integers(1, 50), chunk_sizes
)
def test_a_density_map_is_the_live_share_of_each_pixel(
    scale, bitmap, left, top, columns, rows, chunk
):
    view = Viewport(left - columns // 2 * scale, top - rows // 2 * scale, columns, rows, scale)
    expected = np.zeros((rows, columns))
    for x, y in live_cells(bitmap):
        column, row = (x - view.left) // scale, (y - view.top) // scale
        if 0 <= column < columns and 0 <= row < rows:
            expected[row, column] += 1 / scale**2
    with pytest.MonkeyPatch.context() as monkeypatch:
        in_chunks(monkeypatch, chunk)
        density_map = bitmap.density_map(view)
    assert density_map.dtype == np.float32
    assert np.array_equal(density_map, expected)


def test_the_density_maps_of_bands_add_up_to_the_whole():
    whole, view = Bitmap.from_array(random_cells(2000, 300)), Viewport(-9, -5, 70, 12, 32)
    bands = [whole.window(Box(0, top, 2000, 100)) for top in (0, 100, 200)]
    assert np.array_equal(sum(band.density_map(view) for band in bands), whole.density_map(view))


def test_one_cell_shows_at_any_scale():
    view = Viewport(-(2**2000), -(2**2000), 2, 2, 2**2000)
    assert (Bitmap.from_array(drawn("O")).density_map(view) > 0).tolist() == [[0, 0], [0, 1]]


def test_a_small_soup_is_made_and_measured_without_numba():
    script = """
import sys
from lifecore.life.cells.geometry import Box, Viewport
from lifecore.life.seeding.soup import soup
cells = soup(Box(0, 0, 1024, 1024), 0.35, 1)
cells.digest(), cells.population(), cells.density_map(Viewport(0, 0, 64, 64, 16))
sys.exit("numba" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
