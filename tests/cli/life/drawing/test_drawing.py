import re
from functools import partial
from types import SimpleNamespace

import numpy as np
import pyte
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.cells.multistate import from_states
from lifecore.life.pictures.style import Style
from lifecore.life.rules.rule import life_like
from lifectl.common.terminal import unstyled
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.displays import FileDisplay, PlainDisplay, TerminalDisplay
from lifectl.life.drawing.frame import frame_of
from tests.cli.life.boards import board_of

GLIDER = "bo$2bo$3o!"
sides = st.one_of(st.integers(1, 300), st.integers(1, 10**30))
boxes = st.builds(Box, st.integers(), st.integers(), sides, sides)
cameras = st.builds(Camera, st.integers(1, 200), st.integers(1, 60), zoom=st.integers(0, 40))


def drawn(board, display):
    subject = SimpleNamespace(boards=lambda: [board], frame=partial(frame_of, board))
    return b"".join(display.draw(subject).chunks).decode().splitlines()


def test_plain_is_every_cell():
    assert drawn(board_of(GLIDER, size="4x3"), PlainDisplay()) == ["..O.", "...O", ".OOO"]


@pytest.mark.parametrize(
    ("columns", "rows", "lines"),
    [
        (80, 24, ["  ██", "    ██", "██████"]),
        (3, 2, [" ▀▄", "▀▀▀"]),
        (2, 1, ["⠬⠆"]),
    ],
)
def test_a_glider_is_drawn_as_large_as_there_is_room_for(columns, rows, lines):
    assert drawn(board_of(GLIDER), TerminalDisplay(columns, rows, colour=False)) == lines


def test_colour_adds_nothing_to_the_shapes_and_marks_where_the_grid_ends():
    frame = frame_of(board_of(GLIDER, size="3x4"), lambda _: Camera(7, 2, zoom=3))
    screen = pyte.Screen(7, 2)
    pyte.Stream(screen).feed("\r\n".join(frame.lines(colour=True)))
    assert screen.display == frame.lines(colour=False) == ["   ▄   ", "  ▄▄█  "]
    outside = [screen.buffer[0][x].bg == "default" for x in range(7)]
    assert outside == [True, True, False, False, False, True, True]


@given(cameras, boxes)
def test_a_fitted_camera_sees_the_whole_scene(camera, scene):
    for aimed in camera.fitted(scene), camera.cropped_to(scene), camera.following(scene):
        assert aimed.view.box.overlap(scene) == scene
        assert aimed.columns <= camera.columns and aimed.rows <= camera.rows


@given(cameras, st.booleans(), st.integers(-3, 3))
def test_a_picture_fills_the_screen_exactly(camera, colour, pans):
    frame = frame_of(board_of(size="70x50"), lambda _: camera.panned(pans, -pans))
    widths = [len(unstyled(line)) for line in frame.lines(colour)]
    assert widths == [camera.columns] * camera.rows


def test_following_stays_put_while_the_scene_is_in_view():
    camera = Camera(80, 22).fitted(Box(0, 0, 30, 30))
    assert camera.following(Box(5, 1, 28, 31)) == camera


@pytest.mark.parametrize("colour", [True, False])
def test_lone_cells_far_apart_are_still_seen(colour):
    board = board_of("#Life 1.06\n0 0\n1000000000000 1000000000000\n")
    picture = unstyled("".join(drawn(board, TerminalDisplay(80, 22, colour))))
    assert len(picture.replace(" ", "")) == 2


def test_ash_from_afar_still_shows_structure():
    ash = board_of(size="4096x4096", density=0.03)
    assert set("".join(drawn(ash, TerminalDisplay(80, 22, colour=False)))) >= set("░▒▓")
    coloured = "".join(drawn(ash, TerminalDisplay(80, 22, colour=True)))
    assert len(set(re.findall(r"38;5;(\d+)", coloured))) >= 5


@pytest.mark.parametrize(
    ("arguments", "generations"),
    [
        ((0, 500), range(401, 501)),
        ((7, 20), range(7, 21)),
        ((0, 1000, None, 5), range(505, 1001, 5)),
        ((0, 10, 3, 4), [6, 10]),
    ],
)
def test_a_gif_counts_back_from_its_last_generation(arguments, generations):
    display = FileDisplay("gif", Style(), *arguments[2:])
    assert list(display.generations(*arguments[:2])) == list(generations)


@pytest.mark.parametrize("zoom", [2, 3, 4, 6])
def test_states_have_their_own_colours_at_any_zoom_that_shows_cells(monkeypatch, zoom):
    monkeypatch.setenv("COLORTERM", "truecolor")
    states = np.zeros((1, 30), np.uint8)
    states[0, ::12] = 1, 2, 3
    board = Board(from_states(states), life_like({2}, (), states=4), PLANE)
    text = "".join(frame_of(board, lambda _: Camera(80, 9, 12, 0, zoom)).lines(colour=True))
    assert re.findall(r"38;2;([\d;]+)m", text) == ["126;245;196", "90;150;245", "30;96;140"]


@given(cameras, st.integers(0, 40), st.integers(0, 200), st.integers(0, 60))
def test_zooming_keeps_the_cell_under_the_pointer(camera, zoom, column, row):
    assert camera.zoomed_at(zoom, column, row).cell_at(column, row) == camera.cell_at(column, row)
