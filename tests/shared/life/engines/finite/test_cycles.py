import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from lifecore.life.cycle import Cycle
from lifecore.life.engines.finite.cycles import CycleSearch
from lifecore.life.kernel.trace import Trace
from lifecore.life.rules.rule import LIFE


def trace_of(marks):
    return Trace(np.array([[1] * len(marks), marks], np.uint64))


@given(st.integers(0, 30), st.integers(1, 12), st.integers(1, 20))
def test_a_search_saved_between_rounds_sees_exactly_the_periods_up_to_its_limit(
    lead, period, round_
):
    marks = [2**63 + n for n in range(lead)] + list(range(period)) * 60
    saved, result = b"", None
    for start in range(0, 60, round_):
        search = CycleSearch(LIFE, saved, longest=8)
        if found := search.feed(trace_of(marks[start : start + round_ + 1])):
            result = (start + found[0], found[1])
            break
        saved = search.to_bytes()
        assert len(saved) <= 8 * 8
    assert result == ((lead + period, Cycle(period)) if period <= 8 else None)


def test_a_search_that_goes_on_finds_the_same_period_in_every_generation():
    search = CycleSearch(LIFE, longest=4)
    assert search.feed(trace_of([9, 0, 1, 2, 0, 1])) == (4, Cycle(3))
    for start in range(10):
        assert search.feed(trace_of([start % 3, (start + 1) % 3])) == (1, Cycle(3))
