"""HashLife against the reference stepper, under rules with no symmetry to hide a mirrored step."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Topology
from lifecore.life.cells.multistate import from_planes, from_states
from lifecore.life.cells.tree import Tree
from lifecore.life.engines import reference
from lifecore.life.engines.hashlife import conversion, plane
from lifecore.life.engines.hashlife.choice import hashed
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import LIFE, MooreRule
from tests.shared.life.kernel.families import FAMILIES, random_tree


def small_table(seed, empty=0, full=0):
    """A random table of five of the cells, with no symmetry. Its circuit is quick to find."""
    table = np.random.default_rng(seed).integers(0, 2, 512, np.uint8)
    table[0], table[0b110110001] = empty, full
    return table[np.arange(512) & 0b110110001].tobytes()


RULES = {
    "MAP": MooreRule(FAMILIES["Generations MAP"].table),
    "flashing": MooreRule(small_table(1, empty=1)),
    "steady": MooreRule(small_table(2, empty=1, full=1)),
    "3 states": MooreRule(small_table(3), 3),
    "21 states": MooreRule(small_table(3), 21),
    "two-state tree": random_tree(2, 9, 6),
    "von Neumann tree": FAMILIES["small tree"],
    "Moore tree": FAMILIES["large tree"],
    "256-state tree": random_tree(256, 5, 12),
}
tubes = st.builds(
    lambda across, along_x, wraps: Topology(*((0, across) if along_x else (across, 0)), wraps),
    st.sampled_from([1, 2, 7, 33, 300]),
    st.booleans(),
    st.booleans(),
)


def soup(rule, topology, seed, side=40, as_trees=False):
    random = np.random.default_rng(seed)
    width, height = (min(across or side, side) for across in (topology.width, topology.height))
    states = random.integers(0, rule.states, (height, width), np.uint8)
    left, top = random.integers(-300, 300, 2).tolist()
    left, top = (
        topology.box.left if topology.width else left,
        topology.box.top if topology.height else top,
    )
    cells = from_states(np.where(random.random(states.shape) < 0.3, 1, states), left, top)
    if as_trees:
        cells = from_planes(map(Tree.from_bitmap, cells.planes))
    return Board(cells, rule, topology, generation=seed % 4)


def check(board, steps, limits=Limits()):  # noqa: B008
    now = hashed(board, limits)
    for generations in steps:
        now, board = now.after(generations), reference.advance(board, generations)
        box = board.cells.bounds()
        assert now.bounds() == box
        assert now.cells().digest() == board.cells.digest()
        assert (now.window(box.grown(3)).states(box) == board.cells.states(box)).all()
    assert now.fingerprint() == hashed(board, limits).fingerprint()
    return now, board


@pytest.mark.parametrize("rule", RULES.values(), ids=RULES)
@settings(max_examples=8)
@given(st.integers(0, 2**32), st.lists(st.integers(0, 40), min_size=1, max_size=3), st.booleans())
def test_the_plane_agrees_with_the_reference(rule, seed, steps, as_trees):
    now, board = check(soup(rule, PLANE, seed, as_trees=as_trees), steps)
    assert now.statistics.digest == board.cells.digest()


@pytest.mark.parametrize("name", ["flashing", "steady", "3 states", "von Neumann tree"])
@settings(max_examples=12)
@given(
    tubes,
    st.integers(0, 2**32),
    st.lists(st.integers(0, 30), min_size=1, max_size=2),
    st.booleans(),
)
def test_a_tube_agrees_with_the_reference(name, tube, seed, steps, as_trees):
    check(soup(RULES[name], tube, seed, as_trees=as_trees), steps)


@pytest.mark.parametrize("topology", [PLANE, Topology(9, 0, True)])
def test_the_phases_of_a_flashing_rule_are_never_mixed_up(topology):
    start = hashed(board := soup(RULES["flashing"], topology, 1), Limits())
    for generations in (1, 2, 1, 131, 130, 3):
        expected = reference.advance(board, generations).cells.digest()
        assert start.after(generations).cells().digest() == expected


@pytest.mark.parametrize(
    ("name", "limit"), [("flashing", 90_000), ("3 states", 140_000), ("Moore tree", 700_000)]
)
def test_collecting_garbage_changes_no_cell(name, limit):
    now, _ = check(soup(RULES[name], PLANE, 7, side=120), [101], Limits(hashlife_bytes=limit))
    assert now.life.store.collections


@pytest.mark.parametrize("name", ["21 states", "von Neumann tree"])
def test_leaves_copied_out_in_batches_make_the_same_tree(name, monkeypatch):
    monkeypatch.setattr(conversion, "_LEAVES_AT_ONCE", 3)
    check(soup(RULES[name], PLANE, 2, side=100), [0, 5])


@pytest.mark.parametrize("lanes", [2, 4, 8])
def test_generations_are_right_at_every_vector_width(lanes, monkeypatch):
    monkeypatch.setattr(plane, "native_lanes", lambda: lanes)
    check(soup(RULES["3 states"], PLANE, 3), [37])


@pytest.mark.parametrize("rule", [LIFE, RULES["Moore tree"]])
def test_squares_are_those_of_128_that_hold_a_live_cell(rule):
    board = soup(rule, PLANE, 5, side=300)
    box = board.cells.bounds()
    ys, xs = np.nonzero(board.cells.states(box))
    squares = set(zip(xs + box.left >> 7, ys + box.top - 1 >> 7, strict=True))
    assert hashed(board, Limits()).squares() == len(squares)
