"""Finding the first generation of an unbounded world that repeats an earlier one, perhaps moved.

Looking at every generation would throw away HashLife's leaps. But a world that has repeated
goes on repeating, so it is enough to ask, at a few horizons, whether it is in a cycle yet. That
is settled by Shanks's baby steps and giant steps: keep a fingerprint every s generations up to
the horizon, then take s single steps. Whatever the period, one of those meets a kept one. The
first repeat is then found by bisection. In all, n generations take a few times √n looks.
"""

from dataclasses import dataclass
from typing import Protocol

from lifecore.life.cells.geometry import Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.cycle import Cycle

LONGEST_PERIOD = 1 << 24
_LONGEST_STRIDE = 1 << 12
_FIRST_HORIZON = 64


class Immutable(Protocol):
    """Cells at one generation, which stay as they are while later ones are found."""

    def after(self, generations: int) -> "Immutable": ...

    def cells(self) -> Cells: ...

    def bounds(self) -> Box: ...

    def fingerprint(self) -> int:
        """Return a hash of the shape, which moving along an unbounded axis does not change."""


@dataclass(frozen=True)
class Snapshot:
    """`age` counts generations from the start of the search."""

    age: int
    cells: Immutable
    alternates: bool

    def at(self, age: int) -> "Snapshot":
        if age == self.age:
            return self
        return Snapshot(age, self.cells.after(age - self.age), self.alternates)

    def fingerprint(self) -> int:
        return self.cells.fingerprint() ^ (self.age & self.alternates)


class CycleSearch:
    """Generations are taken to be the same shape when their 63-bit fingerprints are equal.

    If the rule `alternates`, as under a flashing background, an odd one never equals an even one.
    """

    def __init__(self, start: Immutable, alternates: bool = False) -> None:
        self._start = self._now = Snapshot(0, start, alternates)
        # Nothing repeats up to `_clear`, and `_cleared_before` is the horizon before that.
        self._cleared_before = self._clear = self._start
        self._ages = {self._start.fingerprint(): 0}
        self._found: tuple[Snapshot, Cycle] | None = None

    @property
    def age(self) -> int:
        """How many generations have been searched."""
        return self._now.age

    def run(self, generations: int) -> tuple[int, Immutable, Cycle | None]:
        """Go at most that far. Return how far it went, the cells there, and why it stopped."""
        before, goal = self._now, self._now.age + generations
        if not before.cells.bounds().area:
            return 0, before.cells, Cycle(1)
        while not self._found and self._clear.age < goal:
            # Going a little past a near goal spares a caller of many short runs many horizons.
            horizon = min(max(goal, self._clear.age * 5 // 4), 4 * self._clear.age)
            self._look_until(max(horizon, _FIRST_HORIZON))
        known, cycle = [before, self._cleared_before, self._clear], None
        if self._found and generations and self._found[0].age <= goal:
            first, cycle = self._found
            goal = max(first.age, before.age + 1)
            known.append(first)
        self._now = _latest(known, goal).at(goal)
        return goal - before.age, self._now.cells, cycle

    def _look_until(self, horizon: int) -> None:
        stride = min(1 << horizon.bit_length() // 2, _LONGEST_STRIDE)
        oldest, giant = horizon - LONGEST_PERIOD, self._clear
        ages = {mark: age for mark, age in self._ages.items() if age >= oldest}
        while giant.age < horizon:
            giant = giant.at(min(max(giant.age // stride * stride + stride, oldest), horizon))
            if giant.age < horizon:
                ages[giant.fingerprint()] = giant.age
        if period := _period(giant, stride, dict(ages)):
            self._found = self._first_repeat(period, horizon + stride)
        else:
            ages[giant.fingerprint()] = horizon
            self._cleared_before, self._clear, self._ages = self._clear, giant, ages

    def _first_repeat(self, period: int, latest: int) -> tuple[Snapshot, Cycle]:
        low, high = max(self._clear.age - period, 0), latest - period
        first = _latest([self._start, self._cleared_before], low).at(low)
        again = first.at(low + period)
        while low < high:
            middle = (low + high) // 2
            one, other = first.at(middle), again.at(middle + period)
            if one.fingerprint() == other.fingerprint():
                high = middle
            else:
                first, again, low = one, other, middle + 1
        first, again = first.at(low), again.at(low + period)
        old, new = first.cells.bounds(), again.cells.bounds()
        if not old.area:
            return first, Cycle(1)
        return again, Cycle(period, new.left - old.left, new.top - old.top)


def _period(horizon: Snapshot, steps: int, ages: dict[int, int]) -> int:
    """Return the shortest time between equal fingerprints seen in these single steps, or 0."""
    baby, shortest = horizon, LONGEST_PERIOD + 1
    for age in range(horizon.age, horizon.age + steps + 1):
        baby = baby.at(age)
        mark = baby.fingerprint()
        if mark in ages:
            shortest = min(shortest, age - ages[mark])
        if shortest <= age - horizon.age:
            break
        ages[mark] = age
    return shortest if shortest <= LONGEST_PERIOD else 0


def _latest(snapshots: list[Snapshot], age: int) -> Snapshot:
    return max(
        (snapshot for snapshot in snapshots if snapshot.age <= age),
        key=lambda snapshot: snapshot.age,
    )
