"""Foreseeing that an exploding pattern will pass the limit on memory, long before it does.

Filling the memory takes minutes. But an explosion's front moves at a steady speed, so its side
grows in a straight line, which can be carried on to the goal.
"""

from itertools import pairwise
from math import sqrt

from lifecore.life.engines.memory import TooLarge
from lifecore.life.limits import Limits

_LEAST_FULLNESS = {1: 1 / 1024, 2: 1 / 128}  # Up to here, stepping is quick and needs no forecast.
_BETWEEN_MARKS = sqrt(1.5)
_LOOKING_BACK = sqrt(5)
_STEADY = 0.8  # Over that much growth, the front of a gun's pattern slows to 0.54 or less.
_SURELY_TOO_LARGE = 2


class Growth:
    """How one world has grown. Its side is 1 when it fills the memory.

    A tube has one of these `dimensions`, and the plane has two.
    """

    def __init__(self, dimensions: int) -> None:
        self._dimensions = dimensions
        self._marks: list[tuple[int, float]] = []

    def last_to_fit(self, generation: int, fullness: float, goal: int) -> int | None:
        """Note a size. If the goal is surely out of reach, return about the last that is not."""
        marks, side = self._marks, fullness ** (1 / self._dimensions)
        if not marks or (generation > marks[-1][0] and side > _BETWEEN_MARKS * marks[-1][1]):
            marks.append((generation, side))
        is_timely = _LEAST_FULLNESS[self._dimensions] <= fullness < 1
        if not is_timely or (generation - marks[0][0]) >> 60:
            return None
        first = sum(earlier * _LOOKING_BACK <= side for _, earlier in marks[:-2]) - 1
        if first < 0:
            return None
        spans = (*pairwise(marks[first:]), (marks[-2], (generation, side)))
        speeds = [(wider - narrower) / (then - when) for (when, narrower), (then, wider) in spans]
        speed = min(speeds)
        if speed < _STEADY * speeds[0] or goal - generation < (_SURELY_TOO_LARGE - side) / speed:
            return None
        return generation + int((1 - side) / speed)


def explodes(limits: Limits, last_to_fit: int) -> TooLarge:
    generation = round(last_to_fit, 2 - len(str(last_to_fit)))
    return TooLarge(
        f"The pattern explodes: at about generation {generation:,} it would be too large for the "
        f"limit of {limits.hashlife_bytes:,} bytes of memory. Step fewer generations or use a "
        "finite grid. To allow more, set LIFECTL_HASHLIFE_BYTES."
    )
