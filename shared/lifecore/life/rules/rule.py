"""What every rule can tell, and the family of rules that read the 3x3 block around a cell."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from lifecore.life.rules import block
from lifecore.life.rules.block import CENTRE, FULL, SYMMETRIES, TRANSPOSE, Symmetry

Colour = tuple[int, int, int]

MOST_STATES = 256


class Rule(ABC):
    """An immutable, hashable rule. `str` gives its canonical text.

    The families are `MooreRule`, `RangeRule` and `TreeRule`.
    """

    states: int
    range: int = 1
    """How many cells away the furthest neighbour is, along either axis."""
    colours: tuple[Colour | None, ...] = ()
    """The colour of each state, where the rule gives one."""

    @property
    def planes(self) -> int:
        """How many bits a cell takes."""
        return (self.states - 1).bit_length()

    @property
    @abstractmethod
    def b0(self) -> bool:
        """Whether cells are born in empty space."""

    @abstractmethod
    def transformed(self, symmetry: Symmetry) -> Self:
        """Return the rule under which a pattern so turned or mirrored evolves as it did."""

    def transposed(self) -> Self:
        return self.transformed(TRANSPOSE)

    @cached_property
    def symmetries(self) -> tuple[Symmetry, ...]:
        """The symmetries of the square that leave the rule as it is, the identity first."""
        return tuple(each for each in SYMMETRIES if self.transformed(each) == self)

    @property
    def isotropic(self) -> bool:
        return len(self.symmetries) == len(SYMMETRIES)

    def phases(self) -> tuple[Self, Self]:
        """Return the rules to run from an even and from an odd generation on an unbounded grid.

        Under B0 the background comes alive, so each cell is held as its difference from the
        background, as in Golly. Neither phase has B0. Both are the rule itself if it has no B0,
        or if it cannot be emulated: a tree, or a rule of more than two states.
        """
        return self, self


@dataclass(frozen=True)
class MooreRule(Rule):
    """Any rule of the 3x3 block: totalistic, isotropic, hexagonal, von Neumann, MAP or Wolfram.

    `table[index]` is 1 if the centre is in state 1 next, where `index` sums the weights of the
    cells in state 1: NW 256, N 128, NE 64, W 32, centre 16, E 8, SW 4, S 2, SE 1.

    With more than two states it is a Generations rule. The table then decides only for cells in
    state 0 or 1. A cell in state 1 that does not survive, and any in a higher state, goes to the
    next state, and from the last to 0.

    Rules that act alike are equal, however they were spelled.
    """

    table: bytes = field(repr=False)
    states: int = 2
    spelling: str = field(default="", compare=False)

    def __str__(self) -> str:
        return self.spelling or self.shortest_text

    @cached_property
    def shortest_text(self) -> str:
        from lifecore.life.rules import notation  # Most commands run Life, which is spelled below.

        return notation.spell(self.table, self.states)

    @property
    def b0(self) -> bool:
        return bool(self.table[0])

    @cached_property
    def birth(self) -> frozenset[int]:
        """The neighbour counts at which some dead cell is born."""
        return block.counts(self.table, 0)

    @cached_property
    def survival(self) -> frozenset[int]:
        """The neighbour counts at which some live cell survives."""
        return block.counts(self.table, CENTRE)

    @cached_property
    def totalistic(self) -> bool:
        """Whether `birth` and `survival` say everything: the rule is outer-totalistic."""
        return self.table == block.totalistic_table(self.birth, self.survival)

    def transformed(self, symmetry: Symmetry) -> Self:
        table = bytearray(len(self.table))
        for index, moved in enumerate(block.images(symmetry)):
            table[moved] = self.table[index]
        return self if table == self.table else type(self)(bytes(table), self.states)

    def phases(self) -> tuple[Self, Self]:
        if not self.b0:
            return self, self
        inverted = bytes(1 - entry for entry in self.table)
        if self.table[FULL]:
            steady = type(self)(inverted[::-1])
            return steady, steady
        return type(self)(inverted), type(self)(self.table[::-1])


def life_like(birth: Iterable[int], survival: Iterable[int], states: int = 2) -> MooreRule:
    """Return the outer-totalistic rule with those neighbour counts, 0 to 8."""
    return MooreRule(block.totalistic_table(frozenset(birth), frozenset(survival)), states)


LIFE = MooreRule(life_like({3}, {2, 3}).table, spelling="B3/S23")
