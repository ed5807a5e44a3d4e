"""Stepping an engine for about so many seconds, when nobody knows how fast it goes."""

from time import monotonic

from lifecore.life.cycle import Cycle
from lifecore.life.engines.protocol import Engine

_REGULAR_BITS = 40  # Only a world that costs nothing more for going further reaches such strides.


class Stride:
    """The generations to ask for in one call. It is learnt, so keep it with its engine."""

    def __init__(self) -> None:
        self._generations = 16
        self._last_seconds = 0.0

    def run(self, engine: Engine, most: int, seconds: float, searching: bool) -> Cycle | None:
        goal, deadline = engine.generation + most, monotonic() + seconds
        while True:
            generations, started = min(self._generations, goal - engine.generation), monotonic()
            if not searching:
                engine.advance(generations)
            elif cycle := engine.seek_cycle(generations):
                return cycle
            now = monotonic()
            if generations == self._generations:
                self._learn(now - started, seconds)
            if engine.generation == goal or now >= deadline:
                return None

    def _learn(self, taken: float, allowed: float) -> None:
        """It never rests, because HashLife often takes no longer for a far longer stride."""
        if taken < allowed / 4 or taken < 1.5 * self._last_seconds:
            boldness = (self._generations.bit_length() - _REGULAR_BITS) // 2
            self._generations <<= max(boldness, 2 if taken < allowed / 64 else 1)
        else:
            self._generations = max(self._generations // 2, 1)
        self._last_seconds = taken
