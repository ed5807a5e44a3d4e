"""HashLife's nodes as Python sees them: a table that grows to a limit and is then collected."""

import weakref
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lifecore.life.engines.hashlife.collector import collect
from lifecore.life.engines.hashlife.leaves import SLOT, LeafShape
from lifecore.life.engines.hashlife.node_table import (
    MAX_SLOTS,
    SLOT_BYTES,
    Nodes,
    add_nodes,
    index_nodes,
    new_table,
    with_more_records,
)
from lifecore.life.engines.hashlife.statistics import Statistics, statistics_of
from lifecore.life.engines.memory import out_of_memory, spare_bytes, table_bytes
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop

_FIRST_SLOTS = 1 << 14
_GROWTH = 4


@dataclass(frozen=True, eq=False)
class Root:
    """A pattern in a store, placed like a `Tree`. Its nodes last as long as this object does."""

    level: int
    pin: int


class Store:
    """Making room may rename nodes: keep names only in a `Root`, or in the array it is given."""

    def __init__(self, leaf: LeafShape, limits: Limits, check_stop: CheckStop) -> None:
        self._limits, self.check_stop = limits, check_stop
        self._most_slots = min(table_bytes(limits) // SLOT_BYTES, MAX_SLOTS)
        slots = max(self._most_slots, leaf.slots)
        while slots > _FIRST_SLOTS * _GROWTH:
            slots = -(-slots // _GROWTH)
        self.table = new_table(slots, leaf)
        self.collections = 0
        self._batch = min(self._most_slots // (16 * leaf.slots) + 1, _FIRST_SLOTS)
        self._pinned: Nodes = np.zeros(0, np.int32)
        # Polled, since a finalizer could swallow Ctrl-C.
        self._roots: dict[int, weakref.ref[Root]] = {}

    def make_room(self, slots: int, held: Nodes) -> None:
        while self._free_slots < slots and len(self.table.kinds) < self._most_slots:
            self._grow()
        if self._free_slots < slots:
            self._pinned[[pin for pin, root in self._roots.items() if not root()]] = 0
            collect(self.table, self._pinned, held, self.check_stop)
            self.collections += 1
            # With less than this to spare, nearly all the time would go on collecting.
            if self._free_slots < max(slots, self._most_slots // 8):
                raise out_of_memory(self._limits)

    def batches(self, count: int) -> Iterator[slice]:
        """Cut up new nodes, as there may be too little room for all until repeats are dropped."""
        for first in range(0, count, self._batch):
            self.check_stop()
            yield slice(first, min(first + self._batch, count))

    def check_spare(self, size: int) -> None:
        """Refuse that many bytes if they do not fit beside the table."""
        if size > spare_bytes(self._limits, SLOT_BYTES * len(self.table.kinds)):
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
        quadrants, corners = self.children(self.node(root)).copy(), np.zeros((4, 4), np.int32)
        for _ in range(root.level, level):
            corners.ravel()[3:13:3] = quadrants
            add_nodes(self.table, corners, quadrants, False)
        return self._joined(quadrants, level)

    def narrowed(self, root: Root) -> Root:
        """Return the same cells under the lowest root that holds them."""
        self.make_room(1, np.zeros(0, np.int32))
        quadrants, level = self.children(self.node(root)), root.level
        while level > self.table.leaf.level + 1:
            sixteen = self.children(quadrants).ravel()
            if np.count_nonzero(sixteen[3:13:3]) < np.count_nonzero(sixteen):
                break
            quadrants, level = sixteen[3:13:3].copy(), level - 1
        return self._joined(quadrants, level)

    def statistics(self, root: Root) -> Statistics:
        """Return those of a root that is not empty, and no higher than `HIGHEST_LEVEL`."""
        table = self.table
        while not (found := statistics_of(table, self.node(root), root.level, self.check_stop)):
            if len(table.kinds) < self._most_slots:
                self._grow()
                table = self.table
            else:
                self.check_spare(2 * table.records.nbytes)
                table = with_more_records(table)
        return found

    def children(self, nodes: int | Nodes) -> Nodes:
        return self.table.words.reshape(-1, SLOT)[nodes, :4]

    @property
    def _free_slots(self) -> int:
        return len(self.table.kinds) - int(self.table.used[0])

    def _grow(self) -> None:
        old, used = self.table, self.table.used[0]
        new = new_table(min(_GROWTH * len(old.kinds), self._most_slots), old.leaf)
        new.words[: SLOT * used], new.kinds[:used] = old.words[: SLOT * used], old.kinds[:used]
        new.used[0] = used
        index_nodes(new, self.check_stop)
        self.table = new

    def _joined(self, quadrants: Nodes, level: int) -> Root:
        name = np.zeros(1, np.int32)
        add_nodes(self.table, np.array([quadrants]), name, False)
        return self.pin(int(name[0]), level)
