"""Rules of range 1 with any number of states, held as decision diagrams: Golly's rule trees."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from hashlib import blake2b
from typing import Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from lifecore.life.rules.block import CENTRE, WEIGHTS, Offset, Symmetry, apply
from lifecore.life.rules.rule import Colour, MooreRule, Rule

Level = NDArray[np.int32]
Seen = TypeVar("Seen", bound=Hashable)

VON_NEUMANN_ORDER: tuple[Offset, ...] = ((0, -1), (-1, 0), (1, 0), (0, 1), (0, 0))
MOORE_ORDER: tuple[Offset, ...] = ((-1, -1), (1, -1), (-1, 1), (1, 1), *VON_NEUMANN_ORDER)


@dataclass(frozen=True, eq=False)
class TreeRule(Rule):
    """A next state is found by descending from the root, one level for each cell of `order`.

    `levels[0]` holds the root alone. A node is a row with an entry for each state: a row of the
    next level, or in the last level the next state. The levels are as `reduced` gives them.
    """

    name: str
    levels: tuple[Level, ...] = field(repr=False)
    colours: tuple[Colour | None, ...] = field(default=(), repr=False)
    states: int = field(init=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "states", self.levels[0].shape[1])

    def __str__(self) -> str:
        return self.name

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TreeRule) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    @cached_property
    def _identity(self) -> tuple[str, int, bytes, tuple[Colour | None, ...]]:
        return self.name, self.states, blake2b(self.nodes.tobytes()).digest(), self.colours

    @property
    def order(self) -> tuple[Offset, ...]:
        """Where the cells are that the levels read: N W E S C, or NW NE SW SE N W E S C."""
        return MOORE_ORDER[-len(self.levels) :]

    @property
    def inputs(self) -> list[Offset]:
        """Where the cells are whose states can make a difference."""
        by_level = zip(self.order, self.levels, strict=True)
        return [offset for offset, level in by_level if (level != level[:, :1]).any()]

    @cached_property
    def nodes(self) -> Level:
        """The tree as one array. Start with `at = 0`; each cell gives `at = nodes[at + state]`."""
        starts = np.cumsum([level.size for level in self.levels])
        branches = (
            level * self.states + start
            for level, start in zip(self.levels[:-1], starts, strict=False)
        )
        return np.concatenate([*branches, self.levels[-1]], dtype=np.int32).ravel()

    @property
    def b0(self) -> bool:
        at = 0
        for level in self.levels:
            at = level[at, 0]
        return bool(at)

    def transformed(self, symmetry: Symmetry) -> Self:
        levels = list(self.levels)
        places = [self.order.index(apply(symmetry, offset)) for offset in self.order]
        for _ in places:  # A bubble sort, because only adjacent levels are cheap to exchange.
            for at in range(len(places) - 1):
                if places[at] > places[at + 1]:
                    places[at : at + 2] = places[at + 1], places[at]
                    levels[at : at + 2] = _exchanged(*levels[at : at + 2])
        return replace(self, levels=reduced(levels))


@lru_cache(maxsize=16)
def as_tree(rule: Rule) -> TreeRule:
    """Return any rule of range 1 as a tree."""
    if isinstance(rule, TreeRule):
        return rule
    if not isinstance(rule, MooreRule):
        raise ValueError(f"{rule} reads cells beyond the 3x3 block")

    def read(index: int, offset: Offset) -> list[int]:
        if offset != (0, 0):
            return [index, index + WEIGHTS[offset], *[index] * (rule.states - 2)]
        decayed = [(state + 1) % rule.states for state in range(1, rule.states)]
        return [rule.table[index], rule.table[index + CENTRE] or decayed[0], *decayed[1:]]

    return TreeRule(str(rule), grown(0, read))


def grown(
    start: Seen,
    read: Callable[[Seen, Offset], Sequence[Seen] | Sequence[int]],
    order: tuple[Offset, ...] = MOORE_ORDER,
) -> tuple[Level, ...]:
    """Return the levels of a rule that is given as a machine reading one cell at a time.

    `read(seen, offset)` lists what the machine has seen after each possible state of that cell.
    For the centre, which comes last, it lists the next states.
    """
    levels, current = [], [start]
    for offset in order[:-1]:
        numbers: dict[Hashable, int] = {}
        rows = [
            [numbers.setdefault(after, len(numbers)) for after in read(seen, offset)]
            for seen in current
        ]
        levels.append(np.array(rows, np.int32))
        current = list(numbers)  # type: ignore[arg-type]
    return reduced([*levels, np.array([read(seen, order[-1]) for seen in current], np.int32)])


def reduced(levels: Sequence[Level]) -> tuple[Level, ...]:
    """Return the fewest nodes that decide the same, from `levels[0][0]`, in a canonical order."""
    reached, kept = [], np.zeros(1, np.int32)
    for level in levels[:-1]:
        rows = level[kept]
        kept, children = np.unique(rows, return_inverse=True)
        reached.append(children.reshape(rows.shape))
    level, renamed = _distinct(levels[-1][kept])
    result = [level]
    for children in reversed(reached):
        level, renamed = _distinct(renamed[children])
        result.append(level)
    while len(result) > len(VON_NEUMANN_ORDER) and len(result[len(VON_NEUMANN_ORDER) - 1]) == 1:
        result.pop()  # The corners make no difference.
    return tuple(reversed(result))


def _exchanged(upper: Level, lower: Level) -> tuple[Level, Level]:
    """Return two levels that read their two cells in the other order."""
    rows, renamed = _distinct(lower[upper].transpose(0, 2, 1).reshape(-1, upper.shape[1]))
    return renamed.reshape(upper.shape), rows


def _distinct(rows: NDArray[np.integer]) -> tuple[Level, Level]:
    """Return the distinct rows in order, and which of them each given row is."""
    records = np.ascontiguousarray(rows, ">i4").view(f"V{4 * rows.shape[1]}").ravel()
    _, first, renamed = np.unique(records, return_index=True, return_inverse=True)
    return rows[first].astype(np.int32), renamed.astype(np.int32)
