"""Everything that decides a world's future."""

from dataclasses import dataclass

from lifecore.life.cells.geometry import Topology
from lifecore.life.cells.protocol import Cells
from lifecore.life.rules.rule import Rule


@dataclass(frozen=True)
class Reseeding:
    """The seed of a world's new patches, and the populations that decide when they come."""

    seed: int
    recent: tuple[int, ...] = ()


@dataclass(frozen=True)
class Board:
    """Cells at one generation. On a finite grid they lie inside `topology.box`."""

    cells: Cells
    rule: Rule
    topology: Topology
    generation: int = 0
    reseeding: Reseeding | None = None
