"""HashLife's nodes as Python sees them: a table that grows to a limit and is then collected."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells import levels
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.tree import Tree, in_nodes, level_around
from lifecore.life.engines.hashlife.node_table import (
    LEAF_LEVEL,
    LEAF_ROWS,
    LEAF_SLOTS,
    MAX_SLOTS,
    SLOT,
    SLOT_BYTES,
    Nodes,
    add_nodes,
    collect,
    index_nodes,
    new_table,
    with_more_records,
)
from lifecore.life.engines.hashlife.statistics import HIGHEST_LEVEL, Statistics, statistics_of
from lifecore.life.engines.memory import out_of_memory
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop

Item = TypeVar("Item", np.uint32, np.uint64)

_FIRST_SLOTS = 1 << 14
_GROWTH = 4


@dataclass(frozen=True, eq=False)
class Root:
    """A pattern in a store, placed like a `Tree`. Its nodes last as long as this object does."""

    level: int
    pin: int


class Store:
    """Making room may rename nodes: keep names only in a `Root`, or in the array it is given."""

    def __init__(self, limits: Limits, check_stop: CheckStop) -> None:
        self._limits, self._check_stop = limits, check_stop
        self._most_slots = min(limits.hashlife_bytes // SLOT_BYTES, MAX_SLOTS)
        slots = max(self._most_slots, LEAF_SLOTS)
        while slots > _FIRST_SLOTS * _GROWTH:
            slots = -(-slots // _GROWTH)
        self.table = new_table(slots)
        self.collections = 0
        self._batch = min(self._most_slots // 64 + 1, _FIRST_SLOTS)
        self._pinned: Nodes = np.zeros(0, np.int32)
        # Polled, since a finalizer could swallow Ctrl-C.
        self._roots: dict[int, weakref.ref[Root]] = {}

    def make_room(self, slots: int, held: Nodes) -> None:
        while self._free_slots < slots and len(self.table.kinds) < self._most_slots:
            self._grow()
        if self._free_slots < slots:
            self._pinned[[pin for pin, root in self._roots.items() if not root()]] = 0
            collect(self.table, self._pinned, held, self._check_stop)
            self.collections += 1
            # With less than this to spare, nearly all the time would go on collecting.
            if self._free_slots < max(slots, self._most_slots // 8):
                raise out_of_memory(self._limits)

    def pin(self, node: int, level: int) -> Root:
        pin = next((pin for pin, root in self._roots.items() if not root()), len(self._roots))
        if pin == len(self._pinned):
            self._pinned = np.pad(self._pinned, (0, 8))
        root = Root(level, pin)
        self._pinned[pin], self._roots[pin] = node, weakref.ref(root)
        return root

    def node(self, root: Root) -> int:
        return int(self._pinned[root.pin])

    def widened(self, root: Root, level: int) -> Root:
        """Return the same cells under a root of a higher level."""
        self.make_room(4 * (level - root.level) + 1, np.zeros(0, np.int32))
        quadrants, corners = self._children(self.node(root)).copy(), np.zeros((4, 4), np.int32)
        for _ in range(root.level, level):
            corners.ravel()[3:13:3] = quadrants
            add_nodes(self.table, corners, quadrants)
        return self._joined(quadrants, level)

    def narrowed(self, root: Root) -> Root:
        """Return the same cells under the lowest root that holds them."""
        self.make_room(1, np.zeros(0, np.int32))
        quadrants, level = self._children(self.node(root)), root.level
        while level > LEAF_LEVEL + 1:
            sixteen = self._children(quadrants).ravel()
            if np.count_nonzero(sixteen[3:13:3]) < np.count_nonzero(sixteen):
                break
            quadrants, level = sixteen[3:13:3].copy(), level - 1
        return self._joined(quadrants, level)

    def load(self, tree: Tree) -> Root:
        tree = tree.at_level(max(tree.level, LEAF_LEVEL + 1))
        lower, upper, *higher = tree.levels
        names = np.zeros(sum(map(len, tree.levels[1:])), np.int32)
        self._add_leaves(
            len(upper), lambda part: _joined_leaves(tree.leaves[lower[upper[part]]]), names
        )
        below, start, batch = names[: len(upper)], len(upper), self._batch
        for branches in higher:
            here, start = names[start : start + len(branches)], start + len(branches)
            for first in range(0, len(branches), batch):
                self._check_stop()
                self.make_room(min(batch, len(branches)), names)
                add_nodes(
                    self.table, below[branches[first : first + batch]], here[first : first + batch]
                )
            below = here
        return self.narrowed(self.pin(int(names[-1]), tree.level))

    def tree(self, root: Root) -> Tree:
        nodes, higher = np.array([0, self.node(root)], np.int32), []
        for _ in range(LEAF_LEVEL, root.level):
            nodes, children = np.unique(self._children(nodes), return_inverse=True)
            higher.append(children.astype(np.uint32))
        leaves, lower = _without_empties(_split_leaves(self._rows(nodes)))
        halves, upper = _without_empties(lower.reshape(-1, 4))
        return Tree(leaves, (halves, upper.reshape(-1, 4), *higher[::-1]))

    def statistics(self, root: Root) -> Statistics:
        if root.level > HIGHEST_LEVEL or not self.node(root):
            tree = self.tree(root)
            return Statistics(tree.bounds(), tree.bounds(), tree.digest())
        table = self.table
        while not (found := statistics_of(table, self.node(root), root.level, self._check_stop)):
            if len(table.kinds) < self._most_slots:
                self._grow()
                table = self.table
            else:
                table = with_more_records(table)
        return found

    def window(self, root: Root, box: Box) -> Bitmap:
        """Return the cells in a box of whole leaves."""
        grid, part = self._grids(self._around(root, box), box)[-1]
        rows = self._rows(grid[part]).transpose(0, 2, 1).reshape(box.height, -1)
        bitmap = Bitmap.empty(box)
        bitmap.words.view(np.int32)[:, : rows.shape[1]] = rows
        return bitmap

    def pasted(self, root: Root, bitmap: Bitmap) -> Root:
        """Return the same cells, but for those in the bitmap's box of whole leaves."""
        root = self._around(root, bitmap.box)
        across, down = bitmap.box.width // LEAF_ROWS, bitmap.box.height // LEAF_ROWS
        rows = bitmap.words.view(np.int32)[:, :across].reshape(down, LEAF_ROWS, across)
        contents = np.ascontiguousarray(rows.transpose(0, 2, 1)).reshape(-1, LEAF_ROWS)
        names = np.zeros(len(contents), np.int32)
        self._add_leaves(len(contents), contents.__getitem__, names)
        self.make_room(len(names) // 3 + 2 * (across + down) + 4 * root.level, names)
        for grid, part in self._grids(root, bitmap.box)[::-1]:
            grid[part] = names.reshape(grid[part].shape)
            fours = grid.reshape(len(grid) // 2, 2, -1, 2).transpose(0, 2, 1, 3).reshape(-1, 4)
            names = np.zeros(len(fours), np.int32)
            add_nodes(self.table, fours, names)
        return self.pin(int(names[0]), root.level)

    def _around(self, root: Root, box: Box) -> Root:
        return self.widened(root, max(root.level, level_around(box)))

    def _grids(self, root: Root, box: Box) -> list[tuple[Nodes, tuple[slice, slice]]]:
        """Return, by level, the children of the nodes that touch the box, and which of them do."""
        grids, nodes, left, top = [], np.array([[self.node(root)]], np.int32), -1, -1
        for level in range(root.level - 1, LEAF_LEVEL - 1, -1):
            quadrants = self._children(nodes).reshape(*nodes.shape, 2, 2)
            grid = quadrants.transpose(0, 2, 1, 3).reshape(2 * len(nodes), -1)
            span = in_nodes(box, level)
            part = np.s_[span.top - top : span.bottom - top, span.left - left : span.right - left]
            grids.append((grid, part))
            nodes, left, top = grid[part], 2 * span.left, 2 * span.top
        return grids

    def _add_leaves(self, count: int, rows_of: Callable[[slice], Nodes], names: Nodes) -> None:
        # In batches, because there may be too little room for all until repeats are dropped.
        for first in range(0, count, self._batch):
            self._check_stop()
            batch = rows_of(slice(first, first + self._batch))
            self.make_room(LEAF_SLOTS * len(batch), names)
            add_nodes(self.table, batch, names[first : first + len(batch)])

    def _rows(self, leaves: Nodes) -> Nodes:
        slots = self.table.words.reshape(-1, SLOT).take(
            leaves[..., None] + np.arange(LEAF_SLOTS), axis=0
        )
        return slots.reshape(*leaves.shape, LEAF_ROWS)

    @property
    def _free_slots(self) -> int:
        return len(self.table.kinds) - int(self.table.used[0])

    def _grow(self) -> None:
        old, used = self.table, self.table.used[0]
        new = new_table(min(_GROWTH * len(old.kinds), self._most_slots))
        new.words[: SLOT * used], new.kinds[:used] = old.words[: SLOT * used], old.kinds[:used]
        new.used[0] = used
        index_nodes(new, self._check_stop)
        self.table = new

    def _children(self, nodes: int | Nodes) -> Nodes:
        return self.table.words.reshape(-1, SLOT)[nodes, :4]

    def _joined(self, quadrants: Nodes, level: int) -> Root:
        name = np.zeros(1, np.int32)
        add_nodes(self.table, np.array([quadrants]), name)
        return self.pin(int(name[0]), level)


def _joined_leaves(sixteens: levels.Leaves) -> Nodes:
    """Join a tree's 8x8 leaves, given by quadrant and quadrant again, into leaves of 32 rows."""
    lines = sixteens.view(np.uint8).reshape(-1, 2, 2, 2, 2, 8).transpose(0, 1, 3, 5, 2, 4)
    return lines.reshape(-1, 4 * LEAF_ROWS).view(np.int32)


def _split_leaves(rows: Nodes) -> levels.Leaves:
    lines = rows.view(np.uint8).reshape(-1, 2, 2, 8, 2, 2).transpose(0, 1, 4, 2, 5, 3)
    return lines.reshape(-1).view(np.uint64)


def _without_empties(nodes: NDArray[Item]) -> tuple[NDArray[Item], levels.Branches]:
    """Keep the first node, which is empty, and the live ones. Also gives each one's new index."""
    alive = np.bitwise_or.reduce(nodes.reshape(len(nodes), -1), axis=1) != 0
    renamed = np.cumsum(alive, dtype=np.uint32) * alive
    alive[0] = True
    return nodes[alive], renamed
