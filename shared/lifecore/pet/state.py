"""A pet at one moment. It is only ever derived from events, so its shape is free to change."""

from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator
from pydantic.dataclasses import dataclass

from lifecore.pet.rules import Need, Rules, Species

Cause = Literal[Need, "old_age"]

_allocate, _assign, _make_tuple = object.__new__, object.__setattr__, tuple.__new__


class Stats(NamedTuple):
    """Three needs, where lower is better, and energy."""

    hunger: int
    waste: int
    boredom: int
    energy: int


@lru_cache(maxsize=256)
def _shared(rules: Rules) -> Rules:
    """Return one object for equal rules, so that comparing them takes no time."""
    return rules


@dataclass(frozen=True, config={"extra": "forbid"})
class Pet:
    rules: Annotated[Rules, AfterValidator(_shared)]
    stats: Stats
    generation: int = 1
    age: int = 0
    stage: Literal["egg", "adult", "dead"] = "egg"
    species: Species = "basic"
    asleep: bool = False
    cause: Cause | None = None
    next_turn_at: int | None = None
    paused_at: int | None = None

    def but(self, **changes: object) -> Self:
        """Return a changed copy. `replace` is many times slower."""
        changed = _allocate(type(self))
        _assign(changed, "__dict__", self.__dict__ | changes)
        return changed

    def a_turn_later(self, stats: tuple[int, int, int, int]) -> Self:
        """Return a copy that is a turn older. Folding is little else, so it avoids even `but`."""
        later, fields = _allocate(type(self)), self.__dict__.copy()
        fields["age"] += 1
        fields["stats"] = _make_tuple(Stats, stats)
        _assign(later, "__dict__", fields)
        return later
