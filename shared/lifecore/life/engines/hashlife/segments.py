"""A tube that runs along x, cut into a binary tree of lengths, with each distinct one kept once."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from weakref import WeakValueDictionary

import numpy as np

from lifecore.life.cells import levels
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, combined, weight
from lifecore.life.cells.geometry import Box, around
from lifecore.life.cells.multistate import (
    bitmaps,
    cropped,
    from_planes,
    from_shared_tree,
    shared_tree,
)
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import Tree, in_cells, level_around
from lifecore.life.engines.memory import check_box
from lifecore.life.engines.pieces import pieces
from lifecore.life.limits import Limits
from lifecore.life.stopping import CheckStop

LEAF_LEVEL = 8
LEAF_LENGTH = 1 << LEAF_LEVEL
_SEGMENT_BYTES = 900  # The object, its box and its entry in the table.

# One column of a quadtree's nodes: the row and the index of each that is not empty.
Band = tuple[tuple[int, int], ...]
Window = Callable[[Box], Cells]  # It gives bitmaps of exactly that box.


@dataclass(frozen=True, eq=False)
class Segment:
    """The tube from x = 0 to 2^level: a leaf has `planes`, and any other has two halves.

    An empty segment is None.
    """

    bounds: Box
    digest: int
    squares: int
    west: "Segment | None" = None
    east: "Segment | None" = None
    planes: tuple[Bitmap, ...] = ()


def halves(segment: Segment | None) -> tuple[Segment | None, Segment | None]:
    return (segment.west, segment.east) if segment else (None, None)


class Segments:
    """Makes segments, and forgets each when nothing else refers to it."""

    def __init__(self, planes: int, limits: Limits, check_stop: CheckStop) -> None:
        self._planes, self._limits, self._check_stop = planes, limits, check_stop
        self._known: WeakValueDictionary[object, Segment] = WeakValueDictionary()
        self.bytes_made = 0

    def bytes_held(self) -> int:
        return sum(map(_size, self._known.values()))

    def leaf(self, cells: Cells, box: Box) -> Segment | None:
        """Return the cells of bitmaps in a box that is one leaf long."""
        parts = bitmaps(cells, box, self._planes)
        bounds = from_planes(parts).bounds().moved(-box.left)
        if not bounds.area:
            return None
        packed = b"".join(
            part.words[bounds.top - box.top :][: bounds.height].tobytes()
            for part in parts[: self._planes]
        )
        key = (bounds.top, packed)
        if segment := self._known.get(key):
            return segment
        words = np.frombuffer(packed, np.uint64).reshape(self._planes, bounds.height, -1)
        planes = tuple(Bitmap(Box(0, bounds.top, LEAF_LENGTH, bounds.height), w) for w in words)
        squares = -(-bounds.width // 128) * -(-bounds.height // 128)
        digest = combined(plane.digest() for plane in planes)
        return self._add(key, Segment(bounds, digest, squares, planes=planes))

    def join(self, west: Segment | None, east: Segment | None, level: int) -> Segment | None:
        """Return the segment of that level with these halves."""
        if not (west or east):
            return None
        if segment := self._known.get((west, east)):
            return segment
        boxes, digest, squares = [], 0, 0
        for half, x in ((west, 0), (east, 1 << level - 1)):
            if half:
                boxes.append(half.bounds.moved(x))
                digest += half.digest * _shift(x)
                squares += half.squares
        return self._add((west, east), Segment(around(boxes), digest % PRIME, squares, west, east))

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

    def from_tree(self, cells: Cells) -> tuple[Segment | None, int]:
        """Return the cells of trees as a segment centred on x = 0, and its level."""
        top = max(level_around(cells.bounds()), LEAF_LEVEL + 1)
        _, branches = shared_tree(from_planes(each.canonical() for each in trees(cells)))
        branches = levels.resized(branches, top - levels.LEAF_LEVEL)
        nw, ne, sw, se = branches[-1][-1].tolist()
        west, east = (_band([(-1, north), (0, south)]) for north, south in ((nw, sw), (ne, se)))
        # Each distinct band, and a column where it is found.
        places, splits = {west: -1, east: 0}, []
        for level in range(top - 1, LEAF_LEVEL, -1):
            split = {}
            for band in places:
                self._check_stop()
                split[band] = _split(band, branches[level - levels.LEAF_LEVEL - 1])
            places = {
                half: 2 * column + side
                for band, column in places.items()
                for side, half in enumerate(split[band])
            }
            splits.append(split)
        made = {band: self._leaf_of(cells, band, column) for band, column in places.items()}
        for level, split in enumerate(splits[::-1], LEAF_LEVEL + 1):
            made = {band: self.join(made[a], made[b], level) for band, (a, b) in split.items()}
        return self.join(made[west], made[east], top), top

    def _leaf_of(self, cells: Cells, band: Band, column: int) -> Segment | None:
        if not band:
            return None
        box = in_cells(Box(column, band[0][0], 1, band[-1][0] + 1 - band[0][0]), LEAF_LEVEL)
        return self._leaf_in(partial(cropped, cells), box)

    def _leaf_in(self, window: Window, box: Box) -> Segment | None:
        self._check_stop()
        check_box(box, self._limits, self._planes)
        planes = [Bitmap.empty(box) for _ in range(self._planes)]
        for piece in pieces(box, self._check_stop):
            for plane, part in zip(planes, bitmaps(window(piece), piece), strict=False):
                plane.paste(part)
        return self.leaf(from_planes(planes), box)

    def _add(self, key: object, segment: Segment) -> Segment:
        self._check_stop()
        self._known[key] = segment
        self.bytes_made += _size(segment)
        return segment


def trees(cells: Cells) -> list[Tree]:
    """Return the planes if they are trees, and else none."""
    return [plane for plane in cells.planes if isinstance(plane, Tree)]


def to_bitmaps(root: Segment | None, level: int, count: int, box: Box) -> Cells:
    """Return the cells in a box of a segment centred on x = 0."""
    left, right = box.left // LEAF_LENGTH, -(-box.right // LEAF_LENGTH)
    whole = Box(left * LEAF_LENGTH, box.top, (right - left) * LEAF_LENGTH, box.height)
    planes = [Bitmap.empty(whole) for _ in range(count)]
    stack = [(root, level, -(1 << level - 1))]
    while stack:
        segment, level, x = stack.pop()
        if not (segment and segment.bounds.moved(x).overlap(box).area):
            continue
        for plane, part in zip(planes, segment.planes, strict=False):
            plane.paste(Bitmap(part.box.moved(x), part.words))
        if not segment.planes:
            stack += [(segment.west, level - 1, x), (segment.east, level - 1, x + (1 << level - 1))]
    return from_planes(plane.window(box) for plane in planes)


def to_tree(root: Segment | None, level: int, count: int, limits: Limits) -> Cells:
    """Return the cells of a segment centred on x = 0. Its level must reach across the cells too."""
    layers = [{half: None for half in halves(root) if half}]
    for _ in range(LEAF_LEVEL + 1, level):
        layers.append({half: None for segment in layers[-1] for half in halves(segment) if half})
    (squares, lower), bands = _leaf_bands(list(layers.pop()), count, limits)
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
    return from_shared_tree(squares, (*lower, *upper, np.array(top, np.uint32)))


def _leaf_bands(
    leaves: list[Segment], count: int, limits: Limits
) -> tuple[levels.Parts, dict[Segment, Band]]:
    """Return one tree of all the leaves, side by side, and the nodes that make up each."""
    lifts = [leaf.bounds.top - 1 >> LEAF_LEVEL for leaf in leaves]
    tops = [(leaf.bounds.top - 1) % LEAF_LENGTH for leaf in leaves]
    height = max(
        (top + leaf.bounds.height for top, leaf in zip(tops, leaves, strict=True)), default=0
    )
    box = Box(0, 1, len(leaves) * LEAF_LENGTH, height)
    check_box(box, limits, count)
    strips = [Bitmap.empty(box) for _ in range(count)]
    for column, (top, leaf) in enumerate(zip(tops, leaves, strict=True)):
        place = Box(column * LEAF_LENGTH, 1 + top, LEAF_LENGTH, leaf.bounds.height)
        for strip, part in zip(strips, leaf.planes, strict=True):
            strip.paste(Bitmap(place, part.words))
    squares, branches = shared_tree(from_planes(strips))
    depth = LEAF_LEVEL - levels.LEAF_LEVEL
    branches = levels.resized(branches, max(len(branches), depth + 1))
    tree = Tree(np.bitwise_or.reduce(squares), branches)
    _, columns, rows, nodes = tree.cover(box, LEAF_LEVEL)
    bands: dict[Segment, Band] = dict.fromkeys(leaves, ())
    for column, row, node in zip(columns.tolist(), rows.tolist(), nodes.tolist(), strict=True):
        bands[leaves[column]] += ((row + lifts[column], node),)
    return (squares, branches[:depth]), bands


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
    return _SEGMENT_BYTES + sum(plane.words.nbytes for plane in segment.planes)


@cache
def _shift(x: int) -> int:
    return weight(x, 0)
