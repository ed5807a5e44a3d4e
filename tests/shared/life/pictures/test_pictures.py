import io
import weakref
from types import SimpleNamespace

import numpy as np
import pytest
from PIL import Image, ImageSequence

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.cells.multistate import from_states
from lifecore.life.engines.reference import advance
from lifecore.life.limits import Limits
from lifecore.life.pictures.animation import draw_gif
from lifecore.life.pictures.output import format_for, write_file
from lifecore.life.pictures.palette import THEMES, state_colours
from lifecore.life.pictures.sheet import sheet
from lifecore.life.pictures.still import thumbnail
from lifecore.life.pictures.style import Style, parse_style
from lifecore.life.rules.rule import LIFE, life_like
from lifecore.life.seeding.soup import soup
from tests.shared.life.formats.loading import LIMITS, load


def opened(output):
    return Image.open(io.BytesIO(b"".join(output.chunks)))


def write_gif(boards, limits, **options):
    return draw_gif(lambda: boards, limits, parse_style(**options))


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
    output = write_file(Board(cells, LIFE, topology), format, LIMITS)
    assert np.array_equal(lit(opened(output)), cells.to_array().repeat(zoom, 0).repeat(zoom, 1))
    assert output.warnings == ()


def test_scaled_down_a_pixel_is_lit_if_any_of_its_cells_is():
    topology = Topology(199, 120)
    cells = soup(topology.box, 0.02, 1)
    output = write_file(Board(cells, LIFE, topology), "png", Limits(max_drawn_cells=2000))
    padded = np.pad(cells.to_array(), ((0, 0), (0, 1)))
    assert np.array_equal(lit(opened(output)), padded.reshape(30, 4, 50, 4).any(axis=(1, 3)))
    assert "4 by 4 cells" in output.warnings[0]


@pytest.mark.parametrize("format", ["png", "gif"])
def test_no_cell_is_cropped_however_far_away(format):
    board = cells_at((0, 0), (10**18, 5), (-(10**18), 10**15))
    assert lit(opened(write_file(board, format, LIMITS))).sum() == 3


@pytest.mark.parametrize("format", ["png", "gif"])
def test_a_blank_plane_is_a_dark_picture(format):
    assert not lit(opened(write_file(cells_at(), format, LIMITS))).any()


def test_a_gif_has_one_viewport_for_all_frames_and_loops_for_ever():
    boards = [cells_at((0, 0)), cells_at((0, 0)), cells_at(), cells_at((-3, 9))]
    shown = [np.argwhere(frame[::24, ::24]).tolist() for frame in frames(write_gif(boards, LIMITS))]
    assert shown == [[[2, 5]], [[2, 5]], [], [[11, 2]]]
    assert opened(write_gif(boards, LIMITS)).info["loop"] == 0


@pytest.mark.parametrize("reach", [5000, 10**18])
def test_all_frames_are_scaled_down_alike(reach):
    near = [(x, y) for x in range(-20, 20, 3) for y in (-9, 0, 7)]
    first, last = frames(
        write_gif([cells_at(*near), cells_at(*near, (reach, 0))], LIMITS, box="all")
    )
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

    assert len(frames(draw_gif(boards, LIMITS, Style()))) == 9


@pytest.mark.parametrize(("count", "cause"), [(0, "at least one"), (4, "LIFECTL_MAX_FRAMES")])
def test_a_gif_of_no_frames_or_too_many_is_refused(count, cause):
    with pytest.raises(BadInput, match=cause):
        write_gif([cells_at((0, 0))] * count, Limits(max_frames=3))


def test_the_extension_chooses_the_format():
    names = ["-", "a.RLE", "a.cells", "a.mc", "a.png", "a.b.gif"]
    assert list(map(format_for, names)) == ["rle", "rle", "cells", "mc", "png", "gif"]
    for name in ("a.txt", "png", ""):
        with pytest.raises(BadInput, match="names no format"):
            format_for(name)


def test_a_box_is_drawn_exactly_at_the_cell_size_and_in_the_theme():
    style = parse_style(box="-1,2,4,3", cell_size=5, theme="light")
    image = opened(write_file(cells_at((0, 2), (2, 4), (3, 4)), "png", LIMITS, style=style))
    dark = np.array(image.convert("L")) < 128
    assert image.size == (20, 15) and np.argwhere(dark[::5, ::5]).tolist() == [[0, 1], [2, 3]]


@pytest.mark.parametrize("theme", THEMES)
def test_each_state_has_a_colour_of_its_own(theme):
    rule = life_like({2}, (), states=8)
    board = Board(from_states(np.arange(8, dtype=np.uint8)[None], 0, 0), rule, PLANE)
    style = parse_style(box="0,0,8,1", cell_size=1, theme=theme)
    row = np.array(opened(write_file(board, "png", LIMITS, style=style)).convert("RGB"))[0]
    assert list(map(tuple, row)) == state_colours(rule, THEMES[theme])
    assert len(np.unique(row, axis=0)) == 8


def test_a_rules_own_colours_are_kept_where_they_can_be_seen():
    rule = SimpleNamespace(states=3, colours=((48, 48, 48), (0, 128, 255), (255, 255, 255)))
    assert state_colours(rule, THEMES["dark"]) == list(rule.colours)
    background, head, tail = state_colours(rule, THEMES["light"])
    assert (background, head) == ((255, 255, 255), (0, 128, 255)) and max(tail) < 128


def test_a_followed_ship_is_whole_in_every_frame_of_a_small_picture():
    boards = [load("x = 3, y = 3\nbo$2bo$3o!").board()]
    for _ in range(200):
        boards.append(advance(boards[-1], 1))
    shown = frames(write_gif(boards, LIMITS, follow=True, cell_size=3))
    assert len(shown) == 200 and max(shown[0].shape) <= 3 * 11
    assert {frame.sum() for frame in shown} == {5 * 9}
    assert np.array_equal(shown[0], shown[4])


@pytest.mark.parametrize("fps", [1, 12.5, 30])
def test_a_gif_plays_at_its_frame_rate(fps):
    image = opened(write_gif([cells_at((0, 0))] * 30, LIMITS, fps=fps))
    milliseconds = sum(frame.info["duration"] for frame in ImageSequence.Iterator(image))
    assert milliseconds == 30_000 / fps


def test_a_thumbnail_is_small_however_large_the_pattern():
    assert max(Image.open(io.BytesIO(thumbnail(cells_at((0, 0), (10**9, 5))))).size) <= 640


def test_a_sheet_has_a_place_for_each_object_and_cuts_long_labels():
    objects = [("x" * 500 + "\n1", cells_at((0, 0))), ("far", cells_at((0, 0), (10**9, 0)))] * 4
    page = lit(Image.open(io.BytesIO(sheet(objects))))
    assert page.shape == (2 * 210 + 16, 6 * 176 + 16)
    assert page[:, 16:176].any() and not page[:, 178:190].any()
    assert not page[226:, 372:].any()
