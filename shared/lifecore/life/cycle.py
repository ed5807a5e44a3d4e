"""The cycle that a world has entered."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Cycle:
    """The world equals itself `period` generations earlier, moved by (dx, dy).

    Events store these fields.
    """

    period: int
    dx: int = 0
    dy: int = 0
