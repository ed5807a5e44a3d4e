"""Worlds as NumPy arrays."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from lifecore.life.board import Board
from lifecore.life.cells.geometry import extent
from lifecore.life.seeding.grid_options import GridOptions
from lifecore.life.seeding.options import specify_array
from lifecore.quantities import as_count
from lifeservice.rule_files import RuleFiles
from lifeservice.settings import limits
from lifeservice.simulations.worlds.queries.history import stepped


def step(
    cells: ArrayLike, generations: int = 1, *, rule: str = "B3/S23", topology: str = "bounded"
) -> NDArray[np.bool_] | NDArray[np.uint8]:
    """Return the cells, rows by columns, that many generations on. It needs no server.

    On a `bounded` grid or a `torus` the array is the grid. On the `plane`, the result is the box
    around the live cells. Under a rule of more than two states, both hold the states.
    """
    options = GridOptions(rule=rule, topology=topology, flags=False, tables=RuleFiles())
    spec = specify_array(cells, options, 0, limits())
    return as_array(stepped(spec.board(), as_count(generations, "generations") or 0))


def as_array(board: Board) -> NDArray[np.bool_] | NDArray[np.uint8]:
    """Return the whole grid, or along an unbounded axis the span of the live cells."""
    box = extent(board.topology, board.cells.bounds())
    limits().check("max_cells", box.area, "The number of cells in the array")
    return board.cells.states(box) if board.rule.states > 2 else board.cells.window(box).to_array()
