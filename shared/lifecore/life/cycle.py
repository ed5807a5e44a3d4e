"""The cycle that a world has entered."""

from dataclasses import dataclass

UNTIL_STABLE_GENERATIONS = 1_000_000
"""How far a search for a cycle goes, unless it is told."""


@dataclass(frozen=True)
class Cycle:
    """The world equals itself `period` generations earlier, moved by (dx, dy).

    Events store these fields.
    """

    period: int
    dx: int = 0
    dy: int = 0
