import itertools

import pytest

from lifecore.life.cycle import Cycle
from lifecore.life.engines.step_size import StepSize


class Engine:
    """Takes `cost(generations)` seconds, by a clock of its own, and repeats at generation 1000."""

    def __init__(self, cost):
        self.cost, self.generation, self.now = cost, 0, 0

    def advance(self, generations):
        self.generation += generations
        self.now += self.cost(generations)

    def seek_cycle(self, generations):
        self.advance(min(generations, 1000 - self.generation))
        return Cycle(2) if self.generation == 1000 else None


def rounds(cost, goal):
    engine, ends = Engine(cost), [0]
    size = StepSize(lambda: engine.now)
    while engine.generation < goal and len(ends) < 1000:
        size.run(engine, goal - engine.generation, 1.5)
        ends.append(engine.now)
    assert engine.generation == goal
    return [end - start for start, end in itertools.pairwise(ends)]


@pytest.mark.parametrize("rate", [100, 10**4, 10**9])
def test_rounds_stay_short_when_time_follows_the_generations(rate):
    assert max(rounds(lambda generations: generations / rate, 100 * rate)) < 2.5


@pytest.mark.parametrize("seconds", [0.001, 0.5, 5])
def test_any_distance_takes_few_calls_when_each_costs_the_same(seconds):
    assert sum(rounds(lambda _: seconds, 2**1024)) < 70 * seconds


def test_a_search_stops_at_its_cycle():
    engine = Engine(lambda _: 0)
    assert StepSize(lambda: engine.now).run(engine, 10**6, 1, searching=True) == Cycle(2)
    assert engine.generation == 1000


def test_a_short_call_changes_the_size_only_if_it_was_too_slow():
    size = StepSize(lambda: 0, first=1024)
    size.record(100, taken=0.001, allowed=1)
    assert size.generations == 1024
    size.record(100, taken=2, allowed=1)
    assert size.generations == 32
