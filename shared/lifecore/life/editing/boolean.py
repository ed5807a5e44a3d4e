"""Set operations on cells. A cell is in the set if its state is not 0.

With `in_place`, the result may be made in the first operand's memory, which spoils the operand.
"""

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words
from lifecore.life.cells.geometry import NOWHERE, Box, around
from lifecore.life.cells.multistate import MultiState, from_planes
from lifecore.life.cells.protocol import Cells
from lifecore.life.editing import trees

NOTHING = Bitmap.empty(NOWHERE)

_SMALL_AREA = 1 << 22
_AREA_A_CELL = 256  # A large bitmap that would be sparser than this becomes a tree.


def union(a: Cells, b: Cells, in_place: bool = False) -> Cells:
    """Return the cells of either. Where both are live, the state is b's."""
    count = max(len(a.planes), len(b.planes))
    if count > 1:
        a = difference(a, b, in_place)
    pairs = zip(_padded(a, count), _padded(b, count), strict=True)
    return from_planes(_added(ours, theirs, np.bitwise_or, in_place) for ours, theirs in pairs)


def intersection(a: Cells, b: Cells) -> Cells:
    """Return a's cells where b is live."""
    return from_planes(_kept(plane, live_cells(b)) for plane in a.planes)


def difference(a: Cells, b: Cells, in_place: bool = False) -> Cells:
    """Return a's cells where b is dead."""
    return from_planes(_removed(plane, live_cells(b), in_place) for plane in a.planes)


def symmetric_difference(a: Cells, b: Cells, in_place: bool = False) -> Cells:
    """Return the cells that are live in only one, each in its own state."""
    if len(a.planes) == len(b.planes) == 1:
        return _added(a, b, np.bitwise_xor, in_place)
    new = difference(b, a)
    return union(difference(a, b, in_place), new, in_place)


def differing(a: Cells, b: Cells) -> Cells:
    """Return, as two-state cells, the places where the states differ."""
    count = max(len(a.planes), len(b.planes))
    pairs = zip(_padded(a, count), _padded(b, count), strict=True)
    return live_cells(from_planes(symmetric_difference(*pair) for pair in pairs))


def inside(cells: Cells, box: Box) -> Cells:
    """Return the cells that lie in the box."""
    return from_planes(
        plane.window(plane.box.overlap(box))
        if isinstance(plane, Bitmap)
        else _kept(plane, _filled_like(plane, box))
        for plane in cells.planes
    )


def outside(cells: Cells, box: Box, in_place: bool = False) -> Cells:
    """Return the cells that do not lie in the box."""
    return from_planes(_removed(each, _filled_like(each, box), in_place) for each in cells.planes)


def in_state(cells: Cells, state: int) -> Cells:
    """Return two-state cells with the live ones put in that state, which is 1 or more."""
    return from_planes(cells if state >> k & 1 else NOTHING for k in range(state.bit_length()))


def copied(cells: Cells) -> Cells:
    """Return cells that share no memory that could change."""
    return from_planes(
        Bitmap(each.box, each.words.copy()) if isinstance(each, Bitmap) else each
        for each in cells.planes
    )


def live_cells(cells: Cells) -> Cells:
    """Return the cells that are not in state 0, as two-state cells."""
    return cells.live if isinstance(cells, MultiState) else cells


def _padded(cells: Cells, count: int) -> list[Cells]:
    return [*cells.planes, *[NOTHING] * (count - len(cells.planes))]


def _filled_like(plane: Cells, box: Box) -> Cells:
    """Return the part of the box that can matter to a plane, all alive, in the plane's form."""
    if not (box := box.overlap(plane.box if isinstance(plane, Bitmap) else plane.bounds())).area:
        return NOTHING
    if not isinstance(plane, Bitmap):
        return trees.filled(box)
    full = Bitmap.empty(box)
    full.words.fill(2**64 - 1)
    full.clear_padding()
    return full


def _added(a: Cells, b: Cells, operation: trees.Operation, in_place: bool) -> Cells:
    """Combine two planes by an operation that leaves a alone where b is dead."""
    if not (reach := b.bounds()).area:
        return a
    if isinstance(a, Bitmap):
        box = around((a.box, reach))
        if box == a.box or _suits_a_bitmap(box, a, b):
            return _changed(a if in_place and box == a.box else a.window(box), b, reach, operation)
    return trees.combined(trees.as_tree(a), trees.as_tree(b), operation)


def _suits_a_bitmap(box: Box, *planes: Cells) -> bool:
    """Whether the box is small, or is filled densely enough by those that are bitmaps already."""
    bitmaps = (plane for plane in planes if isinstance(plane, Bitmap))
    return box.area <= _SMALL_AREA or box.area <= _AREA_A_CELL * sum(
        map(Bitmap.population, bitmaps)
    )


def _removed(a: Cells, b: Cells, in_place: bool) -> Cells:
    if not (reach := b.bounds()).area:
        return a
    if isinstance(a, Bitmap):
        return _changed(a if in_place else a.window(a.box), b, reach, _and_not)
    return trees.combined(trees.as_tree(a), trees.as_tree(b), _and_not)


def _kept(a: Cells, b: Cells) -> Cells:
    for bitmap, other in ((a, b), (b, a)):
        if isinstance(bitmap, Bitmap):
            box = bitmap.box.overlap(other.bounds())
            if not box.area:
                return NOTHING
            return _changed(bitmap.window(box), other, box, np.bitwise_and)
    return trees.combined(trees.as_tree(a), trees.as_tree(b), np.bitwise_and)


def _changed(target: Bitmap, other: Cells, box: Box, operation: trees.Operation) -> Bitmap:
    """Apply the operation to the target's words around the box, and return the target."""
    if (part := target.part_around(box)).box.area:
        part.words[:] = operation(part.words, other.window(part.box).words)
    return target


def _and_not(a: Words, b: Words) -> Words:
    return a & ~b
