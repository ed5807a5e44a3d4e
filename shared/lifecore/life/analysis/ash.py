"""What a pattern leaves: objects at their places, which go on for ever if none of them meet."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.analysis.clusters import ROW, Keys, as_keys, coordinates
from lifecore.life.analysis.objects import Object, Points, separate
from lifecore.life.rules.rule import MooreRule

_REACH = 2


class Copies(NamedTuple):
    """One object in one phase and orientation, and the places where it is so."""

    object: Object
    places: Keys


@dataclass(frozen=True)
class Ash:
    """The objects at one generation, cluster by cluster, and the clusters that are no objects."""

    generation: int
    clusters: list[list[Copies]]
    rest: list[tuple[Points, Keys]]

    @staticmethod
    def of(
        rule: MooreRule,
        generation: int,
        shapes: Iterable[tuple[Points, Keys]],
        most_period: int,
        *,
        only_if_whole: bool = False,
    ) -> "Ash":
        """Separate clusters into objects. `only_if_whole` gives up at the first that is none."""
        ash = Ash(generation, [], [])
        for cells, places in shapes:
            if objects := separate(rule, cells, most_period):
                ash.clusters.append([Copies(each, places) for each in objects])
            else:
                ash.rest.append((cells, places))
                if only_if_whole:
                    break
        return ash

    @property
    def copies(self) -> list[Copies]:
        return [each for cluster in self.clusters for each in cluster]

    def counts(self) -> dict[str, int]:
        """Return how many there are of each apgcode, the commonest first."""
        counts = Counter[str]()
        for each in self.copies:
            counts[each.object.apgcode] += len(each.places)
        return dict(sorted(counts.items(), key=lambda item: (-item[1], item[0])))

    def population_at(self, generation: int) -> int:
        """Return the population that the objects would have alone, before or after."""
        age = generation - self.generation
        return sum(int(counts[age % len(counts)]) for counts in self._populations)

    @cached_property
    def _populations(self) -> list[Keys]:
        """For each period, the cells in each phase of all the objects that have it."""
        by_period: dict[int, Keys] = {}
        for each, places in self.copies:
            counts = np.array([len(phase) * len(places) for phase in each.phases])
            by_period[each.period] = by_period.get(each.period, 0) + counts
        return list(by_period.values())

    def cells_at(self, generation: int) -> Keys:
        """Return the cells that the objects would have alone, before or after."""
        parts = [np.zeros(0, np.int64)]
        for each, places in self.copies:
            periods, phase = divmod(generation - self.generation, each.period)
            cells = as_keys(each.phases[phase]) + periods * (each.dy * ROW + each.dx)
            parts.append((places[:, None] + cells).ravel())
        return np.sort(np.concatenate(parts))

    def may_collide(self) -> bool:
        """Return whether a spaceship's box will come within reach of another object's box."""
        copies = self.copies
        if not any(each.moves for each, _ in copies):
            return False
        boxes = np.concatenate([_moving_boxes(*each) for each in copies], axis=2)
        low, high, velocity = boxes
        for ship in np.flatnonzero(velocity.any(axis=0)):
            # Along each axis, the two overlap while `gap_from` <= closing * time <= `gap_to`.
            closing = velocity[:, ship, None] - velocity
            gap_from = low - high[:, ship, None] - _REACH
            gap_to = high - low[:, ship, None] + _REACH
            speed = np.where(closing == 0, 1e-30, closing)
            times = (gap_from - 0.01) / speed, (gap_to + 0.01) / speed
            begin, end = np.minimum(*times).max(axis=0), np.maximum(*times).min(axis=0)
            if (closing.any(axis=0) & (np.maximum(begin, 0) <= end)).any():
                return True
        return False


def _moving_boxes(each: Object, places: Keys) -> NDArray[np.float64]:
    """Return the copies' lowest and highest x and y, and their velocity, as 3 x 2 x copies."""
    velocity = np.array([each.dx, each.dy]) / each.period
    # The box moves smoothly, and holds every phase as it goes.
    cells = np.concatenate([np.array([*p]) - t * velocity for t, p in enumerate(each.phases)])
    at = np.array(coordinates(places), float)
    sides = (at + side[:, None] for side in (cells.min(axis=0), cells.max(axis=0)))
    return np.stack([*sides, np.broadcast_to(velocity[:, None], at.shape)])
