"""Adaptive step size: how many generations to ask of an engine whose speed nobody knows."""

from collections.abc import Callable

from lifecore.life.cycle import Cycle
from lifecore.life.engines.protocol import Engine

_REGULAR_BITS = 40  # Only a world that costs nothing more for going further reaches such steps.


class StepSize:
    """The `generations` to ask for in one call, learnt from how long earlier calls took.

    It describes one engine, so keep it with that engine. `clock` returns seconds. If `first` is a
    power of two, which suits HashLife, then so is every later size.
    """

    def __init__(self, clock: Callable[[], float], first: int = 16) -> None:
        self.generations = first
        self._clock = clock
        self._last_seconds = 0.0

    def run(
        self, engine: Engine, most: int, seconds: float, searching: bool = False
    ) -> Cycle | None:
        """Step at most `most` generations, for about `seconds`, and always in one call at least.

        If `searching`, stop at the first repeat and return its cycle.
        """
        goal, deadline = engine.generation + most, self._clock() + seconds
        if hasattr(engine, "goal"):
            engine.goal = goal  # So that it can refuse, early, a goal that it could never reach.
        while True:
            generations, started = min(self.generations, goal - engine.generation), self._clock()
            if not searching:
                engine.advance(generations)
            elif cycle := engine.seek_cycle(generations):
                return cycle
            now = self._clock()
            self.record(generations, now - started, seconds)
            if engine.generation == goal or now >= deadline:
                return None

    def record(self, generations: int, taken: float, allowed: float) -> None:
        """Learn from a call that took `taken` seconds, where `allowed` would have been the most.

        The size never settles, because HashLife often takes no longer for a far longer step.
        """
        if generations < self.generations:
            # A short call says nothing of a full one, unless even it was too slow.
            if generations and taken > allowed:
                self.generations = 1 << max(generations.bit_length() - 2, 0)
            return
        if taken < allowed / 4 or taken < 1.5 * self._last_seconds:
            doublings = (self.generations.bit_length() - _REGULAR_BITS) // 2
            self.generations <<= max(doublings, 2 if taken < allowed / 16 else 1)
        else:
            self.generations = max(self.generations // 2, 1)
        self._last_seconds = taken
