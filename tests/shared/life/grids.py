"""Grids and rules for tests of the dense kernel and of what is built on it."""

import numpy as np
from hypothesis import strategies as st

from lifecore.life.cells import levels
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.tree import Tree
from lifecore.life.rules.rule import LIFE, life_like


def rule(birth, survival):
    return life_like(map(int, birth), map(int, survival))


# Each new rule is compiled, so tests share these. The replicator never settles, and spreads any
# error at the speed of light; the last two give birth in empty space.
REPLICATOR = rule("1357", "1357")
FLASHING = rule("0124", "25")
RULES = [LIFE, rule("3678", "34678"), REPLICATOR, FLASHING, rule("0123478", "34678")]

rules = st.sampled_from(RULES)
seeds = st.integers(0, 2**32)


def sides(most):
    """Lengths from 1, with those around a word or a vector as likely as the rest."""
    edges = [n for n in (1, 2, 3, 63, 64, 65, 128, 511, 512, 513, 1023, 1024) if n <= most]
    return st.sampled_from(edges) | st.integers(1, most)


def random_cells(width, height, seed=0):
    return np.random.default_rng(seed).random((height, width)) < 0.4


def drawn(picture):
    return np.array([[cell == "O" for cell in row] for row in picture.split()])


def filling(topology, alive):
    return Bitmap.from_array(alive, topology.box.left, topology.box.top)


def tree_from_points(xs, ys):
    ys = ys - 1
    bits = np.uint64(1) << (8 * (ys & 7) + (xs & 7)).astype(np.uint64)
    columns, rows, groups = levels.group_places(xs >> 3, ys >> 3)
    leaves = np.zeros(len(columns), np.uint64)
    np.bitwise_or.at(leaves, groups, bits)
    return Tree(*levels.stack(leaves, columns, rows))
