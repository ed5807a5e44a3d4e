"""Grids: the arrays that the kernel steps.

A grid has a row of words for each row of cells, and that row is its bit planes end to end, each
laid out like a row of `Bitmap.words`. So a band of rows is one run of bytes, whatever the rule.
"""

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words, words_for
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import MultiState
from lifecore.life.cells.protocol import Cells
from lifecore.life.rules.rule import Rule


def grid_of(cells: Cells, rule: Rule, box: Box) -> Words:
    """Return a new grid that holds the cells of exactly `box`."""
    if rule.planes == 1:
        return cells.window(box).words
    grid = np.zeros((box.height, rule.planes * words_for(box.width)), np.uint64)
    for target, plane in zip(planes_of(grid, rule, box), cells.planes, strict=False):
        target.words[:] = plane.window(box).words
    return grid


def box_of(cells: Bitmap | MultiState) -> Box:
    """Return the box that bitmaps cover, or else that of the live cells."""
    first = cells.planes[0]
    return first.box if isinstance(first, Bitmap) else cells.bounds()


def planes_of(grid: Words, rule: Rule, box: Box) -> tuple[Bitmap, ...]:
    """Return a view of each plane of a grid that covers `box`."""
    planes = grid.reshape(box.height, rule.planes, words_for(box.width))
    return tuple(Bitmap(box, planes[:, digit]) for digit in range(rule.planes))


def cells_of(grid: Words, rule: Rule, box: Box) -> Bitmap | MultiState:
    """Return a view of a grid that covers `box`."""
    return Bitmap(box, grid) if rule.planes == 1 else MultiState(planes_of(grid, rule, box))
