"""A pet at one moment. It is only ever derived from events, so its shape is free to change."""

from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self

from pydantic import AfterValidator

from lifecore.decider import Frozen
from lifecore.pet.rules import Need, Rules, Species

Cause = Literal[Need, "old_age"]


class Stats(NamedTuple):
    """Three needs, where lower is better, and energy."""

    hunger: int
    waste: int
    boredom: int
    energy: int


@lru_cache(maxsize=256)
def _shared(rules: Rules) -> Rules:
    """One object for equal rules, so that comparing them takes no time."""
    return rules


class Pet(Frozen, frozen=True):
    rules: Annotated[Rules, AfterValidator(_shared)]
    stats: Stats
    age: int = 0
    stage: Literal["egg", "adult", "dead"] = "egg"
    species: Species = "basic"
    asleep: bool = False
    cause: Cause | None = None
    next_turn_at: int | None = None
    paused_at: int | None = None

    def but(self, **changes: object) -> Self:
        """A changed copy. Folding is little else, and `model_copy` takes several times as long."""
        changed, fill = object.__new__(type(self)), object.__setattr__
        fill(changed, "__dict__", self.__dict__ | changes)
        fill(changed, "__pydantic_fields_set__", self.__pydantic_fields_set__)
        fill(changed, "__pydantic_extra__", None)
        fill(changed, "__pydantic_private__", None)
        return changed
