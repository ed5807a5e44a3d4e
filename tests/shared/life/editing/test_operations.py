"""Each operation against plain dicts from (x, y) to state, on bitmaps, trees and bit planes."""

import random

import numpy as np
import pytest

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import from_planes, from_states
from lifecore.life.cells.tree import Tree
from lifecore.life.editing import boolean, transforms, trees


def as_dict(cells):
    box = cells.bounds()
    states = cells.states(box) if box.area else np.zeros((0, 0))
    found = {
        (box.left + int(x), box.top + int(y)): int(states[y, x])
        for y, x in zip(*np.nonzero(states), strict=True)
    }
    assert cells.population() == len(found)
    return found


def some_cells(rng):
    shape, states = (rng.randint(1, 40), rng.randint(1, 90)), rng.choice([2, 2, 3, 7])
    noise = np.random.default_rng(rng.getrandbits(32))
    array = noise.integers(1, states, shape) * (noise.random(shape) < rng.choice([0, 0.02, 0.5]))
    cells = from_states(array.astype(np.uint8), rng.randint(-70, 30), rng.randint(-40, 10))
    return from_planes(map(Tree.from_bitmap, cells.planes)) if rng.random() < 0.5 else cells


def at_corner(cells, left, top):
    xs, ys = zip(*cells, strict=True) if cells else ([0], [0])
    return {(x - min(xs) + left, y - min(ys) + top): state for (x, y), state in cells.items()}


@pytest.mark.parametrize("seed", range(60))
def test_set_operations(seed):
    rng = random.Random(seed)
    a, b = some_cells(rng), some_cells(rng)
    x, y = as_dict(a), as_dict(b)
    only_x, only_y = ({k: v for k, v in p.items() if k not in q} for p, q in ((x, y), (y, x)))
    box = Box(rng.randint(-70, 30), rng.randint(-40, 10), rng.randint(1, 90), rng.randint(1, 40))
    boxed = {k: v for k, v in x.items() if box.overlap(Box(*k, 1, 1)).area}
    for operation, other, expected in (
        (boolean.union, b, x | y),
        (boolean.difference, b, only_x),
        (boolean.symmetric_difference, b, only_x | only_y),
        (boolean.outside, box, {k: v for k, v in x.items() if k not in boxed}),
    ):
        assert as_dict(operation(a, other)) == expected
        assert as_dict(operation(boolean.copied(a), other, in_place=True)) == expected
    assert as_dict(boolean.intersection(a, b)) == {k: v for k, v in x.items() if k in y}
    assert as_dict(boolean.inside(a, box)) == boxed
    assert set(as_dict(boolean.differing(a, b))) == {k for k in x | y if x.get(k) != y.get(k)}
    assert (as_dict(a), as_dict(b)) == (x, y)


@pytest.mark.parametrize("seed", range(40))
def test_moving_flipping_and_turning(seed):
    rng = random.Random(seed)
    cells = some_cells(rng)
    plain, box = as_dict(cells), cells.bounds()
    dx, dy = (rng.choice([0, 8, -64, rng.randint(-99, 99), rng.getrandbits(90)]) for _ in "xy")
    moved = {(x + dx, y + dy): state for (x, y), state in plain.items()}
    assert as_dict(transforms.shifted(cells, dx, dy)) == moved
    for result, move in (
        (transforms.flipped(cells, "x"), lambda x, y: (-x, y)),
        (transforms.flipped(cells, "y"), lambda x, y: (x, -y)),
        (transforms.rotated(cells, 90), lambda x, y: (-y, x)),
        (transforms.rotated(cells, 180), lambda x, y: (-x, -y)),
        (transforms.rotated(cells, 270), lambda x, y: (y, -x)),
    ):
        turned = {move(*place): state for place, state in plain.items()}
        assert as_dict(result) == at_corner(turned, box.left, box.top)


def test_a_vast_tree_is_never_expanded():
    side = 2**1020
    vast = trees.filled(Box(-5, 3, side, side))
    holed = boolean.outside(vast, Box(1000, 1000, 2**60, 7))
    turned = transforms.rotated(transforms.shifted(holed, 12345, -(2**80)), 90)
    assert turned.population() == side * side - 7 * 2**60
    assert turned.bounds() == Box(12340, 3 - 2**80, side, side)
    assert sum(map(len, turned.levels)) < 30_000


def test_a_far_cell_turns_a_bitmap_into_a_tree():
    cell = Bitmap.from_array(np.ones((1, 1)))
    pair = boolean.union(cell, transforms.shifted(cell, 10**15, 10**15))
    assert isinstance(pair, Tree)
    assert (pair.population(), pair.bounds()) == (2, Box(0, 0, 10**15 + 1, 10**15 + 1))
