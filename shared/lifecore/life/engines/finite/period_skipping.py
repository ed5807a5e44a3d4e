"""Period skipping: noticing cheaply that a grid repeats, so whole periods need no stepping."""

import hashlib

import numpy as np

from lifecore.life.cells.bitmap import Words
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.stopping import CheckStop

_INTERVAL = 4096  # Hashing a grid costs about as much as 30 generations.
_HASHED_WORDS = 1 << 20


class PeriodDetector:
    """Finds a grid's `period`, however long, in constant memory. It is 0 until then.

    Brent's cycle detection, on a hash sampled every few thousand generations, shows that the grid
    repeats. Only then is it traced, until a fingerprint comes round again.
    """

    def __init__(self, generation: int, check_stop: CheckStop) -> None:
        self._check_stop = check_stop
        self.period = 0
        self.counters = Counters.NOTHING
        self._start = generation
        self._hash = b""
        self._reference: tuple[int, int] | None = None

    def generations_to_sample(self, generation: int) -> int:
        """Return the most generations to step before calling `observe`."""
        return _INTERVAL - (generation - self._start) % _INTERVAL

    def observe(self, grid: Words, generation: int, trace: Trace) -> None:
        """Record the grid as it is now, and the trace that led here, taken with `counters`."""
        if self.counters:
            self._measure(generation - trace.generations, trace.fingerprints)
            return
        samples, between = divmod(generation - self._start, _INTERVAL)
        if not between:
            latest = _hash(grid, self._check_stop)
            if latest == self._hash:
                self.counters = Counters.FINGERPRINT
            elif samples.bit_count() == 1:
                self._hash = latest

    def _measure(self, first: int, fingerprints: Words) -> None:
        self._reference = self._reference or (first, int(fingerprints[0]))
        generation, fingerprint = self._reference
        returns = np.flatnonzero(fingerprints[1:] == np.uint64(fingerprint))
        if returns.size:
            self.period = first + 1 + int(returns[0]) - generation


def _hash(grid: Words, check_stop: CheckStop) -> bytes:
    words, state = grid.reshape(-1), hashlib.sha256()
    for start in range(0, len(words), _HASHED_WORDS):
        check_stop()
        state.update(words[start : start + _HASHED_WORDS].data)
    return state.digest()
