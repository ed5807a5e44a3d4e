import pytest

from lifectl.common.terminal import unstyled
from lifectl.life.drawing.camera import Camera
from lifectl.life.drawing.frame import frame_of
from lifectl.life.viewer.legend import key_lines
from lifectl.life.viewer.status import Sparkline, rate, status_line
from tests.cli.life.boards import board_of


def status(width, title="g", generation=1234):
    frame = frame_of(board_of(f"#CXRLE Gen={generation}\n3o!"), Camera(width, 9).fitted)
    sparkline = Sparkline()
    for at, population in enumerate((0, 7, 3)):
        sparkline.add(at, population)
    return unstyled(status_line(title, frame, (3, -4), "paused", rate(32), sparkline, width))


def test_the_status_has_generation_population_rule_speed_and_a_sparkline():
    assert status(73) == "paused  g  gen 1,234  pop 3  B3/S23  32 gen/s  zoom 2:1  xy 3,-4      ▁█▄"


@pytest.mark.parametrize("width", [10, 20, 30, 45, 60, 200])
def test_a_narrow_status_keeps_the_generation(width):
    assert "gen 1,234" in status(width) and len(status(width)) <= width


def test_vast_numbers_are_shortened_and_titles_stay_text():
    line = status(80, "\x1b[2J", 2**200)
    assert "gen 1.60e60" in line and "\\x1b[2J" in line


def test_a_generation_past_64_bits_is_exact():
    assert f"gen {2**100 + 1:,} " in status(80, generation=2**100 + 1)


def test_the_sparkline_forgets_what_was_stepped_back_over():
    sparkline = Sparkline()
    for generation, population in (0, 0), (1, 7), (2, 99), (1, 7):
        sparkline.add(generation, population)
    assert sparkline.draw(10) == "▁█"


@pytest.mark.parametrize("width", [20, 40, 73, 80, 200])
def test_the_legend_fits_any_width(width):
    lines = [unstyled(line) for line in key_lines(True, True, width)]
    assert max(map(len, lines)) <= width
    assert len(lines) == len(key_lines(False, False, width)) and (len(lines) == 1) == (width >= 80)
    for action in "pause", "step", "undo", "speed", "zoom", "fit", "keys", "quit":
        assert action in " ".join(lines)
