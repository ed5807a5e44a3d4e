"""How a picture is to look, checked."""

import re
from dataclasses import dataclass
from typing import Literal

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import Box
from lifecore.life.pictures.palette import THEMES, Theme
from lifecore.quantities import as_count
from lifecore.text import quote

LARGEST_CELL = 256
SLOWEST_FPS, FASTEST_FPS = 0.1, 50  # Browsers play a faster GIF at 10 frames a second.


@dataclass(frozen=True)
class Style:
    box: Box | Literal["all"] | None = None
    """None is the whole pattern, unless that would leave its main body a speck."""
    follow: bool = False
    cell_size: int | None = None
    theme: Theme = THEMES["dark"]
    fps: float = 12.5
    grid: bool = False
    """Whether to draw lines between cells that are large enough."""


def parse_style(
    box: str | None = None,
    follow: bool = False,
    cell_size: int | str | None = None,
    theme: str | None = None,
    fps: float | str | None = None,
    *,
    flags: bool = True,
) -> Style:
    """Return the style that the picture options ask for. Without `flags`, they are keywords."""
    size_name, theme_name = ("--cell-size", "--theme") if flags else ("cell_size", "theme")
    size = as_count(cell_size, size_name)
    if size is not None and not 1 <= size <= LARGEST_CELL:
        raise BadInput(f"{size_name} must be from 1 to {LARGEST_CELL} pixels.")
    colours = parse_theme(theme, theme_name)
    # Against an empty background, only the grid shows that a followed ship is moving.
    return Style(parse_box(box), follow, size, colours, _fps(fps), grid=follow)


def parse_theme(name: str | None, option: str = "--theme") -> Theme:
    if name is not None and name.lower() not in THEMES:
        raise BadInput(f"{option} must be {' or '.join(THEMES)}, not {quote(name)}.")
    return THEMES[(name or "dark").lower()]


def parse_box(text: str | None) -> Box | Literal["all"] | None:
    if text is None:
        return None
    if text.lower() == "all":
        return "all"
    numbers = text.split(",")
    if len(numbers) == 4 and all(re.fullmatch(r" *[-+]?[0-9]{1,400} *", each) for each in numbers):
        box = Box(*map(int, numbers))
        if box.width > 0 and box.height > 0:
            return box
    raise BadInput(
        f"--box must be X,Y,W,H, such as -20,-10,40,20, or all, not {quote(text)}. "
        "X,Y is the top left cell, and W and H are 1 or more."
    )


def _fps(value: float | str | None) -> float:
    try:
        if SLOWEST_FPS <= (fps := Style.fps if value is None else float(value)) <= FASTEST_FPS:
            return fps
    except ValueError:
        pass
    raise BadInput(
        f"--fps must be from {SLOWEST_FPS} to {FASTEST_FPS}, the most that a GIF can play, "
        f"not {quote(str(value))}."
    )
