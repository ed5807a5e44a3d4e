"""Small patterns run alone: their periods, the objects that they consist of, and their apgcodes.

A pattern here is a set of (x, y), and a rule is any two-state rule of the 3x3 block.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import TypeVar

from lifecore.life.formats.apgcode import apgcode
from lifecore.life.rules.block import WEIGHTS
from lifecore.life.rules.rule import MooreRule

Point = tuple[int, int]
Points = frozenset[Point]
Island = list[Points]
"""A part of an object, phase by phase."""
Cell = TypeVar("Cell", bound=tuple[int, ...])

_WEIGHTS = [(dx, dy, weight) for (dx, dy), weight in WEIGHTS.items()]
_MOST_WORK = 1_000_000  # Cells times generations, for one pattern: some seconds.
_MOST_TRIES = 1 << 16
_MOST_GROUPS, _LONGEST_PERIOD_OF_MANY_GROUPS = 4, 3


@dataclass(frozen=True, eq=False)
class Object:
    """A still life, oscillator or spaceship. After its last phase comes the first, moved."""

    rule: MooreRule
    phases: tuple[Points, ...]
    dx: int
    dy: int

    @property
    def period(self) -> int:
        return len(self.phases)

    @property
    def moves(self) -> bool:
        return bool(self.dx or self.dy)

    @cached_property
    def envelope(self) -> Points:
        """Every cell that is alive in the course of one period, its end included."""
        return frozenset(chain(*self.phases, moved(self.phases[0], self.dx, self.dy)))

    @cached_property
    def apgcode(self) -> str:
        shapes = frozenset(map(at_origin, self.phases[:: len(_tables(self.rule))]))
        return _apgcode(self.rule, shapes, self.period, self.moves)

    def trail(self, generations: int) -> Points:
        """Return every cell that is alive now, or would have been in so many generations before."""
        steps = (divmod(-back, self.period) for back in range(generations + 1))
        return frozenset(
            chain(*(moved(self.phases[phase], n * self.dx, n * self.dy) for n, phase in steps))
        )


def moved(cells: Points, dx: int, dy: int) -> Points:
    return frozenset((x + dx, y + dy) for x, y in cells) if dx or dy else cells


def corner(cells: Points) -> Point:
    xs, ys = zip(*cells, strict=True)
    return min(xs), min(ys)


def at_origin(cells: Points) -> Points:
    left, top = corner(cells)
    return moved(cells, -left, -top)


@lru_cache(maxsize=1 << 12)
def separate(rule: MooreRule, cells: Points, most_period: int) -> tuple[Object, ...] | None:
    """Return the objects of a pattern, or None if it does not repeat within so many generations.

    A bi-block is two blocks, since each does alone what it does in company. A pulsar is one.
    """
    whole = as_object(rule, cells, most_period)
    return tuple(_split(whole)) if whole else None


def as_object(rule: MooreRule, cells: Points, most_period: int) -> Object | None:
    """Return the pattern as one object, if it repeats within so many generations."""
    tables, phases, (left, top), work = _tables(rule), [cells], corner(cells), 0
    while len(phases) <= most_period and work < _MOST_WORK:
        table = tables[(len(phases) - 1) % len(tables)]
        later = frozenset(cell for cell, block in _blocks(phases[-1]).items() if table[block])
        if len(later) == len(cells) and len(phases) % len(tables) == 0:
            x, y = corner(later)
            if later == moved(cells, x - left, y - top):
                return Object(rule, tuple(phases), x - left, y - top)
        if not later or later in phases[-2:]:
            return None
        phases.append(later)
        work += len(later)
    return None


@lru_cache(maxsize=16)
def _tables(rule: MooreRule) -> tuple[bytes, ...]:
    """Return the table to step by, or under B0 those of an even and of an odd generation."""
    return tuple(dict.fromkeys(phase.table for phase in rule.phases()))


@lru_cache(maxsize=1 << 12)
def _apgcode(rule: MooreRule, shapes: frozenset[Points], period: int, moves: bool) -> str:
    return apgcode(shapes, period, moves, rule.symmetries)


def _blocks(cells: Points) -> dict[Point, int]:
    """Return the index in a rule's table of each cell that has a live cell in its 3x3 block."""
    blocks: dict[Point, int] = defaultdict(int)
    for x, y in cells:
        for dx, dy, weight in _WEIGHTS:
            blocks[x - dx, y - dy] += weight
    return blocks


def _split(whole: Object) -> Iterator[Object]:
    islands = _moving_islands(whole) if whole.moves else _standing_islands(whole)
    groups = _independent_groups(whole, islands) if len(islands) > 1 else []
    parts = [as_object(whole.rule, cells, whole.period) for cells in groups if cells]
    if len(parts) < 2 or None in parts:
        yield whole
    else:
        for part in filter(None, parts):
            yield from _split(part)


def _standing_islands(whole: Object) -> list[Island]:
    """Return the parts of the envelope that do not touch, even at a corner."""
    parts = _connected(whole.envelope, lambda at: {(at[0] + x, at[1] + y) for x, y, _ in _WEIGHTS})
    return [[part & phase for phase in whole.phases] for part in parts]


def _moving_islands(whole: Object) -> list[Island]:
    """Return the parts that touch neither in one generation nor from one to the next.

    The envelope would join a ship to one that only follows in its tracks.
    """

    def near(cell: tuple[int, int, int]) -> set[tuple[int, int, int]]:
        time, x, y = cell
        return {
            (phase, x + dx - laps * whole.dx, y + dy - laps * whole.dy)
            for laps, phase in (divmod(time + later, whole.period) for later in (-1, 0, 1))
            for dx, dy, _ in _WEIGHTS
        }

    cells = frozenset((time, x, y) for time, phase in enumerate(whole.phases) for x, y in phase)
    return [
        [frozenset((x, y) for at, x, y in part if at == time) for time in range(whole.period)]
        for part in _connected(cells, near)
    ]


def _connected(cells: frozenset[Cell], near: Callable[[Cell], set[Cell]]) -> list[frozenset[Cell]]:
    """Return the connected components, in the order of their least cells."""
    left, parts = set(cells), []
    for start in sorted(cells):
        if start in left:
            left.remove(start)
            part = [start]
            for cell in part:  # It grows as it is walked.
                found = near(cell) & left
                left -= found
                part += found
            parts.append(frozenset(part))
    return parts


def _independent_groups(whole: Object, islands: list[Island]) -> list[Points]:
    """Return the first phase in groups of islands, each of which runs alone as it does here.

    Islands act on each other only by preventing births between them. So a grouping works if none
    of the cells next to several islands is born to one group's cells alone.
    """
    tables, contacts = _tables(whole.rule), set()
    for generation in range(whole.period):
        sides: dict[Point, list[tuple[int, int]]] = defaultdict(list)
        for number, island in enumerate(islands):
            for cell, block in _blocks(island[generation]).items():
                sides[cell].append((number, block))
        table = tables[generation % len(tables)]
        contacts |= {(table, tuple(each)) for each in sides.values() if len(each) > 1}
    checks = defaultdict(list)
    for table, blocks in contacts:
        checks[blocks[-1][0]].append((table, blocks))

    def works(groups: list[int]) -> bool:
        return not any(
            table[sum(block for number, block in blocks if groups[number] == group)]
            for table, blocks in checks[len(groups) - 1]
            for group in set(groups)
        )

    most = _MOST_GROUPS if whole.period <= _LONGEST_PERIOD_OF_MANY_GROUPS else 2
    for count in range(2, most + 1):
        stack, tries = [[0]], 0
        while stack and (tries := tries + 1) < _MOST_TRIES:
            groups = stack.pop()
            if len(groups) < len(islands):
                longer = ([*groups, group] for group in range(min(max(groups) + 2, count)))
                stack += filter(works, longer)
            elif any(groups):
                members = [(group, island) for group, island in zip(groups, islands, strict=True)]
                return [
                    frozenset(chain(*(island[0] for g, island in members if g == group)))
                    for group in range(count)
                ]
    return []
