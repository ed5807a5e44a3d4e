"""Life at its plainest, a byte a cell: what every faster stepper must agree with."""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.rules.rule import Rule

BoolGrid = NDArray[np.bool_]


def step(
    alive: BoolGrid, rule: Rule, generations: int = 1, *, wrap_x: bool = False, wrap_y: bool = False
) -> BoolGrid:
    """Return the grid that many generations on. Past an edge that does not wrap, all is dead."""
    born, survives = (np.isin(range(9), list(side)) for side in (rule.birth, rule.survival))
    for _ in range(generations):
        counts = neighbours(alive, wrap_x, wrap_y)
        alive = np.where(alive, survives[counts], born[counts])
    return alive


def neighbours(alive: BoolGrid, wrap_x: bool, wrap_y: bool) -> NDArray[np.uint8]:
    """Return how many of the eight cells around each one are alive."""
    height, width = alive.shape
    padded = np.pad(alive, ((0, 0), (1, 1)), "wrap" if wrap_x else "constant")
    padded = np.pad(padded, ((1, 1), (0, 0)), "wrap" if wrap_y else "constant")
    counts = np.zeros(alive.shape, np.uint8)
    for y, x in np.ndindex(3, 3):
        counts += padded[y : y + height, x : x + width]
    return counts - alive
