"""Moving, flipping and turning cells. x grows right and y grows down."""

from collections.abc import Callable
from typing import Literal

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.multistate import from_planes
from lifecore.life.cells.protocol import Cells
from lifecore.life.editing import trees

Axis = Literal["x", "y"]

_MOST_UNPACKED = 1 << 26  # cells, at a byte each


def shifted(cells: Cells, dx: int, dy: int) -> Cells:
    """Return the cells moved. A bitmap's result shares its memory."""
    if dx == dy == 0:
        return cells
    return from_planes(
        Bitmap(plane.box.moved(dx, dy), plane.words)
        if isinstance(plane, Bitmap)
        else trees.shifted(trees.as_tree(plane), dx, dy)
        for plane in cells.planes
    )


def placed(cells: Cells, x: int, y: int) -> Cells:
    """Return the cells with the top left corner of their box at (x, y)."""
    box = cells.bounds()
    return shifted(cells, x - box.left, y - box.top)


def flipped(cells: Cells, axis: Axis) -> Cells:
    """Return the cells mirrored within their box. "x" swaps left and right."""
    turns = (_mirrored,) if axis == "x" else (_transposed, _mirrored, _transposed)
    return _in_its_corner(cells, turns)


def rotated(cells: Cells, degrees: int) -> Cells:
    """Return the cells turned clockwise by right angles. Their box keeps its top left corner."""
    return _in_its_corner(cells, (_transposed, _mirrored) * (degrees // 90 % 4))


def _in_its_corner(cells: Cells, turns: tuple[Callable[[Cells], Cells], ...]) -> Cells:
    box = cells.bounds()
    if not (turns and box.area):
        return cells
    planes: list[Cells] = [
        plane.window(box)
        if isinstance(plane, Bitmap) and box.area <= _MOST_UNPACKED
        else trees.as_tree(plane)
        for plane in cells.planes
    ]
    for turn in turns:
        planes = list(map(turn, planes))
    return placed(from_planes(planes), box.left, box.top)


def _mirrored(plane: Cells) -> Cells:
    if isinstance(plane, Bitmap):
        return Bitmap.from_array(plane.to_array()[:, ::-1])
    return trees.mirrored(trees.as_tree(plane))


def _transposed(plane: Cells) -> Cells:
    if isinstance(plane, Bitmap):
        return Bitmap.from_array(plane.to_array().T)
    return trees.as_tree(plane).transposed()
