import numpy as np
import pytest

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box, Viewport
from lifecore.life.cells.multistate import (
    below_state,
    from_planes,
    from_states,
    highest_state,
    in_state,
)
from lifecore.life.cells.tree import Tree
from lifecore.world.packing import pack, unpack

STATES = np.random.default_rng(1).choice(np.array([0, 0, 1, 2, 6, 11, 21], np.uint8), (19, 70))
BOX = Box(-40, 3, 70, 19)
BITMAPS = from_states(STATES, BOX.left, BOX.top)
TREES = from_planes(map(Tree.from_bitmap, BITMAPS.planes))

each_form = pytest.mark.parametrize("cells", [BITMAPS, TREES], ids=["bitmaps", "trees"])


@each_form
def test_a_cell_is_live_unless_it_is_in_state_0(cells):
    live, view = Bitmap.from_array(STATES, BOX.left, BOX.top), Viewport(-48, 0, 6, 2, 16)
    assert (cells.population(), cells.bounds()) == (np.count_nonzero(STATES), BOX)
    assert np.array_equal(cells.states(BOX.grown(1)), np.pad(STATES, 1))
    assert np.array_equal(cells.window(BOX).words, live.words)
    assert np.allclose(cells.density_map(view), live.density_map(view))


@each_form
def test_cells_are_chosen_by_state(cells):
    assert highest_state(cells) == 21
    assert np.array_equal(in_state(cells, 6).states(BOX), STATES == 6)
    assert in_state(cells, 32 + 6).population() == 0
    for count in (2, 3, 6, 7, 11, 12, 21, 22, 256):
        assert np.array_equal(below_state(cells, count).states(BOX), STATES * (count > STATES))


def test_a_digest_depends_on_the_states_and_not_on_how_they_are_held():
    def digest(*row, planes=1):
        return from_states(np.array([row], np.uint8), planes=planes).digest()

    assert BITMAPS.digest() == TREES.digest()
    assert digest(1, 0, 1, planes=3) == digest(1, 0, 1) == 0b101
    assert digest(2, 0) == 0x2B7E151628AED2A6 != digest(0, 1)


def test_planes_far_apart_take_little_memory():
    near, far = (Bitmap.from_array(np.ones((1, 1)), at, at) for at in (0, 10**12))
    assert from_planes([near, far]).states(far.box).tolist() == [[2]]


@each_form
@pytest.mark.parametrize("planes", [1, 7])
def test_packed_planes_come_back(cells, planes):
    layout, chunks = pack(cells, planes)
    unpacked = unpack(layout, chunks)
    assert layout.planes == len(unpacked.planes) == max(planes, 5)
    assert np.array_equal(unpacked.states(BOX), STATES)


def test_a_stored_row_is_that_row_of_each_plane():
    _, chunks = pack(from_states(np.array([[1, 2, 3], [2, 0, 0]], np.uint8)))
    assert np.frombuffer(b"".join(chunks), "<u8").tolist() == [0b101, 0b110, 0, 1]
