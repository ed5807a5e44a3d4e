"""Where a pattern goes in a world."""

from collections.abc import Callable

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import Box, Topology, extent
from lifecore.life.cells.protocol import Cells
from lifecore.life.formats.pattern import Absolute, Floating, Pattern
from lifecore.life.formats.runs import moved
from lifecore.life.limits import Limits
from lifecore.life.seeding.grid_options import Size

Spell = Callable[[str, str | Size | None], str]
"""Returns an option, and perhaps its value, as the user would type them."""


def place(pattern: Pattern, topology: Topology, limits: Limits, spell: Spell) -> Cells:
    """Return the pattern's cells in their places. Refuse any that would lie outside the grid."""
    cells, live = pattern.cells, pattern.cells.bounds()
    if not live.area:
        return cells
    dx = dy = 0
    if isinstance(pattern.position, Floating):
        dx, dy = _corner(pattern.position, live, topology)
    placed = live.moved(dx, dy)
    if extent(topology, placed).overlap(placed) != placed:
        raise BadInput(_misfit(placed, topology, isinstance(pattern.position, Absolute), spell))
    return moved(cells, dx, dy, limits)


def _corner(position: Floating, live: Box, topology: Topology) -> tuple[int, int]:
    if topology.name == "plane":
        return position.on_plane
    if position.rounds_up and topology.finite:
        left = topology.box.left + (topology.width + 1 - live.width) // 2
        top = topology.box.top + (topology.height + 1 - live.height) // 2
        return left - live.left, top - live.top
    if position.frame is None:
        centred = Box.centred(live.width, live.height)
        return centred.left - live.left, centred.top - live.top
    width, height = position.frame
    centre = width > 0 and height > 0 and _fits(width, height, topology)
    box = Box.centred(width, height) if centre else topology.box
    return box.left, box.top


def _fits(width: int, height: int, topology: Topology) -> bool:
    return width <= (topology.width or width) and height <= (topology.height or height)


def _misfit(placed: Box, topology: Topology, stated: bool, spell: Spell) -> str:
    grid = "x".join(str(side or "unbounded") for side in (topology.width, topology.height))
    message = (
        f"The pattern does not fit: it is {placed.width}x{placed.height} and the grid is {grid}"
    )
    width, height = placed.width, placed.height
    if stated or _fits(width, height, topology):
        message += f", with the pattern's corner at ({placed.left}, {placed.top}) from its centre"
    plane = spell("topology", "plane")
    if stated:
        width = max(-2 * placed.left, 2 * placed.right - 1)
        height = max(-2 * placed.top, 2 * placed.bottom - 1)
        return f"{message}. Use {spell('size', (width, height))} or more, or {plane}."
    return f"{message}. Use a larger {spell('size', None)}, or {plane}."
