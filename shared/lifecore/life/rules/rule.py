"""A two-state Life-like rule."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Rule:
    """The neighbour counts, 0 to 8, at which a dead cell is born and a live one survives."""

    birth: frozenset[int]
    survival: frozenset[int]

    def __str__(self) -> str:
        birth, survival = ("".join(map(str, sorted(side))) for side in (self.birth, self.survival))
        return f"B{birth}/S{survival}"


LIFE = Rule(frozenset({3}), frozenset({2, 3}))
