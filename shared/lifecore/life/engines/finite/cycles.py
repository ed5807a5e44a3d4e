"""Finding the first generation of a finite grid that repeats an earlier one."""

from collections import deque

import numpy as np

from lifecore.life.cycle import Cycle
from lifecore.life.kernel.trace import Trace
from lifecore.life.rules.rule import Rule

LONGEST_PERIOD = 1 << 18  # Enough for a glider to come home on any torus up to 256x256.


class CycleSearch:
    """Remembers the fingerprints of the last `longest` generations, so it sees periods up to that.

    Generations are taken to be equal when their 64-bit fingerprints are. `saved` is what
    `to_bytes` gave, 8 bytes a generation, to go on with a search in another process.
    """

    def __init__(self, rule: Rule, saved: bytes = b"", longest: int = LONGEST_PERIOD) -> None:
        self._can_die = not rule.b0
        self._longest = longest
        self._recent: deque[int] = deque(np.frombuffer(saved, "<u8").tolist())
        self._last_seen = {mark: age for age, mark in enumerate(self._recent)}
        self._age = len(self._recent)

    def to_bytes(self) -> bytes:
        return np.array(self._recent, "<u8").tobytes()

    def restart(self) -> None:
        self._recent.clear()
        self._last_seen.clear()

    def feed(self, trace: Trace) -> tuple[int, Cycle] | None:
        """Return the offset in the trace of the first repeat or the death, and the cycle, if any.

        Each trace must start where the last one ended, or where it was found to repeat.
        """
        entries = zip(trace.populations.tolist(), trace.fingerprints.tolist(), strict=True)
        for offset, (population, mark) in enumerate(entries):
            if not population and self._can_die:
                return offset, Cycle(1)
            if (offset or not self._recent) and (period := self._remember(mark)):
                return offset, Cycle(period)
        return None

    def _remember(self, mark: int) -> int:
        """Return how long ago this fingerprint was last seen; 0 if it is new."""
        period = self._age - self._last_seen.get(mark, self._age)
        self._last_seen[mark] = self._age
        self._recent.append(mark)
        if len(self._recent) > self._longest:
            oldest = self._recent.popleft()
            if self._last_seen[oldest] == self._age - self._longest:
                del self._last_seen[oldest]
        self._age += 1
        return period
