"""What the kernel can count in every generation as it goes."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray


class Counters(IntEnum):
    """How much to count. Each level includes the one before, and slows stepping further."""

    NOTHING = 0
    POPULATION = 1
    FINGERPRINT = 2


@dataclass(frozen=True, eq=False)
class Trace:
    """Counts for a run of generations: entry 0 is where it started, entry n is n generations on.

    The traces of separate bands add up to that of the whole grid, on any CPU. A fingerprint is
    a 64-bit hash for telling one grid's generations apart. It is not the stored digest, and may
    differ in another release.
    """

    counts: NDArray[np.uint64]

    @staticmethod
    def zeros(counters: Counters, generations: int) -> "Trace":
        return Trace(np.zeros((counters, generations + 1), np.uint64))

    @staticmethod
    def from_bytes(data: bytes, counters: Counters) -> "Trace":
        """Read what `to_bytes` gave. A trace of NOTHING has no bytes, so make it with `zeros`."""
        return Trace(np.frombuffer(data, "<u8").reshape(counters, -1 if counters else 0))

    def to_bytes(self) -> bytes:
        return self.counts.astype("<u8").tobytes()

    @property
    def generations(self) -> int:
        return int(self.counts.shape[1]) - 1

    @property
    def populations(self) -> NDArray[np.uint64]:
        return self.counts[0, :]

    @property
    def fingerprints(self) -> NDArray[np.uint64]:
        return self.counts[1, :]

    def until(self, generations: int) -> "Trace":
        return Trace(self.counts[:, : generations + 1])

    def __add__(self, other: "Trace") -> "Trace":
        return Trace(self.counts + other.counts)
