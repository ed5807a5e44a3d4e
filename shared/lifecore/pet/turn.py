"""One turn of a living pet: the rules of the game, as the events that they lead to."""

from functools import lru_cache
from operator import sub

from lifecore.pet import effects
from lifecore.pet.events import (
    Cleaned,
    Died,
    Event,
    Evolved,
    Fed,
    FellAsleep,
    Hatched,
    Played,
    PutToBed,
    SleptThrough,
    Waited,
    Warmed,
    Woke,
)
from lifecore.pet.rules import NEED_MET_BY, Action
from lifecore.pet.state import Pet, Stats

_DONE = {"feed": Fed, "clean": Cleaned, "play": Played, "sleep": PutToBed}
_WOKE, _FELL_ASLEEP = Woke(), FellAsleep()


def take_turn(pet: Pet, action: Action, next_turn_at: int | None = None) -> list[Event]:
    """`next_turn_at` is given when the clock plays the turn."""
    if pet.stage == "egg":
        return _egg_turn(pet, action, next_turn_at)
    return _adult_turn(pet, action, next_turn_at)


def _egg_turn(egg: Pet, action: Action, next_turn_at: int | None) -> list[Event]:
    events: list[Event]
    if action in NEED_MET_BY:
        stats = effects.after_warming(egg.stats, action, egg.rules)
        events = [_record(Warmed, _change(egg.stats, stats), care=action)]
    else:
        events = [_record(Waited, (0, 0, 0, 0), next_turn_at=next_turn_at)]
    if egg.age + 1 == egg.rules.hatch_age:
        events.append(Hatched())
    return events


def _adult_turn(pet: Pet, action: Action, next_turn_at: int | None) -> list[Event]:
    rules, stats = pet.rules, pet.stats
    roused = pet.asleep and rules.care_wakes and action in NEED_MET_BY
    oblivious = pet.asleep and not roused
    asleep = oblivious or action == "sleep"
    evolved = None if oblivious else effects.evolution(pet, action)

    if action in NEED_MET_BY and not oblivious:
        stats = effects.after_care(stats, action, rules)
    if evolved:
        stats = effects.after_shock(stats, evolved, rules)
    stats = effects.after_drift(stats, evolved or pet.species, asleep, rules)
    change = _change(pet.stats, stats)

    events: list[Event] = [_WOKE] if roused else []
    if oblivious:
        events.append(_record(SleptThrough, change, action=action, next_turn_at=next_turn_at))
    elif action == "wait":
        events.append(_record(Waited, change, next_turn_at=next_turn_at))
    else:
        events.append(_record(_DONE[action], change))
    if evolved:
        events.append(Evolved(species=evolved))
    if cause := effects.cause_of_death(stats, pet.age + 1, rules):
        events.append(Died(cause=cause))
    elif asleep and stats.energy == rules.max_energy:
        events.append(_WOKE)
    elif not asleep and stats.energy == 0:
        events.append(_FELL_ASLEEP)
    return events


def _change(before: Stats, after: Stats) -> tuple[int, ...]:
    return tuple(map(sub, after, before))


@lru_cache(maxsize=1024)  # events are frozen, and a long life repeats the same few
def _record(kind: type[Event], change: tuple[int, ...], **details: object) -> Event:
    return kind.model_validate(dict(zip(Stats._fields, change, strict=True)) | details)
