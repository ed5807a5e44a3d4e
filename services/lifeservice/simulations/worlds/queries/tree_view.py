"""A large quadtree in scratch, of which only the nodes in view are fetched.

The walk goes down from the root a level at a time, and stops at nodes the size of a pixel. The
overview that the worker wrote beside the tree has their densities.
"""

from itertools import accumulate
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells.geometry import Box, Viewport
from lifecore.life.cells.levels import LEAF_LEVEL, Places
from lifecore.life.cells.multistate import from_states
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import in_cells, in_nodes, root_box
from lifecore.world.layout import Nodes
from lifeservice.simulations.worlds.storage.grid import StoredGrid, scratch_key
from lifeservice.simulations.worlds.storage.reader import GridLost
from lifeservice.store.connection.server import Server

_GATHER = (Path(__file__).parent / "gather.lua").read_text()
_EAST, _SOUTH = np.array([0, 1, 0, 1]), np.array([0, 0, 1, 1])


class TreeView:
    FAR_SCALE = 1 << LEAF_LEVEL

    def __init__(self, scratch: Server, uid: str, grid: StoredGrid) -> None:
        assert isinstance(grid.layout, Nodes)
        self._scratch, self._key = scratch, scratch_key(uid, grid.token)
        self._grid, self._layout = grid, grid.layout
        self._root_level = LEAF_LEVEL + len(grid.layout.tiers)

    def near(self, box: Box) -> Cells:
        """Return the cells of the leaves that the box touches."""
        layout, (columns, rows, nodes) = self._layout, self._walk(box, LEAF_LEVEL)
        covered = in_cells(in_nodes(box, LEAF_LEVEL), LEAF_LEVEL)
        states = np.zeros((covered.height // 8, 8, covered.width // 8, 8), np.uint8)
        for plane in range(layout.planes):
            leaves = self._records(8 * (plane * layout.leaves + nodes), 8)
            bits = np.unpackbits(leaves, axis=1, bitorder="little").reshape(-1, 8, 8)
            states[rows, :, columns] |= bits << np.uint8(plane)
        return from_states(states.reshape(covered.height, -1), covered.left, covered.top)

    def far(self, view: Viewport) -> NDArray[np.float32]:
        """Return the live share of each pixel of a leaf or more. A node goes to the nearest."""
        level = min(view.scale.bit_length() - 1, self._root_level - 1)
        root = root_box(self._root_level)
        box = view.box if 1 << level == view.scale else view.box.overlap(root)
        columns, rows, nodes = self._walk(box, level)
        before = sum((self._layout.leaves, *self._layout.tiers)[: level - LEAF_LEVEL])
        wanted, order = np.unique(2 * (before + nodes), return_inverse=True)
        shares = self._gather({"tiles:0": wanted}, 2).view("<f2").astype(np.float32)[order]
        covered, side = in_cells(in_nodes(box, level), level), 1 << level
        shares *= max(side**2 / view.scale**2, 1e-30)  # The whole tree may be within one pixel.
        xs = _pixels(covered.left - view.left, columns, side, view.scale, view.columns)
        ys = _pixels(covered.top - view.top, rows, side, view.scale, view.rows)
        pixels = np.zeros((view.rows, view.columns), np.float32)
        np.add.at(pixels, (ys, xs), shares)
        return np.minimum(pixels, np.float32(1))

    def _walk(self, box: Box, level: int) -> tuple[Places, Places, Places]:
        """Return the columns, rows and indexes of that level's nodes in the box, but node 0."""
        layout, above = self._layout, Box(-1, -1, 2, 2)
        sizes = 8 * layout.leaves * layout.planes, *(16 * count for count in layout.tiers)
        starts = list(accumulate(sizes))
        columns = rows = np.zeros(1, np.int64)
        nodes = np.array([layout.tiers[-1] - 1])
        for at in range(self._root_level - 1, level - 1, -1):
            span = in_nodes(box, at)
            if not (len(nodes) and span.overlap(above).area):
                return columns[:0], rows[:0], nodes[:0]
            branches = self._records(starts[at - LEAF_LEVEL] + 16 * nodes, 8, parts=2)
            nodes = branches.view("<u4").ravel().astype(np.int64)
            # Places count from the first node in the box, so they stay small at any depth.
            columns = (2 * columns[:, None] + _EAST).ravel() + (above.left - span.left)
            rows = (2 * rows[:, None] + _SOUTH).ravel() + (above.top - span.top)
            kept = (columns >= 0) & (columns < span.width) & (rows >= 0) & (rows < span.height)
            kept &= nodes > 0
            columns, rows, nodes = columns[kept], rows[kept], nodes[kept]
            above = Box(2 * span.left, 2 * span.top, 2 * span.width, 2 * span.height)
        return columns, rows, nodes

    def _records(self, offsets: Places, width: int, parts: int = 1) -> NDArray[np.uint8]:
        """Return a row of bytes for each offset. A chunk may end between a record's parts."""
        pieces = (offsets[:, None] + width * np.arange(parts)).ravel()
        wanted, order = np.unique(pieces, return_inverse=True)
        chunks, within = np.divmod(wanted, self._layout.chunk_bytes)
        fields = {str(chunk): within[chunks == chunk] for chunk in np.unique(chunks)}
        return self._gather(fields, width).reshape(-1, width)[order].reshape(-1, width * parts)

    def _gather(self, fields: dict[str, Places], width: int) -> NDArray[np.uint8]:
        calls = [(name, width, each.astype("<u4").tobytes()) for name, each in fields.items()]
        found = self._scratch.batch(
            lambda pipe: [pipe.eval(_GATHER, 1, self._key, *call) for call in calls]
        )
        if None in found:
            raise GridLost(self._grid)
        return np.frombuffer(b"".join(found), np.uint8)


def _pixels(offset: int, places: Places, side: int, scale: int, count: int) -> Places:
    """Return the pixel that holds the middle of each node. The first node is `offset` cells in."""
    distinct, order = np.unique(places, return_inverse=True)
    pixels = [(offset + place * side + side // 2) // scale for place in distinct.tolist()]
    return np.array(pixels, np.int64).clip(0, count - 1)[order]
