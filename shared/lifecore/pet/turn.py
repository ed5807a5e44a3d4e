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
from lifecore.pet.rules import NEED_MET_BY, Action, Rules, Species
from lifecore.pet.state import Pet, Stats

_DONE = {"feed": Fed, "clean": Cleaned, "play": Played, "sleep": PutToBed}
_WOKE, _FELL_ASLEEP = Woke(), FellAsleep()


def take_turn(pet: Pet, action: Action, next_turn_at: int | None = None) -> list[Event]:
    """Return one turn's events. `next_turn_at` is given when the clock plays it."""
    if pet.stage == "egg":
        return _egg_turn(pet, action, next_turn_at)
    rules = pet.rules
    may_evolve = pet.species == "basic" and pet.age >= rules.evolve_age
    is_last = pet.age + 1 == rules.lifespan
    return list(
        _adult_turn(
            rules, pet.stats, pet.species, pet.asleep, may_evolve, is_last, action, next_turn_at
        )
    )


def ends_turn(pet: Pet, event: Event) -> bool:
    """Return whether an event belongs to the turn that left the pet like this."""
    if event.type == "Woke":  # One that care rouses begins a turn.
        return pet.stats.energy == pet.rules.max_energy
    return event.type in ("Hatched", "Evolved", "Died", "FellAsleep")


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


@lru_cache(maxsize=4096)  # It is not told the age, so a long life keeps asking the same things.
def _adult_turn(
    rules: Rules,
    before: Stats,
    species: Species,
    was_asleep: bool,
    may_evolve: bool,
    is_last: bool,
    action: Action,
    next_turn_at: int | None,
) -> tuple[Event, ...]:
    roused = was_asleep and rules.care_wakes and action in NEED_MET_BY
    oblivious = was_asleep and not roused
    asleep = oblivious or action == "sleep"
    evolved = effects.evolution(before, action, rules) if may_evolve and not oblivious else None

    stats = before
    if action in NEED_MET_BY and not oblivious:
        stats = effects.after_care(stats, action, rules)
    if evolved:
        stats = effects.after_shock(stats, evolved, rules)
    stats = effects.after_drift(stats, evolved or species, asleep, rules)
    change = _change(before, stats)

    events: list[Event] = [_WOKE] if roused else []
    if oblivious:
        events.append(_record(SleptThrough, change, action=action, next_turn_at=next_turn_at))
    elif action == "wait":
        events.append(_record(Waited, change, next_turn_at=next_turn_at))
    else:
        events.append(_record(_DONE[action], change))
    if evolved:
        events.append(Evolved(species=evolved))
    if cause := effects.cause_of_death(stats, is_last, rules):
        events.append(Died(cause=cause))
    elif asleep and stats.energy == rules.max_energy:
        events.append(_WOKE)
    elif not asleep and stats.energy == 0:
        events.append(_FELL_ASLEEP)
    return tuple(events)


def _change(before: Stats, after: Stats) -> tuple[int, ...]:
    return tuple(map(sub, after, before))


@lru_cache(maxsize=1024)  # events are frozen, and a long life repeats the same few
def _record(kind: type[Event], change: tuple[int, ...], **details: object) -> Event:
    return kind.model_validate(dict(zip(Stats._fields, change, strict=True)) | details)
