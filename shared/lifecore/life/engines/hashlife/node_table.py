"""The node table, which holds each distinct HashLife node once.

A node is named by the slot where it starts. A slot is eight 32-bit words. A leaf takes as many as
its shape needs. A branch takes one: its nw, ne, sw and se children, then the futures worked out
for it. Slot 0 starts a leaf of zeros, and is the empty node of every level. A node always comes
after its children.

The index is a hash table with linear probing. An entry is a node's name, and in the bits above
that a tag from its hash, so that a wrong entry seldom costs a look at the node.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.compiled import compiled, inlined
from lifecore.life.engines.hashlife.instructions import (
    Pointer,
    high_product,
    pointer,
    prefetch,
    slot_hash,
    slots_differ,
)
from lifecore.life.engines.hashlife.leaves import SLOT, LeafShape
from lifecore.life.stopping import CheckStop

Nodes = NDArray[np.int32]

FULL_FUTURE, PART_FUTURE, PART_TAG, NOTE = 4, 5, 6, 7
UNKNOWN = -1

RECORD, _SLOTS_PER_RECORD = 8, 16
# A slot's words, its kind, two entries of the index, and its share of the records.
SLOT_BYTES = 4 * SLOT + 1 + 2 * 4 + 8 * RECORD // _SLOTS_PER_RECORD
MAX_SLOTS = 1 << 30
_SLOTS_BETWEEN_CHECKS = 1 << 20
_LOOKAHEAD = 24
BRANCH, LEAF, MARKED, REUSED = 1, 2, 4, 8
KIND = BRANCH | LEAF


class NodeTable(NamedTuple):
    words: NDArray[np.int32]
    kinds: NDArray[np.uint8]
    entries: NDArray[np.int32]
    records: NDArray[np.int64]  # Cached statistics. A branch's NOTE points into them.
    used: NDArray[np.int64]  # How many slots, and how many records.
    leaf: LeafShape


class View(NamedTuple):
    """A table as compiled code sees it."""

    words: Pointer
    kinds: Pointer
    entries: Pointer
    used: Pointer
    size: int
    names: int  # The bits of an entry that are not its tag.
    leaf_slots: int


def new_table(slots: int, leaf: LeafShape) -> NodeTable:
    block = np.empty(SLOT * slots + 16, np.int32)
    words = block[-block.ctypes.data % 64 // 4 :][: SLOT * slots]
    words[: SLOT * leaf.slots] = 0
    kinds, entries = np.zeros(slots, np.uint8), np.zeros(2 * slots, np.int32)
    records = np.empty((slots // _SLOTS_PER_RECORD + 2, RECORD), np.int64)
    return NodeTable(words, kinds, entries, records, np.array([leaf.slots, 0], np.int64), leaf)


def with_more_records(table: NodeTable) -> NodeTable:
    """Return a view of the same nodes with twice the records, all unused. Add no node to it."""
    records = np.empty((2 * len(table.records), RECORD), np.int64)
    return table._replace(records=records, used=np.array([table.used[0], 0], np.int64))


@inlined
def view_of(table: NodeTable) -> View:
    names = 1
    while names < len(table.kinds):
        names = 2 * names + 1
    words, kinds, entries = (
        pointer(table.words, 0),
        pointer(table.kinds, 0),
        pointer(table.entries, 0),
    )
    used = pointer(table.used, 0)
    return View(words, kinds, entries, used, len(table.entries), names, table.leaf.slots)


@inlined
def branch_hash(children: Pointer) -> int:
    mixed = children[0] * 0x1E3779B97F4A7C15 + children[1] * 0x3F58476D1CE4E5B9
    mixed += children[2] * 0x14D049BB133111EB + children[3] * 0x2545F4914F6CDD1D
    return (mixed ^ mixed >> 32) * 0x5851F42D4C957F2D


@inlined
def leaf_hash(view: View, rows: Pointer) -> int:
    """Return a hash that is 0 for the empty leaf."""
    mixed = 0
    for slot in range(view.leaf_slots):
        mixed = mixed * 0x2545F4914F6CDD1D + slot_hash(pointer(rows, SLOT * slot))
    return (mixed ^ mixed >> 32) * 0x5851F42D4C957F2D


@inlined
def _is_leaf_of(view: View, node: int, rows: Pointer) -> bool:
    differ = False
    for slot in range(view.leaf_slots):
        differ |= slots_differ(
            pointer(rows, SLOT * slot), pointer(view.words, SLOT * (node + slot))
        )
    return not differ


@inlined
def home(view: View, hashed: int) -> int:
    """Return where in the index a search starts."""
    return int(high_product(hashed, view.size))


@inlined
def _after(view: View, place: int) -> int:
    return place + 1 if place + 1 < view.size else 0


@inlined
def _tag(view: View, hashed: int, kind: int) -> int:
    """Return an entry's tag, whose sign tells a leaf from a branch."""
    return (hashed >> 8 & 0x7FFFFFFF | -(kind == LEAF) << 31) & ~view.names


@inlined
def branch(view: View, children: Pointer, hashed: int) -> int:
    """Return the branch with these children, made if it is new."""
    if not children[0] | children[1] | children[2] | children[3]:
        return 0
    place, tag = home(view, hashed), _tag(view, hashed, BRANCH)
    while view.entries[place]:
        entry = view.entries[place]
        if entry & ~view.names == tag:
            known = pointer(view.words, SLOT * (entry ^ tag))
            north = known[0] ^ children[0] | known[1] ^ children[1]
            if not north | known[2] ^ children[2] | known[3] ^ children[3]:
                return entry ^ tag
        place = _after(view, place)
    node = view.used[0]
    words = pointer(view.words, SLOT * node)
    for word in range(4):
        words[word] = children[word]
    words[FULL_FUTURE] = words[PART_FUTURE] = UNKNOWN
    words[PART_TAG] = words[NOTE] = 0
    view.entries[place], view.kinds[node], view.used[0] = tag | node, BRANCH, node + 1
    return node


@inlined
def leaf(view: View, rows: Pointer) -> int:
    """Return the leaf with these rows, made if it is new."""
    hashed = leaf_hash(view, rows)
    if not hashed and _is_leaf_of(view, 0, rows):
        return 0
    place, tag = home(view, hashed), _tag(view, hashed, LEAF)
    while view.entries[place]:
        entry = view.entries[place]
        if entry & ~view.names == tag and _is_leaf_of(view, entry ^ tag, rows):
            return entry ^ tag
        place = _after(view, place)
    node = view.used[0]
    for word in range(SLOT * view.leaf_slots):
        view.words[SLOT * node + word] = rows[word]
    view.entries[place], view.kinds[node], view.used[0] = tag | node, LEAF, node + view.leaf_slots
    return node


@inlined
def note_reuse(view: View, node: int) -> None:
    view.kinds[node] = BRANCH | REUSED


@compiled
def add_nodes(table: NodeTable, contents: Nodes, names: Nodes, are_leaves: bool) -> None:
    """Name each row of `contents`: four children, or the rows of a leaf. There must be room."""
    view, width = view_of(table), contents.shape[1]
    for index in range(len(names)):
        words = pointer(contents, index * width)
        names[index] = leaf(view, words) if are_leaves else branch(view, words, branch_hash(words))


def index_nodes(table: NodeTable, check_stop: CheckStop) -> None:
    """Enter every node in an index that is still empty.

    If it is stopped, the nodes that it missed stay sound, but may come to be stored twice.
    """
    for start, stop in spans(table, check_stop):
        _index_span(table, start, stop)


def spans(table: NodeTable, check_stop: CheckStop) -> Iterator[tuple[int, int]]:
    """Yield the used slots as ranges, the last first, with a check before each."""
    for stop in range(int(table.used[0]), 0, -_SLOTS_BETWEEN_CHECKS):
        check_stop()
        yield max(stop - _SLOTS_BETWEEN_CHECKS, 0), stop


@compiled
def _index_span(table: NodeTable, start: int, stop: int) -> None:
    view = view_of(table)
    for ahead in range(start, stop + _LOOKAHEAD):
        # Each node's place is fetched some turns early, so that the cache misses overlap.
        if ahead < stop and view.kinds[ahead] & BRANCH:
            prefetch(
                pointer(view.entries, home(view, branch_hash(pointer(view.words, SLOT * ahead))))
            )
        node = ahead - _LOOKAHEAD
        kind = view.kinds[node] & KIND if node >= start else 0
        if kind:
            words = pointer(view.words, SLOT * node)
            hashed = leaf_hash(view, words) if kind == LEAF else branch_hash(words)
            place = home(view, hashed)
            while view.entries[place]:
                place = _after(view, place)
            view.entries[place] = _tag(view, hashed, kind) | node
