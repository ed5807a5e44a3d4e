"""Random bits as a pure function of a key and a counter, so any part can be made alone.

Soups and reseeding are replayed from their seeds, so nothing here may ever change. The mixing
function is SplitMix64's.
"""

import numpy as np

from lifecore.life.cells.bitmap import Words

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


def draw(keys: Words, counters: Words | int) -> Words:
    """Return 64 random bits for each key and counter, broadcast together.

    They can serve as keys too.
    """
    bits: Words = keys + np.multiply(np.array(counters, np.uint64, ndmin=1) + np.uint64(1), _GOLDEN)
    bits ^= bits >> np.uint64(30)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return bits


def key_for(*numbers: int) -> Words:
    """Return one key made from numbers of any size, from 0 up."""
    key = np.zeros(1, np.uint64)
    for number in numbers:
        for shift in range(0, max(number.bit_length(), 1), 64):
            key = draw(key, number >> shift & 2**64 - 1)
    return key
