"""Stepping an engine for about so many seconds, when nobody knows how fast it goes."""

import time

from lifecore.life.engine import Cycle, Engine


class Stride:
    """The generations to ask for in one call. It is learnt, so keep it with its engine."""

    def __init__(self) -> None:
        self._generations = 16
        self._last_seconds = 0.0

    def run(self, engine: Engine, most: int, seconds: float, searching: bool) -> Cycle | None:
        goal, deadline = engine.generation + most, time.monotonic() + seconds
        while True:
            generations, started = (
                min(self._generations, goal - engine.generation),
                time.monotonic(),
            )
            if not searching:
                engine.advance(generations)
            elif cycle := engine.seek_cycle(generations):
                return cycle
            now = time.monotonic()
            if generations == self._generations:
                self._learn(now - started, seconds)
            if engine.generation == goal or now >= deadline:
                return None

    def _learn(self, taken: float, allowed: float) -> None:
        # HashLife often takes no longer for twice the stride, however long that is.
        if taken < allowed / 8 or taken < 1.5 * self._last_seconds:
            self._generations *= 4 if taken < allowed / 64 else 2
            self._last_seconds = taken if taken < allowed else 0
        elif taken > allowed:
            self._generations, self._last_seconds = max(self._generations // 2, 1), 0
        else:
            self._last_seconds = 0
