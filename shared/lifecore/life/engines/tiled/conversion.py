"""Cells to and from batches of bitmaps: pieces of a large bitmap, or a quadtree's 64x64 nodes."""

from collections.abc import Callable, Iterator

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.levels import LEAF_LEVEL, Branches, Places, stack
from lifecore.life.cells.multistate import from_shared_tree
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree
from lifecore.life.engines.tiled.copying import Corners

NODE_LEVEL = 6

_BATCH_WORDS = 1 << 17  # So that temporary arrays stay small, and the work can be stopped.
_BATCH_NODES = _BATCH_WORDS // 64
# A node's bytes go by the binary digits of a leaf's row, its line, and the digits of its column.
_TO_QUADRANTS = (0, 1, 5, 2, 6, 3, 7, 4)


def batches(plane: Cells, nodes: Box) -> Iterator[tuple[Words, Corners]]:
    """Yield two-state cells as bitmaps and their corners, counted from that of the box.

    The box holds all the cells, and is of whole nodes.
    """
    if isinstance(plane, Tree):
        yield from _nodes_of(plane.at_level(max(plane.level, NODE_LEVEL + 1)), nodes)
        return
    bitmap = plane if isinstance(plane, Bitmap) else plane.window(nodes)
    seen = bitmap.part_around(nodes)
    left, top = seen.box.left - nodes.left, seen.box.top - nodes.top
    for row, word, words in seen.chunks(_BATCH_WORDS) if seen.box.area else ():
        yield np.ascontiguousarray(words)[None], np.array([[left + 64 * word, top + row]])


def _nodes_of(tree: Tree, box: Box) -> Iterator[tuple[Words, Corners]]:
    _, columns, rows, nodes = tree.cover(box, NODE_LEVEL)
    order = np.lexsort((columns, rows))
    for start in range(0, len(order), _BATCH_NODES):
        batch = order[start : start + _BATCH_NODES]
        below = nodes[batch]
        for branches in tree.levels[NODE_LEVEL - LEAF_LEVEL - 1 :: -1]:
            below = branches.take(below, axis=0)
        lines = tree.leaves[below].view(np.uint8).reshape(-1, 2, 2, 2, 2, 2, 2, 8)
        words = lines.transpose(np.argsort(_TO_QUADRANTS)).reshape(-1, 64, 8).view(np.uint64)
        yield words, 64 * np.stack((columns[batch], rows[batch]), axis=1)


def count_squares(plane: Cells) -> int:
    """Return about how many aligned squares of 128x128 hold one of the two-state cells."""
    if not isinstance(plane, Tree):
        box = plane.box if isinstance(plane, Bitmap) else plane.bounds()
        return min((box.width // 128 + 1) * (box.height // 128 + 1), plane.population())
    counts = (plane.leaves != 0).astype(np.float64)
    for level, branches in enumerate(plane.levels, LEAF_LEVEL + 1):
        nw, ne, sw, se = counts.take(branches).T
        counts = np.minimum(nw + ne + sw + se, 1 if level <= NODE_LEVEL + 1 else 2**62)
    return int(counts[-1])


def as_trees(
    read: Callable[[Corners], Words],
    planes: int,
    columns: Places,
    rows: Places,
    origin: tuple[int, int],
) -> Cells:
    """Return trees of the nodes in those places, which count from the node at `origin`.

    `read` gives the words of some nodes, by plane, node and row, from their columns and rows.
    """
    # Room for every leaf, of which only the part that is written takes memory.
    leaves, used = np.zeros((planes, 1 + 64 * len(rows)), np.uint64), 1
    names, places = np.zeros(64 * len(rows), np.uint32), np.stack((columns, rows), axis=1)
    for start in range(0, len(rows), _BATCH_NODES):
        lines = read(places[start : start + _BATCH_NODES]).view(np.uint8)
        lines = lines.reshape(-1, 2, 2, 2, 8, 2, 2, 2).transpose(_TO_QUADRANTS)
        batch = lines.reshape(planes, -1).view(np.uint64)
        live = np.flatnonzero(batch.any(axis=0))
        leaves[:, used : used + len(live)] = batch[:, live]
        names[64 * start + live] = np.arange(used, used + len(live))
        used += len(live)
    levels: list[Branches] = []
    for _ in range(LEAF_LEVEL, NODE_LEVEL):
        branches = names.reshape(-1, 4)
        is_live = (branches != 0).view(np.uint32)[:, 0] != 0
        levels.append(np.concatenate((np.zeros((1, 4), np.uint32), branches[is_live])))
        names = np.cumsum(is_live, dtype=np.uint32) * is_live
    _, upper = stack(np.zeros(0, np.uint64), columns[is_live], rows[is_live], origin)
    return from_shared_tree(leaves[:, :used], (*levels, *upper))
