"""What a pattern file says."""

from dataclasses import dataclass

from lifecore.life.cells.geometry import Topology
from lifecore.life.cells.protocol import Cells
from lifecore.life.credits import NO_CREDITS, Credits
from lifecore.life.rules.rule import Rule
from lifecore.life.rules.text import Unsupported


@dataclass(frozen=True)
class Absolute:
    """The file states where its cells are."""


@dataclass(frozen=True)
class Floating:
    """The file states no place on a grid. Its top left corner is read as (0, 0)."""

    frame: tuple[int, int] | None = None
    """The width and height in an RLE header."""

    on_plane: tuple[int, int] = (0, 0)
    """Where that corner goes on the plane."""

    rounds_up: bool = False
    """Whether it is centred on a grid as MCell's are, with any odd cell of margin before it."""


@dataclass(frozen=True)
class Pattern:
    """`rule` and `suffix` are None if the file names none.

    One that cannot be run is kept as `Unsupported`, because an option may yet override it.
    """

    cells: Cells
    position: Absolute | Floating
    rule: Rule | Unsupported | None = None
    suffix: Topology | Unsupported | None = None
    generation: int = 0
    about: Credits = NO_CREDITS
    warnings: tuple[str, ...] = ()
    rule_text: str = ""
    """The rule as the file spells it."""
