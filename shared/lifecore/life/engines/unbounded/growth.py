"""Foreseeing that an exploding pattern will pass the limit on memory, long before it does.

Filling the memory takes minutes. But an explosion's front moves at a steady speed, so the square
root of its size grows in a straight line, which can be carried on to the goal.
"""

from collections import deque
from itertools import pairwise
from math import sqrt

from lifecore.life.engines.memory import TooLarge
from lifecore.life.limits import Limits

_LEAST_FULLNESS = 1 / 32  # Up to here, stepping takes about a second and needs no forecast.
_GROWTH_BETWEEN_MARKS = 1.5
_MARKS = 5
_STEADY = 0.8  # Over as many marks, the front of a pattern that grows linearly slows to 0.54.
_SURELY_TOO_LARGE = 4  # times the limit


class Growth:
    """How one world's use of memory has grown."""

    def __init__(self) -> None:
        self._marks: deque[tuple[int, float]] = deque(maxlen=_MARKS)

    def last_to_fit(self, generation: int, fullness: float, goal: int) -> int | None:
        """Note a size. If the goal is surely out of reach, return about the last that is not."""
        marks, side = self._marks, sqrt(fullness)
        if not marks or (
            generation > marks[-1][0] and fullness > _GROWTH_BETWEEN_MARKS * marks[-1][1] ** 2
        ):
            marks.append((generation, side))
        if fullness < _LEAST_FULLNESS or len(marks) < _MARKS or generation >= 1 << 60:
            return None
        spans = (*pairwise(marks), (marks[-2], (generation, side)))
        speeds = [(wider - narrower) / (then - when) for (when, narrower), (then, wider) in spans]
        speed = min(speeds)
        if speed < _STEADY * speeds[0]:
            return None
        is_doomed = goal - generation > (sqrt(_SURELY_TOO_LARGE) - side) / speed
        return generation + int((1 - side) / speed) if is_doomed else None


def explodes(limits: Limits, last_to_fit: int) -> TooLarge:
    generation = round(last_to_fit, 2 - len(str(last_to_fit)))
    return TooLarge(
        f"The pattern explodes: at about generation {generation:,} it would be too large for the "
        f"limit of {limits.hashlife_bytes:,} bytes of memory. Step fewer generations or use a "
        "finite grid. To allow more, set LIFECTL_HASHLIFE_BYTES."
    )
