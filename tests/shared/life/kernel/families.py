"""Random rules of every family, and random grids of every kind. Each rule compiles, so few."""

import numpy as np
from hypothesis import strategies as st

from lifecore.life.cells.geometry import Topology
from lifecore.life.cells.multistate import from_states
from lifecore.life.rules.range_rule import RangeRule, merged
from lifecore.life.rules.rule import LIFE, MooreRule
from lifecore.life.rules.tree_rule import MOORE_ORDER, TreeRule, reduced
from tests.shared.life.grids import sides


def random_table(seed, b0=False):
    return bytes([b0, *np.random.default_rng(seed).integers(0, 2, 510).tolist(), 0])


def random_range_rule(reach, shape, states, b0=False):
    """Many short spans, so that a count that is out by one shows."""
    random, most = np.random.default_rng(reach), RangeRule(reach, shape=shape).neighbours
    birth, survival = (
        merged(((n, n) for n in range(1, most + 1) if random.random() < 0.5), most) for _ in "BS"
    )
    return RangeRule(reach, merged([*birth, *[(0, 0)] * b0], most), survival, states, shape)


def random_tree(states, levels, nodes, b0=False):
    random = np.random.default_rng(states)
    branches = [random.integers(0, nodes, (nodes, states)) for _ in range(levels - 1)]
    last = random.integers(0, states, (nodes, states))
    for level in branches:
        level[0, 0] = 0
    last[0, 0] = b0
    tree = TreeRule("Random", reduced([*branches, last]))
    assert tree.order == MOORE_ORDER[-levels:]
    return tree


FAMILIES = {
    "MAP with B0": MooreRule(random_table(1, b0=True)),
    "Generations MAP": MooreRule(random_table(2), 3),
    "Generations, 6 states": MooreRule(LIFE.table, 6),
    "square with B0": random_range_rule(2, "M", 2, b0=True),
    "diamond, 4 states": random_range_rule(3, "N", 4),
    "circle": random_range_rule(5, "C", 2),
    "small tree": random_tree(3, 5, 4),
    "large tree": random_tree(11, 9, 40),
}
any_family = st.sampled_from(list(FAMILIES.values()))


def random_states(rule, width, height, seed=0):
    random = np.random.default_rng(seed)
    states = random.integers(0, rule.states, (height, width), dtype=np.uint8)
    return np.where(random.random((height, width)) < 0.4, 1, states * (states > 1)).astype(np.uint8)


def cells_on(topology, states):
    return from_states(states, topology.box.left, topology.box.top)


@st.composite
def topologies(draw, widest, tallest, twists=True):
    width, height, shift = draw(sides(widest)), draw(sides(tallest)), draw(st.integers(-70, 70))
    joins = [{"wraps": False}, {}]
    if twists:
        joins += [
            {"shift_x": shift},
            {"shift_y": shift},
            {"flip_x": True, "shift_x": shift % 2},
            {"flip_y": True, "shift_y": shift % 2},
            {"flip_x": True, "flip_y": True},
            {"sphere": True, "width": height},
        ]
    chosen = draw(st.sampled_from(joins))
    return Topology(**{"width": width, "height": height, "wraps": True} | chosen)
