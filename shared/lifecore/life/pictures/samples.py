"""The generations at which a population is sampled for a plot."""

from collections.abc import Iterator
from itertools import count

from lifecore.errors import BadInput

SAMPLES = 1000
MOST_SAMPLES = 1_000_000


def sampled(first: int, last: int, samples: int = SAMPLES, every: int | None = None) -> range:
    """Return every nth generation from `first`, short of `last`, which is always a sample too.

    Without `every`, there are at most `samples` of them.
    """
    if first > last:
        raise BadInput(f"The first generation, {first}, comes after the last, {last}. Swap them.")
    if samples < 1 or (every is not None and every < 1):
        raise BadInput("The number of samples, and the gap between them, must be 1 or more.")
    every = every or next(each for each in _strides() if each * samples >= last - first)
    if last - first > every * MOST_SAMPLES:
        raise BadInput(
            f"A plot has at most {MOST_SAMPLES:,} samples. "
            "Ask for fewer generations, or for a wider gap between samples."
        )
    return range(first, last, every)


def _strides() -> Iterator[int]:
    """Yield round numbers, and then powers of two, which HashLife takes in one step."""
    yield from (1, 2, 5, 10, 20, 50, 100)
    yield from (1 << bits for bits in count(7))
