"""The ways to edit a world. Commands and events both hold these, so they are stored for ever."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt

from lifecore.decider import Frozen
from lifecore.life.cells.geometry import Box, Topology, around
from lifecore.world.facts import StoredRule, optional
from lifecore.world.layout import Layout


class SetCells(Frozen, frozen=True):
    type: Literal["set"] = "set"
    xy: Annotated[tuple[tuple[int, int], ...], Field(min_length=1)]
    state: NonNegativeInt = 1


class Clear(Frozen, frozen=True):
    """Kill the cells in the box, or those outside it. With no box, kill all."""

    type: Literal["clear"] = "clear"
    box: Box | None = None
    outside: bool = False


class Clip(Frozen, frozen=True):
    """A pattern to paste. Its cells are attached to the entity, under the hash of their bytes."""

    name: str = ""
    key: Annotated[str, Field(pattern=r"^[0-9a-f]{32}$")]
    layout: Annotated[Layout, Field(discriminator="form")]
    width: NonNegativeInt
    height: NonNegativeInt
    highest_state: NonNegativeInt = optional(1)


class Paste(Frozen, frozen=True):
    """Advance a pattern under the world's rule, flip it, turn it, and put its corner at `xy`."""

    type: Literal["paste"] = "paste"
    clip: Clip
    xy: tuple[int, int]
    advance: NonNegativeInt = 0
    flip: Literal["x", "y"] | None = None
    rotate: Literal[0, 90, 180, 270] = 0
    mode: Literal["or", "xor", "copy"] = "or"


class SetRule(StoredRule, frozen=True):
    """`grid` is the suffix that the rule was given with, if any."""

    type: Literal["rule"] = "rule"
    grid: Topology | None = optional(None)


class Undo(Frozen, frozen=True):
    type: Literal["undo"] = "undo"


Change = SetCells | Clear | Paste | SetRule
"""The edits that open an epoch."""
AnyEdit = Annotated[Change | Undo, Field(discriminator="type")]


def written_box(edit: Change | Undo) -> Box | None:
    """Return the box of the cells that an edit puts down, if that is known without stepping."""
    if isinstance(edit, SetCells):
        return around(Box(x, y, 1, 1) for x, y in edit.xy)
    if isinstance(edit, Paste) and not edit.advance:
        sides = edit.clip.width, edit.clip.height
        return Box(*edit.xy, *(sides[::-1] if edit.rotate % 180 else sides))
    return None


def misfit(box: Box, topology: Topology) -> str | None:
    """Return why cells in that box cannot be on the grid, if they cannot."""
    grid = topology.box
    for axis, first, last, low, size in (
        ("x", box.left, box.right - 1, grid.left, grid.width),
        ("y", box.top, box.bottom - 1, grid.top, grid.height),
    ):
        if box.area and size and not low <= first <= last < low + size:
            return (
                f"A cell at {axis} = {first if first < low else last} would be outside the grid, "
                f"where {axis} runs from {low} to {low + size - 1}."
            )
    return None


def how_to_fit(box: Box, topology: Topology) -> str:
    """Return what to do about a pattern in that box, which `misfit` has refused."""
    if 0 < topology.width < box.width or 0 < topology.height < box.height:
        return f"The pattern is {box.width}x{box.height}, which fits nowhere on this grid."
    return "Choose another place."
