import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.life.cells.geometry import Box, Topology
from lifecore.life.cells.multistate import from_states
from lifecore.life.engines import reference
from lifecore.life.kernel import bordered
from lifecore.life.kernel.grid import cells_of, grid_of
from lifecore.life.kernel.stepper import Stepper, relative_cost, step
from lifecore.life.kernel.strips import STRIP_WORDS
from lifecore.life.kernel.trace import Counters
from lifecore.life.rules.range_rule import RangeRule
from lifecore.life.rules.rule import LIFE, MooreRule
from tests.shared.life.grids import seeds, sides
from tests.shared.life.kernel.families import (
    FAMILIES,
    random_range_rule,
    random_states,
    random_tree,
    topologies,
)

every_family = pytest.mark.parametrize("rule", FAMILIES.values(), ids=FAMILIES)


def check(states, rule, generations, lanes=None, **wraps):
    ours = step(from_states(states), rule, generations, lanes=lanes, **wraps)
    expected = from_states(reference.step(states, rule, generations, **wraps), planes=rule.planes)
    for plane, wanted in zip(ours.planes, expected.planes, strict=True):
        assert np.array_equal(plane.words, wanted.words)


def leap(stepper, states, generations, **options):
    box = Box(0, 0, *states.shape[::-1])
    source = grid_of(from_states(states), stepper.rule, box)
    target, before = np.empty_like(source), source.copy()
    trace = stepper.leap(source, target, box.width, generations, **options)
    assert np.array_equal(source, before)
    return cells_of(target, stepper.rule, box).states(box), trace


@every_family
@settings(max_examples=20)
@given(sides(600), sides(30), st.integers(0, 12), st.booleans(), st.booleans(), seeds)
def test_each_family_equals_the_reference(rule, width, height, generations, wrap_x, wrap_y, seed):
    check(random_states(rule, width, height, seed), rule, generations, wrap_x=wrap_x, wrap_y=wrap_y)


@every_family
def test_each_family_is_right_with_two_input_gates_and_with_three(rule):
    for lanes in (4, 8):
        check(random_states(rule, 700, 40), rule, 2, lanes)


@pytest.mark.parametrize("name", [name for name in FAMILIES if FAMILIES[name].range == 1])
@settings(max_examples=30)
@given(topologies(140, 70), st.integers(0, 6), seeds)
def test_every_grid_equals_the_reference(name, topology, generations, seed):
    rule = FAMILIES[name]
    history = [random_states(rule, topology.width, topology.height, seed)]
    for _ in range(generations):
        history.append(reference.step(history[-1], rule, topology=topology))
    stepper = Stepper(rule, topology=topology)
    ours, trace = leap(stepper, history[0], generations, counters=Counters.POPULATION)
    assert np.array_equal(ours, history[-1])
    assert trace.populations.tolist() == list(map(np.count_nonzero, history))


@every_family
@pytest.mark.parametrize("wraps", [False, True])
def test_wide_and_tall_grids_have_no_seams(rule, wraps):
    for width, height, generations in ((64 * STRIP_WORDS + 70, 7, 3), (9, 700, 3), (5, 9, 260)):
        check(random_states(rule, width, height), rule, generations, wrap_x=wraps, wrap_y=wraps)


@pytest.mark.parametrize("threads", [1, 3])
def test_tiles_and_threads_change_neither_cells_nor_trace(monkeypatch, threads):
    rule, topology = FAMILIES["Generations MAP"], Topology(70, 90, True, flip_y=True)
    states = random_states(rule, 70, 90)
    whole, trace = leap(Stepper(rule, topology=topology), states, 5, counters=Counters.FINGERPRINT)
    monkeypatch.setattr(bordered, "_TILE_WORK", 100_000)
    stepper = Stepper(rule, topology=topology, threads=threads)
    assert stepper.depth(70, 90) == 1
    ours, in_tiles = leap(stepper, states, 5, counters=Counters.FINGERPRINT, parts=threads)
    assert np.array_equal(ours, whole)
    assert np.array_equal(in_tiles.counts, trace.counts)


@pytest.mark.parametrize("states", [4, 5, 8, 255, 256])
def test_cells_decay_through_every_state(states):
    rule = MooreRule(LIFE.table, states)
    check(random_states(rule, 200, 60), rule, 2)


def test_a_range_of_more_than_a_word_is_counted_in_groups_of_columns():
    rule = RangeRule(70, tuple((n, n + 1) for n in range(1, 6000, 4)), ((0, 3950),), shape="N")
    check(random_states(rule, 75, 80), rule, 1, wrap_x=True, wrap_y=True)


def test_range_one_has_the_range_sweep_too():
    rule = random_range_rule(1, "N", 2)
    check(random_states(rule, 70, 30), rule, 3, wrap_y=True)


def test_a_large_tree_with_b0_fills_empty_space():
    rule = random_tree(11, 9, 40, b0=True)
    check(np.zeros((4, 9), np.uint8), rule, 2)


def test_states_outside_a_tree_do_not_lead_outside_its_table():
    rule = FAMILIES["large tree"]
    ours, _ = leap(Stepper(rule), np.full((4, 9), 15, np.uint8), 1)
    assert not ours.any()


@pytest.mark.parametrize("name", ["MAP with B0", "square with B0"])
@pytest.mark.parametrize("start", [0, 7])
def test_emulated_b0_takes_its_phases_in_turn(name, start):
    rule = FAMILIES[name]
    expected = states = random_states(rule, 40, 30)
    for generation in range(start, start + 5):
        expected = reference.step(expected, rule.phases()[generation % 2])
    ours, _ = leap(Stepper(rule, emulate_b0=True), states, 5, generation=start)
    assert np.array_equal(ours, expected)


def test_the_fingerprint_tells_states_apart():
    rule, marks = FAMILIES["Generations, 6 states"], set()
    for state, y in np.ndindex(5, 3):
        states = np.zeros((3, 3), np.uint8)
        states[y, 1] = state + 1
        _, trace = leap(Stepper(rule), states, 0, counters=Counters.FINGERPRINT)
        marks.add(int(trace.fingerprints[0]))
    assert len(marks) == 15


def test_a_tree_of_few_nodes_and_many_scattered_states_is_looked_up():
    assert relative_cost(random_tree(256, 5, 2)) == relative_cost(FAMILIES["large tree"])
    assert relative_cost(FAMILIES["small tree"]) < relative_cost(FAMILIES["large tree"])
