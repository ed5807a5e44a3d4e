"""The colours of pictures, for each state of a rule and for each density of a scaled-down view."""

from colorsys import hsv_to_rgb
from math import ceil, dist, sqrt
from typing import NamedTuple

from lifecore.life.rules.range_rule import RangeRule
from lifecore.life.rules.rule import Colour, MooreRule, Rule

_SHADES = 15
_LEAST_CONTRAST = 60
_GOLDEN_TURN = 0.618034  # Hues this far apart stay distinct, however many there are.


class Theme(NamedTuple):
    background: Colour
    alive: Colour
    faintest: Colour
    """The least density, and the last dying state."""
    dying: Colour
    """The first dying state."""
    grid: Colour
    text: Colour


THEMES = {
    "dark": Theme(
        background=(13, 17, 28),
        alive=(126, 245, 196),
        faintest=(30, 96, 140),
        dying=(90, 150, 245),
        grid=(28, 34, 50),
        text=(200, 208, 220),
    ),
    "light": Theme(
        background=(255, 255, 255),
        alive=(17, 24, 39),
        faintest=(160, 195, 230),
        dying=(45, 110, 215),
        grid=(228, 231, 236),
        text=(55, 65, 81),
    ),
}


def state_colours(rule: Rule, theme: Theme) -> list[Colour]:
    """Return a colour for each state, from 0: the rule's own, where they suit the theme."""
    others = range(2, rule.states)
    if isinstance(rule, MooreRule | RangeRule):
        rest = _gradient(theme.dying, theme.faintest, len(others))
    else:
        rest = [_hue(state) for state in others]
    colours = [theme.background, theme.alive, *rest]
    own = dict(enumerate(rule.colours))
    background = own.get(0)
    if background and _is_dark(background) == _is_dark(theme.background):
        return [own.get(state) or colour for state, colour in enumerate(colours)]
    for state in range(1, rule.states):
        if colour := own.get(state):
            is_visible = dist(colour, theme.background) >= _LEAST_CONTRAST
            colours[state] = colour if is_visible else _mix(colour, theme.text, 0.8)
    return colours


def density_colours(theme: Theme) -> list[Colour]:
    """Return 256 colours, for densities from 0 to 1. Only the first is the background."""
    shades = [theme.background, *_gradient(theme.faintest, theme.alive, _SHADES)]
    # Ash fills a thirtieth of its space and soup a third, so low shares get most of the steps.
    return [shades[ceil(sqrt(min(level / 128, 1)) * _SHADES)] for level in range(256)]


def _is_dark(colour: Colour) -> bool:
    return sum(colour) < 3 * 128


def _gradient(first: Colour, last: Colour, count: int) -> list[Colour]:
    return [_mix(first, last, step / max(count - 1, 1)) for step in range(count)]


def _mix(first: Colour, last: Colour, share: float) -> Colour:
    red, green, blue = (round(a + (b - a) * share) for a, b in zip(first, last, strict=True))
    return red, green, blue


def _hue(state: int) -> Colour:
    red, green, blue = (
        round(255 * part) for part in hsv_to_rgb(state * _GOLDEN_TURN % 1, 0.7, 0.9)
    )
    return red, green, blue
