"""The node table, which holds each distinct HashLife node once, and its garbage collector.

A node is named by the slot where it starts. A slot is eight 32-bit words. A leaf, 32 rows of 32
cells, takes four slots. A branch takes one: its nw, ne, sw and se children, then the futures
worked out for it. Slot 0 holds zeros, and is the empty node of every level. A node always comes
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
    leaf_hash,
    pointer,
    same_leaf,
)
from lifecore.life.stopping import CheckStop

Nodes = NDArray[np.int32]

LEAF_LEVEL = 5
SLOT, LEAF_SLOTS, LEAF_ROWS = 8, 4, 32
FULL_FUTURE, PART_FUTURE, PART_TAG, NOTE = 4, 5, 6, 7
UNKNOWN = -1

RECORD, _SLOTS_PER_RECORD = 12, 16
# A slot's words, its kind, two entries of the index, and its share of the records.
SLOT_BYTES = 4 * SLOT + 1 + 2 * 4 + 8 * RECORD // _SLOTS_PER_RECORD
MAX_SLOTS = 1 << 30
_SLOTS_BETWEEN_CHECKS = 1 << 20
_BRANCH, _LEAF, _MARKED, _REUSED = 1, 2, 4, 8
_KIND = _BRANCH | _LEAF
# What a collection tries to keep, in turn: how much of the table's reused branches, in sixteenths,
# and how many futures deep.
_RETENTIONS = ((16, 2), (8, 2), (4, 2), (2, 2), (1, 2), (0, 2), (0, 0))


class NodeTable(NamedTuple):
    words: NDArray[np.int32]
    kinds: NDArray[np.uint8]
    entries: NDArray[np.int32]
    records: NDArray[np.int64]  # Cached statistics. A branch's NOTE points into them.
    used: NDArray[np.int64]  # How many slots, and how many records.


class View(NamedTuple):
    """A table as compiled code sees it."""

    words: Pointer
    kinds: Pointer
    entries: Pointer
    used: Pointer
    size: int
    names: int  # The bits of an entry that are not its tag.


def new_table(slots: int) -> NodeTable:
    block = np.empty(SLOT * slots + 16, np.int32)
    words = block[-block.ctypes.data % 64 // 4 :][: SLOT * slots]
    words[: SLOT * LEAF_SLOTS] = 0
    kinds, entries = np.zeros(slots, np.uint8), np.zeros(2 * slots, np.int32)
    records = np.empty((slots // _SLOTS_PER_RECORD + 2, RECORD), np.int64)
    return NodeTable(words, kinds, entries, records, np.array([LEAF_SLOTS, 0], np.int64))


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
    return View(words, kinds, entries, pointer(table.used, 0), len(table.entries), names)


@inlined
def branch_hash(children: Pointer) -> int:
    mixed = children[0] * 0x1E3779B97F4A7C15 + children[1] * 0x3F58476D1CE4E5B9
    mixed += children[2] * 0x14D049BB133111EB + children[3] * 0x2545F4914F6CDD1D
    return (mixed ^ mixed >> 32) * 0x5851F42D4C957F2D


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
    return (hashed >> 8 & 0x7FFFFFFF | -(kind == _LEAF) << 31) & ~view.names


@inlined
def branch(view: View, children: Pointer, hashed: int) -> int:
    """Return the branch with these children, made if it is new."""
    if not children[0] | children[1] | children[2] | children[3]:
        return 0
    place, tag = home(view, hashed), _tag(view, hashed, _BRANCH)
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
    view.entries[place], view.kinds[node], view.used[0] = tag | node, _BRANCH, node + 1
    return node


@inlined
def leaf(view: View, rows: Pointer, hashed: int) -> int:
    """Return the leaf with these rows, made if it is new."""
    if not hashed and same_leaf(rows, view.words):
        return 0
    place, tag = home(view, hashed), _tag(view, hashed, _LEAF)
    while view.entries[place]:
        entry = view.entries[place]
        if entry & ~view.names == tag and same_leaf(
            rows, pointer(view.words, SLOT * (entry ^ tag))
        ):
            return entry ^ tag
        place = _after(view, place)
    node = view.used[0]
    for row in range(LEAF_ROWS):
        view.words[SLOT * node + row] = rows[row]
    view.entries[place], view.kinds[node], view.used[0] = tag | node, _LEAF, node + LEAF_SLOTS
    return node


@inlined
def note_reuse(view: View, node: int) -> None:
    view.kinds[node] = _BRANCH | _REUSED


@compiled
def add_nodes(table: NodeTable, contents: Nodes, names: Nodes) -> None:
    """Name each row of `contents`: four children, or the rows of a leaf. There must be room."""
    view, width = view_of(table), contents.shape[1]
    for index in range(len(names)):
        words = pointer(contents, index * width)
        if width == LEAF_ROWS:
            names[index] = leaf(view, words, leaf_hash(words))
        else:
            names[index] = branch(view, words, branch_hash(words))


def index_nodes(table: NodeTable, check_stop: CheckStop) -> None:
    """Enter every node in an index that is still empty.

    If it is stopped, the nodes that it missed stay sound, but may come to be stored twice.
    """
    for start, stop in _spans(table, check_stop):
        _index_span(table, start, stop)


def _spans(table: NodeTable, check_stop: CheckStop) -> Iterator[tuple[int, int]]:
    """Yield the used slots as ranges, the last first, with a check before each."""
    for stop in range(int(table.used[0]), 0, -_SLOTS_BETWEEN_CHECKS):
        check_stop()
        yield max(stop - _SLOTS_BETWEEN_CHECKS, 0), stop


@compiled
def _index_span(table: NodeTable, start: int, stop: int) -> None:
    view = view_of(table)
    for node in range(start, stop):
        kind = view.kinds[node] & _KIND
        if kind:
            words = pointer(view.words, SLOT * node)
            hashed = leaf_hash(words) if kind == _LEAF else branch_hash(words)
            place = home(view, hashed)
            while view.entries[place]:
                place = _after(view, place)
            view.entries[place] = _tag(view, hashed, kind) | node


def collect(table: NodeTable, pinned: Nodes, held: Nodes, check_stop: CheckStop) -> None:
    """Drop the nodes that neither array leads to, close the gaps, and rename those in the arrays.

    As far as a third of the table stays free, it also keeps the futures of what it keeps, and the
    branches whose futures were reused since the last collection, the newest first. Nodes move in
    one piece of work that cannot be stopped, so a stop never leaves them half renamed.
    """

    def mark(futures: bool) -> int:
        return sum(_mark_span(table, *span, futures) for span in _spans(table, check_stop))

    used = int(table.used[0])
    for sixteenths, future_depth in _RETENTIONS:
        _mark_roots(table, pinned, held, used - used * sixteenths // 16)
        for _ in range(future_depth):
            mark(futures=True)
        if mark(futures=False) <= len(table.kinds) * 2 // 3:
            break
    _compact(table, pinned, held)
    index_nodes(table, check_stop)


@compiled
def _mark_roots(table: NodeTable, pinned: Nodes, held: Nodes, first_kept: int) -> None:
    """Mark only the nodes in the arrays, and the reused branches from slot `first_kept` on."""
    view = view_of(table)
    for node in range(view.used[0]):
        kind = view.kinds[node] & ~_MARKED
        view.kinds[node] = kind | _MARKED if kind & _REUSED and node >= first_kept else kind
    for roots in (pinned, held):
        for node in roots:
            view.kinds[node] |= _MARKED


@compiled
def _compact(table: NodeTable, pinned: Nodes, held: Nodes) -> None:
    """Move the marked nodes together, rename those in the arrays, and empty the index."""
    view = view_of(table)
    renamed = view.entries  # The index is made anew, so it can hold the new names meanwhile.
    _close_gaps(view, renamed)
    for roots in (pinned, held):
        for index in range(len(roots)):
            roots[index] = renamed[roots[index]]
    for place in range(view.size):
        view.entries[place] = 0


@compiled
def _mark_span(table: NodeTable, start: int, stop: int, futures: bool) -> int:
    """Pass the marks of these slots down to their children, and return how many are marked."""
    view, slots = view_of(table), 0
    for node in range(stop - 1, start - 1, -1):
        kind = view.kinds[node] & ~_REUSED
        if kind == _MARKED | _LEAF:
            slots += LEAF_SLOTS
        elif kind == _MARKED | _BRANCH:
            slots += 1
            for word in range(PART_TAG if futures else FULL_FUTURE):
                view.kinds[max(view.words[SLOT * node + word], 0)] |= _MARKED
    return slots


@inlined
def _close_gaps(view: View, renamed: Pointer) -> None:
    used = LEAF_SLOTS
    view.kinds[0] = renamed[0] = 0
    for node in range(1, view.used[0]):
        renamed[node] = UNKNOWN
        if view.kinds[node] & _MARKED:
            renamed[node] = used
            used += LEAF_SLOTS if view.kinds[node] & _LEAF else 1
    for node in range(1, view.used[0]):
        kind, view.kinds[node] = view.kinds[node] & _KIND, 0
        if renamed[node] != UNKNOWN:
            old, new = pointer(view.words, SLOT * node), pointer(view.words, SLOT * renamed[node])
            view.kinds[renamed[node]] = kind
            for word in range(LEAF_ROWS if kind == _LEAF else SLOT):
                is_name = kind == _BRANCH and word < PART_TAG and old[word] != UNKNOWN
                new[word] = renamed[old[word]] if is_name else old[word]
    view.used[0], view.used[1] = used, 0
