import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box
from lifecore.life.cells.multistate import from_states
from lifecore.life.engines import reference
from lifecore.life.kernel import wavefront
from lifecore.life.kernel.stepper import Stepper, step
from lifecore.life.kernel.strips import MARGIN_WORDS, STRIP_WORDS, strips_of
from lifecore.life.kernel.sweep import LANE_CHOICES
from lifecore.life.kernel.trace import Counters
from lifecore.life.kernel.wavefront import DEPTH
from lifecore.life.rules.rule import LIFE, MooreRule
from tests.shared.life.grids import FLASHING, REPLICATOR, RULES, random_cells, rules, seeds, sides

STRIP, MARGIN = 64 * STRIP_WORDS, 64 * MARGIN_WORDS


def check(alive, rule, generations, lanes=None, **wraps):
    ours = step(Bitmap.from_array(alive), rule, generations, lanes=lanes, **wraps)
    expected = Bitmap.from_array(reference.step(alive, rule, generations, **wraps))
    assert np.array_equal(ours.words, expected.words)


@pytest.mark.parametrize("lanes", LANE_CHOICES)
@settings(max_examples=30)
@given(sides(1100), sides(70), st.integers(0, 140), rules, st.booleans(), st.booleans(), seeds)
def test_the_kernel_equals_the_plain_stepper_at_every_vector_width(
    lanes, width, height, generations, rule, wrap_x, wrap_y, seed
):
    check(random_cells(width, height, seed), rule, generations, lanes, wrap_x=wrap_x, wrap_y=wrap_y)


@pytest.mark.parametrize("lanes", LANE_CHOICES)
@pytest.mark.parametrize("rule", RULES, ids=str)
def test_each_rule_meets_every_block_of_cells_at_every_vector_width(rule, lanes):
    check(random_cells(1100, 71), rule, 1, lanes)  # The rarest block comes up about 20 times.


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize(
    "width", [STRIP, STRIP + 1, 2 * STRIP - 512, 2 * STRIP - 511, 2 * STRIP + 63]
)
def test_a_wide_grid_has_no_seams_between_its_strips(width, wraps):
    for rule in (REPLICATOR, FLASHING):
        check(random_cells(width, 5), rule, MARGIN + 3, wrap_x=wraps, wrap_y=True)


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize(
    "height", [126, 127, 128, 253, 254, 255, 256, 700, wavefront._TILE_ROWS + 1]
)
def test_a_tall_grid_has_no_seams_between_its_bands(monkeypatch, height, wraps):
    monkeypatch.setattr("lifecore.life.kernel.wavefront._TRAVEL_BYTES", 0)  # It fills at 128 rows.
    check(random_cells(20, height), REPLICATOR, DEPTH + 3, wrap_y=wraps)


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize(("width", "height"), [(9, 1), (9, 2), (9, 3), (70, 801), (4096, 37)])
def test_a_grid_of_one_strip_takes_deeper_leaps(width, height, wraps):
    depth = Stepper(LIFE, wrap_x=wraps, wrap_y=wraps).depth(width, height)
    assert depth > DEPTH
    check(random_cells(width, height), REPLICATOR, depth + 3, wrap_x=wraps, wrap_y=wraps)


def test_a_leap_goes_no_further_than_the_margins_of_strips_last():
    assert Stepper(LIFE).depth(STRIP + 1, 10_000) == MARGIN


@pytest.mark.parametrize("planes", [1, 2, 8])
def test_strips_cover_a_row_and_waste_little_of_a_wide_one(planes):
    for words in range(1, 1100):
        strips = strips_of(64 * words, True, planes)
        assert [strip.left for strip in strips] == [0, *(strip.right for strip in strips[:-1])]
        assert strips[-1].right == words
        assert max(strip.length for strip in strips) <= 8 * STRIP_WORDS
    assert sum(8 * strip.length for strip in strips_of(65536, True)) < 1.04 * 65536


def test_a_margin_may_reach_over_a_narrow_last_strip_and_round_the_torus():
    rule = MooreRule(REPLICATOR.table, 256)
    width = next(
        64 * words - 60
        for words in range(100, 2000)
        if (last := strips_of(64 * words, True, 8)[-1]).right - last.left == 1
    )
    states = random_cells(width, 2).astype(np.uint8)
    for wraps in (False, True):
        ours = step(from_states(states), rule, 3, wrap_x=wraps)
        assert np.array_equal(
            ours.states(Box(0, 0, width, 2)), reference.step(states, rule, 3, wrap_x=wraps)
        )


def test_stepping_leaves_its_input_alone_and_takes_any_view():
    alive = random_cells(192, 20)
    view = Bitmap.from_array(alive).words[::2, :2]
    view.flags.writeable = False
    result = step(Bitmap(Box(5, -7, 128, 10), view), LIFE, 2 * DEPTH)
    assert result.box == Box(5, -7, 128, 10)
    assert np.array_equal(result.to_array(), reference.step(alive[::2, :128], LIFE, 2 * DEPTH))


@pytest.mark.parametrize("box", [Box(0, 0, 0, 0), Box(0, 0, 5, 0), Box(0, 0, 0, 5)])
def test_a_grid_with_no_cells_can_be_stepped(box):
    assert step(Bitmap.empty(box), LIFE, 3, wrap_x=True, wrap_y=True).box == box


@pytest.mark.parametrize("wraps", [False, True])
@pytest.mark.parametrize("width", [1, 100, 512, STRIP + 70])
def test_the_trace_counts_each_cell_of_each_generation_once(width, wraps):
    alive = random_cells(width, 9)
    words = Bitmap.from_array(alive).words
    kernel = Stepper(FLASHING, wrap_x=wraps, wrap_y=wraps)
    trace = kernel.leap(words, words.copy(), width, 5, counters=Counters.POPULATION, parts=2)
    history = [reference.step(alive, FLASHING, n, wrap_x=wraps, wrap_y=wraps) for n in range(6)]
    assert trace.populations.tolist() == [cells.sum() for cells in history]


def test_one_live_cell_has_another_fingerprint_in_every_place():
    kernel, marks = Stepper(LIFE), set()
    places = [(x, y) for x in range(0, STRIP + 600, 29) for y in range(2)]
    for x, y in places:
        grid = Bitmap.empty(Box(0, 0, STRIP + 600, 2)).words
        grid[y, x // 64] = 1 << x % 64
        trace = kernel.leap(grid, grid.copy(), STRIP + 600, 0, counters=Counters.FINGERPRINT)
        marks.add(int(trace.fingerprints[0]))
    assert len(marks) == len(places)


def test_what_would_overrun_memory_is_refused():
    kernel, grid = Stepper(LIFE), np.zeros((4, 2), np.uint64)
    with pytest.raises(ValueError, match="not grids 129 wide"):
        kernel.leap(grid, grid.copy(), 129, 1)
    with pytest.raises(ValueError, match="Cannot leap"):
        kernel.leap(grid, grid.copy(), 128, -1)
    with pytest.raises(ValueError, match="Cannot leap"):
        kernel.leap(grid, grid.copy(), 128, 1, rows=range(5))
    with pytest.raises(ValueError, match="not 3"):
        Stepper(LIFE, lanes=3)
