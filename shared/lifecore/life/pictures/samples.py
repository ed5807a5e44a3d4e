"""The generations at which a population is sampled for a plot."""

from lifecore.errors import BadInput

SAMPLES = 1000
MOST_SAMPLES = 1_000_000


def sampled(first: int, last: int, samples: int = SAMPLES, every: int | None = None) -> range:
    """Return every nth generation from `first`, short of `last`, which is always a sample too.

    Without `every`, there are at most `samples` of them, and n is a power of two: that suits
    HashLife, and lets settled tiles sleep.
    """
    if first > last:
        raise BadInput(f"The first generation, {first}, comes after the last, {last}. Swap them.")
    if samples < 1 or (every is not None and every < 1):
        raise BadInput("The number of samples, and the gap between them, must be 1 or more.")
    every = every or 1 << (max(last - first - 1, 0) // samples).bit_length()
    if last - first > every * MOST_SAMPLES:
        raise BadInput(
            f"A plot has at most {MOST_SAMPLES:,} samples. "
            "Ask for fewer generations, or for a wider gap between samples."
        )
    return range(first, last, every)
