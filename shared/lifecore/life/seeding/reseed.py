"""Keeping a world lively: when its population has become stable, patches of soup are added.

The population is stable when, for some p up to 6, each of the last 10 generations has the same
population as the one p earlier. That generation then gets its patches, and counting starts again
from its new population. This is part of a world's history, so nothing here may ever change.

`Reseeding.recent` holds the populations before the current generation. A run of populations
starts with the current generation's.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lifecore.life.board import Reseeding
from lifecore.life.cells.bitmap import Bitmap, Words
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.seeding.noise import draw, key_for

_STABLE_GENERATIONS = 10
_LONGEST_PERIOD = 6
_PATCH_SIDE = 16
_CELLS_PER_PATCH = 65_536
_STREAM = 1  # Sets patches apart from soups, which may have the same seed.


def first_due(reseeding: Reseeding, populations: Words) -> int | None:
    """Return how many generations into the run patches are first due, if they are."""
    history = np.concatenate((np.array(reseeding.recent, np.uint64), populations))
    due = []
    for period in range(1, _LONGEST_PERIOD + 1):
        repeats = (history[period:] == history[:-period]).tobytes()
        earliest = max(len(reseeding.recent) + 2 - period - _STABLE_GENERATIONS, 0)
        if (start := repeats.find(b"\1" * _STABLE_GENERATIONS, earliest)) >= 0:
            due.append(start + period + _STABLE_GENERATIONS - 1 - len(reseeding.recent))
    return min(due, default=None)


def remember(reseeding: Reseeding, populations: Words) -> Reseeding:
    """Return the populations to remember after a run with no patches. Patches clear them."""
    kept = _STABLE_GENERATIONS + _LONGEST_PERIOD - 1
    return Reseeding(reseeding.seed, (*reseeding.recent, *populations[:-1].tolist())[-kept:])


@dataclass(frozen=True, eq=False)
class Patches:
    """Rows of new cells: bit i of `cells[n]` is (`xs[n]` + i, `ys[n]`) from the grid's corner."""

    grid: Box
    xs: NDArray[np.int64]
    ys: NDArray[np.int64]
    cells: Words

    def add_to(self, band: Cells) -> None:
        """Put the cells in state 1 in a full-width band of the grid. Doing it twice is harmless."""
        lowest, *higher = (plane for plane in band.planes if isinstance(plane, Bitmap))
        ys = self.ys - (lowest.box.top - self.grid.top)
        inside = (ys >= 0) & (ys < lowest.box.height)
        ys, cells = ys[inside], self.cells[inside]
        words, bits = np.divmod(self.xs[inside], 64)
        shifts = bits.astype(np.uint64)
        spilt = cells >> np.uint64(1) >> np.uint64(63) - shifts
        spills = spilt != 0
        places = np.append(ys, ys[spills]), np.append(words, words[spills] + 1)
        born = np.append(cells << shifts, spilt[spills])
        np.bitwise_or.at(lowest.words, places, born)
        for plane in higher:
            np.bitwise_and.at(plane.words, places, ~born)


def patches(seed: int, generation: int, grid: Box) -> Patches:
    """Return that generation's patches: 3 cells in 8 alive, each wholly inside the grid."""
    count = max((grid.area + _CELLS_PER_PATCH // 2) // _CELLS_PER_PATCH, 1)
    width, height = min(_PATCH_SIDE, grid.width), min(_PATCH_SIDE, grid.height)
    keys = draw(key_for(_STREAM, seed, generation), np.arange(count, dtype=np.uint64))
    lefts = (draw(keys, 0) % np.uint64(grid.width - width + 1)).astype(np.int64)
    tops = (draw(keys, 1) % np.uint64(grid.height - height + 1)).astype(np.int64)
    bits = draw(keys[:, np.newaxis], np.arange(2, 2 + height, dtype=np.uint64))
    cells = bits & (bits >> np.uint64(16) | bits >> np.uint64(32)) & np.uint64(2**width - 1)
    ys = tops[:, np.newaxis] + np.arange(height)
    return Patches(grid, lefts.repeat(height), ys.reshape(-1), cells.reshape(-1))
