"""The best next action, found by playing ahead with the reducers that run the real game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, reduce
from typing import Literal

from lifecore.pet.evolve import evolve
from lifecore.pet.rules import NEED_MET_BY, Action
from lifecore.pet.state import Pet
from lifecore.pet.turn import take_turn

HORIZON = 80  # turns: a whole classic life
MAX_TURNS_TRIED = 30_000  # no classic state needs a quarter of this; custom rules can need any


@dataclass(frozen=True)
class Hint:
    """What to do next, and the number of turns that the pet is then sure to be able to last.

    outlook  old_age  it can still die old
             safe     it can last as far as the search looks
             unknown  the search gave up; `action` begins the longest life that it found
             doomed   it cannot reach old age, and there is no action
    """

    action: Action | None
    outlook: Literal["old_age", "safe", "unknown", "doomed"]
    turns: int


def advice(pet: Pet, preferred: Sequence[Action]) -> Hint:
    """Return a hint with the first preferred action that costs the pet no life, if there is one.

    It always has an action: a doomed pet gets the first, and one that ignores care gets `wait`.
    """
    return _advice(pet.but(next_turn_at=None, paused_at=None, generation=1), *preferred)


@lru_cache(maxsize=1024)
def _advice(pet: Pet, *preferred: Action) -> Hint:
    if pet.asleep and not pet.rules.care_wakes:
        preferred = ("wait",)
    found = hint(pet, preferred)
    if found.outlook == "unknown":
        found = hint(pet)
    return replace(found, action=found.action or preferred[0])


def hint(pet: Pet, preferred: Sequence[Action] = ()) -> Hint:
    """Search depth first from a living pet: the preferred actions first, then the likeliest."""
    tried = 0
    seen: set[object] = set()
    longest = Hint(None, "unknown", 0)
    firsts = dict.fromkeys([*preferred, *_choices(pet)])
    stack = [(pet, action, action) for action in reversed(firsts)]
    while stack and tried < MAX_TURNS_TRIED:
        tried += 1
        before, action, first = stack.pop()
        after = reduce(evolve, take_turn(before, action), before)
        turns = after.age - pet.age
        if after.cause == "old_age":
            return Hint(first, "old_age", turns)
        if turns > longest.turns:
            longest = Hint(first, "unknown", turns)
        # Age only rises, so a state that was seen before has already failed.
        state = (after.age, after.stats, after.species, after.asleep)
        if after.stage == "dead" or state in seen:
            continue
        if turns == HORIZON:
            return Hint(first, "safe", turns)
        seen.add(state)
        stack += [(after, action, first) for action in reversed(_choices(after))]
    return longest if stack else Hint(None, "doomed", longest.turns)


def _choices(pet: Pet) -> list[Action]:
    if pet.asleep and not pet.rules.care_wakes:
        return ["wait"]
    worst_first = sorted(NEED_MET_BY, key=lambda care: -getattr(pet.stats, NEED_MET_BY[care]))
    return [*worst_first, "sleep", "wait"]
