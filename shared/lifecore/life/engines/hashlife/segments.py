"""A tube that runs along x, cut into a binary tree of lengths, with each distinct one kept once."""

from dataclasses import dataclass
from functools import cache
from weakref import WeakValueDictionary

import numpy as np

from lifecore.life.cells import levels
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, weight
from lifecore.life.cells.geometry import Box, around
from lifecore.life.cells.tree import Tree, in_cells
from lifecore.life.engines.memory import check_box
from lifecore.life.engines.pieces import Window, window_in_pieces
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop

LEAF_LEVEL = 8
LEAF_LENGTH = 1 << LEAF_LEVEL
_SEGMENT_BYTES = 900  # The object, its box and its entry in the table.

# One column of a quadtree's nodes: the row and the index of each that is not empty.
Band = tuple[tuple[int, int], ...]


@dataclass(frozen=True, eq=False)
class Segment:
    """The tube from x = 0 to 2^level: a leaf has `cells`, and any other has two halves.

    An empty segment is None.
    """

    bounds: Box
    digest: int
    west: "Segment | None" = None
    east: "Segment | None" = None
    cells: Bitmap | None = None


def halves(segment: Segment | None) -> tuple[Segment | None, Segment | None]:
    return (segment.west, segment.east) if segment else (None, None)


class Segments:
    """Makes segments, and forgets each when nothing else refers to it."""

    def __init__(self, limits: Limits, check_stop: CheckStop) -> None:
        self._limits, self._check_stop = limits, check_stop
        self._known: WeakValueDictionary[object, Segment] = WeakValueDictionary()
        self.bytes_made = 0

    def bytes_held(self) -> int:
        return sum(map(_size, self._known.values()))

    def leaf(self, bitmap: Bitmap, left: int) -> Segment | None:
        """Return the cells from x = `left` on, for one leaf's length."""
        part = bitmap.window(Box(left, bitmap.box.top, LEAF_LENGTH, bitmap.box.height))
        bounds = part.bounds().moved(-left)
        if not bounds.area:
            return None
        packed = part.words[bounds.top - part.box.top :][: bounds.height].tobytes()
        key = (bounds.top, packed)
        if segment := self._known.get(key):
            return segment
        words = np.frombuffer(packed, np.uint64).reshape(bounds.height, -1)
        cells = Bitmap(Box(0, bounds.top, LEAF_LENGTH, bounds.height), words)
        return self._add(key, Segment(bounds, cells.digest(), cells=cells))

    def join(self, west: Segment | None, east: Segment | None, level: int) -> Segment | None:
        """Return the segment of that level with these halves."""
        if not (west or east):
            return None
        if segment := self._known.get((west, east)):
            return segment
        boxes, digest = [], 0
        for half, x in ((west, 0), (east, 1 << level - 1)):
            if half:
                boxes.append(half.bounds.moved(x))
                digest += half.digest * _shift(x)
        return self._add((west, east), Segment(around(boxes), digest % PRIME, west, east))

    def from_windows(self, window: Window, bounds: Box) -> tuple[Segment | None, int]:
        """Return the cells in `bounds` as a segment centred on x = 0, and its level."""
        made: dict[int, Segment | None] = {}
        for column in range(bounds.left >> LEAF_LEVEL, -(-bounds.right >> LEAF_LEVEL)):
            box = Box(column << LEAF_LEVEL, bounds.top, LEAF_LENGTH, bounds.height)
            made[column] = self._leaf_in(window, box)
        level = LEAF_LEVEL + 1
        while made.keys() - {-1, 0}:
            made = {
                parent: self.join(made.get(2 * parent), made.get(2 * parent + 1), level)
                for parent in {column >> 1 for column in made}
            }
            level += 1
        return self.join(made.get(-1), made.get(0), level), level

    def from_tree(self, tree: Tree) -> tuple[Segment | None, int]:
        """Return the tree as a segment centred on x = 0, and its level."""
        tree = tree.canonical()
        tree = tree.at_level(max(tree.level, LEAF_LEVEL + 1))
        nw, ne, sw, se = tree.levels[-1][-1].tolist()
        west, east = (_band([(-1, north), (0, south)]) for north, south in ((nw, sw), (ne, se)))
        # Each distinct band, and a column where it is found.
        places, splits = {west: -1, east: 0}, []
        for level in range(tree.level - 1, LEAF_LEVEL, -1):
            split = {}
            for band in places:
                self._check_stop()
                split[band] = _split(band, tree.levels[level - levels.LEAF_LEVEL - 1])
            places = {
                half: 2 * column + side
                for band, column in places.items()
                for side, half in enumerate(split[band])
            }
            splits.append(split)
        made = {band: self._leaf_of(tree, band, column) for band, column in places.items()}
        for level, split in enumerate(splits[::-1], LEAF_LEVEL + 1):
            made = {band: self.join(made[a], made[b], level) for band, (a, b) in split.items()}
        return self.join(made[west], made[east], tree.level), tree.level

    def _leaf_of(self, tree: Tree, band: Band, column: int) -> Segment | None:
        if not band:
            return None
        box = in_cells(Box(column, band[0][0], 1, band[-1][0] + 1 - band[0][0]), LEAF_LEVEL)
        return self._leaf_in(tree.window, box)

    def _leaf_in(self, window: Window, box: Box) -> Segment | None:
        self._check_stop()
        check_box(box, self._limits)
        return self.leaf(window_in_pieces(window, box, self._check_stop), box.left)

    def _add(self, key: object, segment: Segment) -> Segment:
        self._check_stop()
        self._known[key] = segment
        self.bytes_made += _size(segment)
        return segment


def to_bitmap(root: Segment | None, level: int, box: Box) -> Bitmap:
    """Return the cells in a box of a segment centred on x = 0."""
    left, right = box.left // LEAF_LENGTH, -(-box.right // LEAF_LENGTH)
    bitmap = Bitmap.empty(
        Box(left * LEAF_LENGTH, box.top, (right - left) * LEAF_LENGTH, box.height)
    )
    stack = [(root, level, -(1 << level - 1))]
    while stack:
        segment, level, x = stack.pop()
        if not (segment and segment.bounds.moved(x).overlap(box).area):
            continue
        if segment.cells:
            bitmap.paste(Bitmap(segment.cells.box.moved(x), segment.cells.words))
        else:
            stack += [(segment.west, level - 1, x), (segment.east, level - 1, x + (1 << level - 1))]
    return bitmap.window(box)


def to_tree(root: Segment | None, level: int, limits: Limits) -> Tree:
    """Return the cells of a segment centred on x = 0. Its level must reach across the cells too."""
    layers = [{half: None for half in halves(root) if half}]
    for _ in range(LEAF_LEVEL + 1, level):
        layers.append({half: None for segment in layers[-1] for half in halves(segment) if half})
    base, bands = _leaf_bands(list(layers.pop()), limits)
    upper = []
    for layer in layers[::-1]:
        nodes, wider = [[0, 0, 0, 0]], {}
        for segment in layer:
            rows: dict[int, list[int]] = {}
            for side, half in enumerate(halves(segment)):
                for row, node in bands[half] if half else ():
                    rows.setdefault(row >> 1, [0, 0, 0, 0])[2 * (row & 1) + side] = node
            wider[segment] = tuple((row, len(nodes) + index) for index, row in enumerate(rows))
            nodes += rows.values()
        upper.append(np.array(nodes, np.uint32))
        bands = wider
    west, east = (dict(bands[half]) if half else {} for half in halves(root))
    top = [[0, 0, 0, 0], [side.get(row, 0) for row in (-1, 0) for side in (west, east)]]
    lower = base.levels[: LEAF_LEVEL - levels.LEAF_LEVEL]
    return Tree(base.leaves, (*lower, *upper, np.array(top, np.uint32)))


def _leaf_bands(leaves: list[Segment], limits: Limits) -> tuple[Tree, dict[Segment, Band]]:
    """Return one tree of all the leaves, side by side, and the nodes that make up each."""
    lifts = [leaf.bounds.top - 1 >> LEAF_LEVEL for leaf in leaves]
    tops = [(leaf.bounds.top - 1) % LEAF_LENGTH for leaf in leaves]
    height = max(
        (top + leaf.bounds.height for top, leaf in zip(tops, leaves, strict=True)), default=0
    )
    box = Box(0, 1, len(leaves) * LEAF_LENGTH, height)
    check_box(box, limits)
    strip = Bitmap.empty(box)
    by_leaf = strip.words.reshape(height, len(leaves), LEAF_LENGTH // 64)
    for column, (top, leaf) in enumerate(zip(tops, leaves, strict=True)):
        if leaf.cells:
            by_leaf[top : top + leaf.bounds.height, column] = leaf.cells.words
    tree = Tree.from_bitmap(strip)
    tree = tree.at_level(max(tree.level, LEAF_LEVEL + 1))
    _, columns, rows, nodes = tree.cover(box, LEAF_LEVEL)
    bands: dict[Segment, Band] = dict.fromkeys(leaves, ())
    for column, row, node in zip(columns.tolist(), rows.tolist(), nodes.tolist(), strict=True):
        bands[leaves[column]] += ((row + lifts[column], node),)
    return tree, bands


def _split(band: Band, branches: levels.Branches) -> tuple[Band, Band]:
    children = [(row, branches[node].tolist()) for row, node in band]
    west, east = (
        _band(
            [
                (2 * row + south, four[2 * south + side])
                for row, four in children
                for south in (0, 1)
            ]
        )
        for side in (0, 1)
    )
    return west, east


def _band(nodes: list[tuple[int, int]]) -> Band:
    return tuple((row, node) for row, node in nodes if node)


def _size(segment: Segment) -> int:
    return _SEGMENT_BYTES + (segment.cells.words.nbytes if segment.cells else 0)


@cache
def _shift(x: int) -> int:
    return weight(x, 0)
