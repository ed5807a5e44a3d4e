import itertools

import pytest

from lifeservice.simulations.worlds.stepping import stride


class Engine:
    """Takes `cost(generations)` seconds, by a clock of its own."""

    def __init__(self, cost):
        self.cost, self.generation, self.now = cost, 0, 0

    def advance(self, generations):
        self.generation += generations
        self.now += self.cost(generations)


def rounds(monkeypatch, cost, goal):
    engine, learner, ends = Engine(cost), stride.Stride(), [0]
    monkeypatch.setattr(stride, "monotonic", lambda: engine.now)
    while engine.generation < goal and len(ends) < 1000:
        learner.run(engine, goal - engine.generation, 1.5, searching=False)
        ends.append(engine.now)
    assert engine.generation == goal
    return [end - start for start, end in itertools.pairwise(ends)]


@pytest.mark.parametrize("rate", [100, 10**4, 10**9])
def test_rounds_stay_short_when_time_follows_the_generations(monkeypatch, rate):
    assert max(rounds(monkeypatch, lambda generations: generations / rate, 100 * rate)) < 2.5


@pytest.mark.parametrize("seconds", [0.001, 0.5, 5])
def test_any_distance_takes_few_calls_when_each_costs_the_same(monkeypatch, seconds):
    assert sum(rounds(monkeypatch, lambda _: seconds, 2**1024)) < 70 * seconds
