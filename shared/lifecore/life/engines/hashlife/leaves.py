"""The size of HashLife's leaves, and their conversion to and from a tree's leaves and bitmaps.

A leaf is a square for each bit plane, row after row, padded with zeros to whole slots.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.cells import levels
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.rules.rule import MooreRule, Rule

Contents = NDArray[np.int32]  # A row of words for each leaf.

SLOT = 8  # Words of 32 bits.
LARGE_LEVEL, SMALL_LEVEL = 5, levels.LEAF_LEVEL


class LeafShape(NamedTuple):
    level: int
    planes: int
    slots: int


def leaf_shape(rule: Rule) -> LeafShape:
    """A circuit steps a large block faster than it could be looked up. A rule tree does not."""
    level = LARGE_LEVEL if isinstance(rule, MooreRule) else SMALL_LEVEL
    return LeafShape(level, rule.planes, -(-(rule.planes << 2 * level) // (32 * SLOT)))


def from_tree_leaves(shape: LeafShape, squares: levels.Leaves) -> Contents:
    """Join 8x8 squares, given by plane, by leaf, and then by quadrant for each level between."""
    planes, count = squares.shape[:2]
    if shape.level == SMALL_LEVEL:
        return _padded(shape, np.ascontiguousarray(squares.T).view(np.uint8))
    lines = np.ascontiguousarray(squares).view(np.uint8).reshape(planes, count, 2, 2, 2, 2, 8)
    return _padded(shape, lines.transpose(1, 0, 2, 4, 6, 3, 5).reshape(count, -1))


def to_tree_leaves(shape: LeafShape, contents: Contents) -> levels.Leaves:
    """Return a row of 8x8 squares for each plane, in the order that `from_tree_leaves` takes."""
    lines = _lines(shape, contents)
    if shape.level == SMALL_LEVEL:
        squares = lines.swapaxes(0, 1)
    else:
        squares = lines.reshape(-1, shape.planes, 2, 2, 8, 2, 2).transpose(1, 0, 2, 5, 3, 6, 4)
    return np.ascontiguousarray(squares).reshape(shape.planes, -1).view(np.uint64)


def from_bitmaps(shape: LeafShape, planes: Sequence[Bitmap]) -> Contents:
    """Cut bitmaps of one box of whole leaves into those leaves, row by row."""
    by_leaf = np.stack([_by_leaf(shape, plane) for plane in planes[: shape.planes]], axis=2)
    down, across = by_leaf.shape[:2]
    return _padded(shape, np.ascontiguousarray(by_leaf).reshape(down * across, -1).view(np.uint8))


def to_bitmaps(shape: LeafShape, contents: Contents, box: Box) -> list[Bitmap]:
    """Do the reverse of `from_bitmaps`."""
    planes, lines = [Bitmap.empty(box) for _ in range(shape.planes)], _lines(shape, contents)
    for digit, plane in enumerate(planes):
        by_leaf = _by_leaf(shape, plane)
        by_leaf[:] = lines[:, digit].view(by_leaf.dtype).reshape(by_leaf.shape)
    return planes


def _by_leaf(shape: LeafShape, bitmap: Bitmap) -> NDArray[np.unsignedinteger]:
    """Return a view of the bitmap by row of leaves, column of leaves and row within the leaf."""
    side, box = 1 << shape.level, bitmap.box
    rows = bitmap.words.view(f"u{side // 8}")[:, : box.width // side]
    return rows.reshape(box.height // side, side, box.width // side).swapaxes(1, 2)


def _lines(shape: LeafShape, contents: Contents) -> NDArray[np.uint8]:
    """Return the bytes of the leaves, by leaf and by plane."""
    size = 1 << 2 * shape.level - 3
    return contents.view(np.uint8)[:, : shape.planes * size].reshape(-1, shape.planes, size)


def _padded(shape: LeafShape, lines: NDArray[np.uint8]) -> Contents:
    contents = np.zeros((len(lines), SLOT * shape.slots), np.int32)
    contents.view(np.uint8)[:, : lines.shape[1]] = lines
    return contents
