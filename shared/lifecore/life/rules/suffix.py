"""The suffix of a rule, which names its grid: `:T30,20`, `:K30*,20`, `:S30`."""

import re
from dataclasses import replace

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import PLANE, Topology

_SIDE = r"([0-9]{1,400})(\*?)([+-][0-9]{1,400})?"
_SUFFIX = re.compile(rf"([ptkcs]){_SIDE}(?:,{_SIDE})?")
_LETTERS = {"bounded": "P", "torus": "T", "klein": "K", "cross-surface": "C"}


def read_suffix(text: str) -> Topology:
    """Return the grid that the text after the colon names, or refuse it."""
    match = _SUFFIX.fullmatch(text.lower().replace(" ", ""))
    if not match:
        raise BadInput(
            "its suffix cannot be read. Use :P20,10 for dead edges, :T20,10 for a torus, "
            ":K20*,10 for a Klein bottle, :C20,10 for a cross-surface or :S20 for a sphere."
        )
    letter, across, star_x, by_x, down, star_y, by_y = match.groups("")
    width, height = int(across), int(down or across)
    if (star_x or star_y) and (letter != "k" or (star_x and star_y)):
        raise BadInput('"*" marks the one twisted side of a Klein bottle, as in :K20*,10.')
    if (by_x or by_y) and (letter not in "tk" or (by_x and by_y)):
        raise BadInput("only one side of a torus or a Klein bottle may be shifted, as in :T20+3,9.")
    if not (width and height):
        if letter in "kcs" or by_x or by_y:
            raise BadInput("a side can be 0, for unbounded, only after :P or :T, with no shift.")
        return Topology(width, height, letter == "t") if width or height else PLANE
    grid = Topology(width, height, letter != "p")
    shift_x, shift_y = int(by_x or 0), int(by_y or 0)
    if letter == "s":
        if down:
            raise BadInput(f"a sphere has one size. Write :S{width}.")
        return replace(grid, sphere=True)
    if letter == "c":
        return replace(grid, flip_x=True, flip_y=True)
    if letter != "k":
        return replace(grid, shift_x=_within(shift_x, width), shift_y=_within(shift_y, height))
    if by_y if star_x else by_x:
        raise BadInput("a Klein bottle's shift goes on its twisted side, as in :K20*+1,10.")
    # Any other shift gives the same surface as one of these two.
    if star_x:
        return replace(grid, flip_x=True, shift_x=int(shift_x != 0 and width % 2 == 0))
    return replace(grid, flip_y=True, shift_y=int(shift_y != 0 and height % 2 == 0))


def format_suffix(topology: Topology) -> str:
    """Return the canonical suffix, with its colon. The plane has none."""
    if topology.name == "plane":
        return ""
    if topology.sphere:
        return f":S{topology.width}"
    sides = (
        (topology.width, topology.flip_x, topology.shift_x),
        (topology.height, topology.flip_y, topology.shift_y),
    )
    starred = topology.name == "klein"
    return f":{_LETTERS[topology.name]}" + ",".join(
        f"{side}{'*' * (flip and starred)}{f'{shift:+}' if shift else ''}"
        for side, flip, shift in sides
    )


def _within(shift: int, side: int) -> int:
    return shift % side if shift > 0 else -(-shift % side)
