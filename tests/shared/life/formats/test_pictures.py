import io
import weakref

import numpy as np
import pytest
from PIL import Image, ImageSequence

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.formats.write import write_board, write_gif
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.soup import soup
from tests.shared.life.formats.loading import LIMITS, load


def opened(output):
    return Image.open(io.BytesIO(b"".join(output.chunks)))


def lit(image):
    return np.array(image.convert("L")) > 40


def frames(output):
    return [lit(frame) for frame in ImageSequence.Iterator(opened(output))]


def cells_at(*places):
    return load("#Life 1.06\n" + "".join(f"{x} {y}\n" for x, y in places)).board()


@pytest.mark.parametrize("format", ["png", "gif"])
@pytest.mark.parametrize(("width", "height", "zoom"), [(7, 5, 24), (100, 33, 7), (1000, 3, 1)])
def test_a_cell_is_a_square_of_whole_pixels(format, width, height, zoom):
    topology = Topology(width, height)
    cells = soup(topology.box, 0.4, 1)
    output = write_board(Board(cells, LIFE, topology), format, LIMITS)
    assert np.array_equal(lit(opened(output)), cells.to_array().repeat(zoom, 0).repeat(zoom, 1))
    assert output.warnings == ()


def test_scaled_down_a_pixel_is_lit_if_any_of_its_cells_is():
    topology = Topology(199, 120)
    cells = soup(topology.box, 0.02, 1)
    output = write_board(Board(cells, LIFE, topology), "png", Limits(max_drawn_cells=2000))
    padded = np.pad(cells.to_array(), ((0, 0), (0, 1)))
    assert np.array_equal(lit(opened(output)), padded.reshape(30, 4, 50, 4).any(axis=(1, 3)))
    assert "4 by 4 cells" in output.warnings[0]


@pytest.mark.parametrize("format", ["png", "gif"])
def test_no_cell_is_cropped_however_far_away(format):
    board = cells_at((0, 0), (10**18, 5), (-(10**18), 10**15))
    assert lit(opened(write_board(board, format, LIMITS))).sum() == 3


@pytest.mark.parametrize("format", ["png", "gif"])
def test_a_blank_plane_is_a_dark_picture(format):
    assert not lit(opened(write_board(cells_at(), format, LIMITS))).any()


def test_a_gif_has_one_viewport_for_all_frames_and_loops_for_ever():
    boards = [cells_at((0, 0)), cells_at((0, 0)), cells_at(), cells_at((-3, 9))]
    shown = [np.argwhere(frame[::24, ::24]).tolist() for frame in frames(write_gif(boards, LIMITS))]
    assert shown == [[[2, 5]], [[2, 5]], [], [[11, 2]]]
    assert opened(write_gif(boards, LIMITS)).info["loop"] == 0


@pytest.mark.parametrize("reach", [5000, 10**18])
def test_early_frames_are_scaled_down_to_match_later_ones(reach):
    near = [(x, y) for x in range(-20, 20, 3) for y in (-9, 0, 7)]
    first, last = frames(write_gif([cells_at(*near), cells_at(*near, (reach, 0))], LIMITS))
    assert (last ^ first).sum() == 1
    assert max(first.shape) <= 1024


def test_a_gif_does_not_hold_on_to_its_boards():
    held = weakref.WeakSet()

    def boards():
        for seed in range(9):
            assert len(held) <= 1
            cells = soup(Topology(64, 64).box, 0.5, seed)
            held.add(cells)
            yield Board(cells, LIFE, PLANE)

    assert len(frames(write_gif(boards(), LIMITS))) == 9


@pytest.mark.parametrize(("count", "cause"), [(0, "at least one"), (4, "LIFECTL_MAX_FRAMES")])
def test_a_gif_of_no_frames_or_too_many_is_refused(count, cause):
    with pytest.raises(BadInput, match=cause):
        write_gif([cells_at((0, 0))] * count, Limits(max_frames=3))
