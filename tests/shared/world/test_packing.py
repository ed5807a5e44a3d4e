import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box, Viewport, around
from lifecore.life.cells.tree import Tree
from lifecore.life.seeding.soup import soup
from lifecore.world import overview
from lifecore.world.layout import CHUNK_BYTES, Nodes, Rows, chunk_count
from lifecore.world.packing import compress, decompress, pack, unpack

GLIDER = Bitmap.from_array(np.array([[0, 1, 0], [0, 0, 1], [1, 1, 1]]), left=1, top=2)

places, sides = st.integers(-500, 500), st.integers(1, 700)
soups = st.builds(
    soup,
    st.builds(Box, places, places, sides, sides),
    st.sampled_from([0, 0.00002, 0.4, 1]),
    st.integers(0, 9),
)


def test_the_bytes_of_a_bitmap_never_change():
    layout, chunks = pack(GLIDER)
    assert layout.box == Box(1, 2, 3, 3)
    assert b"".join(chunks).hex() == "020000000000000004000000000000000700000000000000"


def test_the_bytes_of_a_tree_never_change():
    layout, chunks = pack(Tree.from_bitmap(GLIDER))
    stored = bytes.fromhex("00" * 8 + "0004080e00000000" + "00" * 28 + "01000000")
    assert (layout, b"".join(chunks)) == (Nodes(leaves=2, tiers=(2,)), stored)
    assert unpack(layout, [stored]).digest() == GLIDER.digest()


@given(soups, st.booleans())
def test_any_cells_survive_a_round_trip(bitmap, as_tree):
    layout, chunks = pack(Tree.from_bitmap(bitmap) if as_tree else bitmap)
    frames = [compress(chunk) for chunk in chunks]
    assert len(frames) == chunk_count(layout)
    assert (unpack(layout, map(decompress, frames)).window(bitmap.box).words == bitmap.words).all()


def test_no_cells_at_all_survive_a_round_trip():
    assert unpack(*pack(Bitmap.empty(Box(0, 0, 0, 0)))).population() == 0


@pytest.mark.parametrize("size", [(1, 1), (2048, 2048), (65536, 65536), (2_000_000_000, 8)])
def test_chunks_stay_small_and_hold_whole_rows_where_they_can(size):
    layout = Rows.of(Box.centred(*size))
    assert layout.chunk_bytes <= CHUNK_BYTES
    assert layout.row_bytes > CHUNK_BYTES or not layout.chunk_bytes % layout.row_bytes


def test_a_changed_or_missing_byte_is_noticed():
    frame = compress(bytes(range(200)))
    for damaged in (frame[:-1], frame[:50] + b"x" + frame[51:], b""):
        with pytest.raises(ValueError, match="damaged"):
            decompress(damaged)
    with pytest.raises(ValueError, match="24 bytes"):
        unpack(pack(GLIDER)[0], [bytes(16)])


def counted(bitmap, cut):
    box, cut = bitmap.box, cut % bitmap.box.height
    bands = [Box(box.left, box.top + cut, box.width, box.height - cut)]
    bands += [Box(box.left, box.top, box.width, cut)] if cut else []
    tiles, bounds = zip(
        *(overview.count_tiles(bitmap.window(band), box) for band in bands), strict=True
    )
    return [overview.Tiles.from_bytes(each.to_bytes()) for each in tiles], bounds


@given(soups, sides, st.integers(-9, 9), st.integers(-9, 9), st.sampled_from([64, 128, 2**80]))
def test_the_overviews_of_bands_give_what_the_whole_grid_does(bitmap, cut, dx, dy, scale):
    tiles, bounds = counted(bitmap, cut)
    assert sum(each.population() for each in tiles) == bitmap.population()
    assert around(bounds) == bitmap.bounds()
    view = Viewport(bitmap.box.left + 64 * dx, bitmap.box.top + 64 * dy, 7, 5, scale)
    assert (overview.density_map(tiles, bitmap.box, view) == bitmap.density_map(view)).all()


@given(soups, st.integers(0, 127), st.integers(0, 127))
def test_a_view_between_tiles_still_shows_every_cell(bitmap, dx, dy):
    view = Viewport(bitmap.box.left - dx, bitmap.box.top - dy, 8, 8, 128)
    density_map = overview.density_map(counted(bitmap, 0)[0], bitmap.box, view)
    assert density_map.max() <= 1
    if bitmap.population() < bitmap.box.area / 2:
        assert round(float(density_map.sum(dtype=float)) * 128**2) == bitmap.population()
