"""The node table's garbage collector: mark, then compact."""

from lifecore.life.compiled import compiled, inlined
from lifecore.life.engines.hashlife.instructions import Pointer, pointer
from lifecore.life.engines.hashlife.leaves import SLOT
from lifecore.life.engines.hashlife.node_table import (
    BRANCH,
    FULL_FUTURE,
    KIND,
    LEAF,
    MARKED,
    PART_TAG,
    REUSED,
    UNKNOWN,
    Nodes,
    NodeTable,
    View,
    index_nodes,
    spans,
    view_of,
)
from lifecore.life.stopping import CheckStop

# What a collection tries to keep, in turn: how much of the table's reused branches, in sixteenths,
# and how many futures deep.
_RETENTIONS = ((16, 2), (8, 2), (4, 2), (2, 2), (1, 2), (0, 2), (0, 0))


def collect(table: NodeTable, pinned: Nodes, held: Nodes, check_stop: CheckStop) -> None:
    """Drop the nodes that neither array leads to, close the gaps, and rename those in the arrays.

    As far as a third of the table stays free, it also keeps the futures of what it keeps, and the
    branches whose futures were reused since the last collection, the newest first. Nodes move in
    one piece of work that cannot be stopped, so a stop never leaves them half renamed.
    """

    def mark(futures: bool) -> int:
        return sum(_mark_span(table, *span, futures) for span in spans(table, check_stop))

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
        kind = view.kinds[node] & ~MARKED
        view.kinds[node] = kind | MARKED if kind & REUSED and node >= first_kept else kind
    for roots in (pinned, held):
        for node in roots:
            view.kinds[node] |= MARKED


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
        kind = view.kinds[node] & ~REUSED
        if kind == MARKED | LEAF:
            slots += view.leaf_slots
        elif kind == MARKED | BRANCH:
            slots += 1
            for word in range(PART_TAG if futures else FULL_FUTURE):
                view.kinds[max(view.words[SLOT * node + word], 0)] |= MARKED
    return slots


@inlined
def _close_gaps(view: View, renamed: Pointer) -> None:
    used = view.leaf_slots
    view.kinds[0] = renamed[0] = 0
    for node in range(1, view.used[0]):
        renamed[node] = UNKNOWN
        if view.kinds[node] & MARKED:
            renamed[node] = used
            used += view.leaf_slots if view.kinds[node] & LEAF else 1
    for node in range(1, view.used[0]):
        kind, view.kinds[node] = view.kinds[node] & KIND, 0
        if renamed[node] != UNKNOWN:
            old, new = pointer(view.words, SLOT * node), pointer(view.words, SLOT * renamed[node])
            view.kinds[renamed[node]] = kind
            for word in range(SLOT * view.leaf_slots if kind == LEAF else SLOT):
                is_name = kind == BRANCH and word < PART_TAG and old[word] != UNKNOWN
                new[word] = renamed[old[word]] if is_name else old[word]
    view.used[0], view.used[1] = used, 0
