"""What lies beyond the edges of a grid."""

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.geometry import Topology

Places = NDArray[np.int64]


def cell_at(topology: Topology, x: Places, y: Places) -> tuple[Places, Places, NDArray[np.bool_]]:
    """Return the column and row of the cell at each place, and whether there is one.

    Places and cells count from the top left cell of a finite grid. On a cross-surface and a
    sphere, a place may be at most one cell beyond an edge.
    """
    x, y = np.broadcast_arrays(x, y)
    width, height = topology.width, topology.height
    across, down = x // width, y // height
    nearest_x, nearest_y = x.clip(0, width - 1), y.clip(0, height - 1)
    inside = (across == 0) & (down == 0)
    if not topology.wraps:
        return nearest_x, nearest_y, inside
    if topology.sphere:
        column, row = np.where(inside, x, nearest_y), np.where(inside, y, nearest_x)
    else:
        column = _along_edge(x, down, width, topology.flip_x, topology.shift_x)
        row = _along_edge(y, across, height, topology.flip_y, topology.shift_y)
    if topology.name in ("sphere", "cross-surface"):
        corner = (across != 0) & (down != 0)
        column, row = np.where(corner, nearest_x, column), np.where(corner, nearest_y, row)
    return column, row, np.ones_like(inside)


def _along_edge(place: Places, crossings: Places, side: int, flip: bool, shift: int) -> Places:
    if flip:
        return np.where(crossings % 2, side - 1 - shift - place, place) % side
    return (place + crossings * shift) % side
