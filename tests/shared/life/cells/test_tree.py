import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.digest import PRIME, ROW_BASE, weight
from lifecore.life.cells.geometry import Box, Viewport
from lifecore.life.cells.tree import Tree
from tests.shared.life.grids import tree_from_points

near = st.integers(-70, 70)
anywhere = near | st.integers(-(2**62), 2**62) | st.sampled_from([-(2**62), 2**62])
near_points = st.lists(st.tuples(near, near), max_size=40)
far_points = st.lists(st.tuples(anywhere, anywhere), max_size=8)
boxes = st.builds(Box, near, near, st.integers(0, 90), st.integers(0, 90))


def tree_of(points):
    return tree_from_points(*np.array(points, np.int64).reshape(-1, 2).T)


def points_of(bitmap):
    return {
        (bitmap.box.left + int(x), bitmap.box.top + int(y))
        for y, x in np.argwhere(bitmap.to_array())
    }


def solid(level):
    branches = np.array([[0] * 4, [1] * 4], np.uint32)
    return Tree(np.array([0, 2**64 - 1], np.uint64), (branches,) * (level - 3))


def arrays(tree):
    return [tree.leaves.tolist(), *(branches.tolist() for branches in tree.levels)]


@given(near_points | far_points)
def test_a_tree_counts_bounds_and_fingerprints_its_points(points):
    tree, cells = tree_of(points), set(points)
    xs, ys = [x for x, _ in cells], [y for _, y in cells]
    assert tree.population() == len(cells)
    assert tree.digest() == sum(weight(x, y) for x, y in cells) % PRIME
    if cells:
        assert tree.bounds() == Box(min(xs), min(ys), max(xs) + 1 - min(xs), max(ys) + 1 - min(ys))
    else:
        assert tree.bounds() == Box(0, 0, 0, 0)


@given(near_points | far_points)
def test_tiles_hold_every_cell_in_reading_order(points):
    tiles = list(zip(*(part.tolist() for part in tree_of(points).tiles()), strict=True))
    cells = {(x + i % 8, y + i // 8) for x, y, leaf in tiles for i in range(64) if leaf >> i & 1}
    assert cells == set(points)
    assert tiles == sorted(tiles, key=lambda tile: (tile[1], tile[0]))
    assert all(leaf for _, _, leaf in tiles)


@given(near_points, far_points, boxes)
def test_a_window_holds_the_cells_inside_it(points, others, box):
    window = tree_of(points + others).window(box)
    inside = {(x, y) for x, y in points + others if box.overlap(Box(x, y, 1, 1)).area}
    assert (window.box, points_of(window)) == (box, inside)


@given(near_points, boxes, st.sampled_from([0, 2**70, -(3**90)]))
def test_a_bitmap_becomes_a_tree_wherever_it_lies(points, box, shift):
    moved = Box(box.left + shift, box.top - shift, box.width, box.height)
    bitmap = Bitmap(moved, tree_of(points).window(box).words)
    tree = Tree.from_bitmap(bitmap)
    assert (tree.digest(), tree.bounds()) == (bitmap.digest(), bitmap.bounds())
    assert points_of(tree.window(moved)) == points_of(bitmap)


@given(near_points | far_points, anywhere, anywhere, st.integers(0, 8) | st.integers(0, 70))
def test_a_pixel_shows_its_live_share_at_any_scale_and_corner(points, left, top, level):
    view = Viewport(left - (2 << level), top - (1 << level), 5, 3, 1 << level)
    expected = np.zeros((3, 5))
    for x, y in set(points):
        if view.box.overlap(Box(x, y, 1, 1)).area:
            expected[y - view.top >> level, x - view.left >> level] += 4.0**-level
    density_map = tree_of(points).density_map(view)
    assert np.array_equal(density_map > 0, expected > 0)
    assert np.allclose(density_map, expected, rtol=1e-4, atol=1e-28)


@given(near_points, st.integers(0, 5))
def test_equal_cells_give_equal_canonical_arrays(points, padding):
    tree = tree_of(points)
    other = Tree.from_bitmap(tree.window(Box(-99, -80, 300, 200)))
    canonical = other.at_level(other.level + padding).canonical()
    assert arrays(canonical) == arrays(tree.canonical())
    assert (canonical.digest(), canonical.level) == (tree.digest(), tree.level)
    assert all(len(np.unique(branches, axis=0)) == len(branches) for branches in canonical.levels)


@given(near_points)
def test_transposing_mirrors_the_cells_in_the_roots_diagonal(points):
    mirrored = tree_of(points).transposed().window(Box.centred(150, 150))
    assert points_of(mirrored) == {(y - 1, x + 1) for x, y in points}


def test_empty_nodes_that_are_spelled_out_count_as_empty():
    leaves = np.array([0, 0, 1], np.uint64)
    tree = Tree(leaves, (np.array([[0, 0, 0, 0], [1, 1, 1, 2]], np.uint32),))
    assert tree.bounds() == Box(0, 1, 1, 1)
    assert arrays(tree.canonical()) == [[0, 1], [[0, 0, 0, 0], [0, 0, 0, 1]]]


def test_a_tree_too_large_to_expand_still_answers():
    side, tree = 2**1200, solid(1200)
    across = pow(2, side, PRIME) - 1
    down = (pow(ROW_BASE, side, PRIME) - 1) * pow(ROW_BASE - 1, -1, PRIME)
    assert tree.population() == side * side
    assert tree.bounds() == Box(-side // 2, 1 - side // 2, side, side)
    assert tree.digest() == across * down * weight(-side // 2, 1 - side // 2) % PRIME
    assert tree.window(Box(side // 2 - 3, 3**500, 10, 2)).population() == 6
    assert tree.window(Box(side**2, 0, 10, 2)).population() == 0
    assert np.allclose(tree.density_map(Viewport(side // 4 + 1, 7, 2, 1, side // 2)), [[0.5, 0]])
