"""The pet, event-sourced. Read events.py first, then this file from the top.

    evolve(pet, event)         -> the next pet      applies a fact, and never judges
    decide(pet, command, now)  -> events | Refusal  judges, and changes nothing

A pet is nothing but its events folded through `evolve`. Every rule of the game is on the `decide`
side, so mending a rule changes what happens next and never what has happened.
"""

from typing import Annotated, Final, TypedDict, assert_never

from pydantic import Field, TypeAdapter

from lifecore.decider import Decider, Refusal
from lifecore.pet import effects
from lifecore.pet.commands import Command, Create, Move, Pause, Resume
from lifecore.pet.events import (
    Cleaned,
    Created,
    Died,
    Event,
    Evolved,
    Fed,
    FellAsleep,
    Hatched,
    Paused,
    Played,
    PutToBed,
    Resumed,
    SleptThrough,
    Turn,
    Waited,
    Warmed,
    Woke,
)
from lifecore.pet.rules import NEED_MET_BY, Action
from lifecore.pet.state import Pet, Stats
from lifecore.pet.view import view

_DONE: Final[dict[Action, type[Fed | Cleaned | Played | PutToBed]]] = {
    "feed": Fed,
    "clean": Cleaned,
    "play": Played,
    "sleep": PutToBed,
}


class _Change(TypedDict):
    hunger: int
    waste: int
    boredom: int
    energy: int


def evolve(pet: Pet | None, event: Event) -> Pet:
    if isinstance(event, Created):
        need, energy = event.rules.start_need, event.rules.max_energy
        stats = Stats(need, need, need, energy)
        return Pet(rules=event.rules, stats=stats, next_turn_at=event.next_turn_at)
    if pet is None:
        raise ValueError(f"A pet's history begins with Created, not {event.type}.")
    match event:
        case Fed() | Cleaned() | Played() | Warmed():
            return _older(pet, event)
        case Waited() | SleptThrough():
            return _older(pet, event, next_turn_at=event.next_turn_at or pet.next_turn_at)
        case PutToBed():
            return _older(pet, event, asleep=True)
        case FellAsleep():
            return pet.but(asleep=True)
        case Woke():
            return pet.but(asleep=False)
        case Hatched():
            return pet.but(stage="adult")
        case Evolved():
            return pet.but(species=event.species)
        case Died():
            return pet.but(stage="dead", cause=event.cause, next_turn_at=None, paused_at=None)
        case Paused():
            return pet.but(paused_at=event.at)
        case Resumed():
            return pet.but(paused_at=None, next_turn_at=event.next_turn_at)
        case _:
            assert_never(event)


def _older(pet: Pet, turn: Turn, **changes: object) -> Pet:
    hunger, waste, boredom, energy = pet.stats
    stats = Stats(
        hunger + turn.hunger, waste + turn.waste, boredom + turn.boredom, energy + turn.energy
    )
    return pet.but(age=pet.age + 1, stats=stats, **changes)


def decide(pet: Pet | None, command: Command, now: int) -> list[Event] | Refusal:
    if pet is None:
        if not isinstance(command, Create):
            return Refusal("There is no pet named {name}.", "Make one: lifectl pet new {name}")
        turn_ms = command.rules.turn_ms
        return [Created(rules=command.rules, next_turn_at=now + turn_ms if turn_ms else None)]
    match command:
        case Create():
            return Refusal(
                "There is already a pet named {name}.",
                "Choose another name, or remove that pet: lifectl delete {name}",
            )
        case _ if pet.stage == "dead":
            return Refusal(
                f"{{name}} died of {pet.cause} at age {pet.age}.".replace("_", " "),
                "Start again with a new egg: lifectl pet new NAME",
            )
        case Move():
            return take_turn(pet, command.action)
        case Pause() | Resume():
            return _set_clock(pet, command, now)
        case _:
            assert_never(command)


def take_turn(pet: Pet, action: Action, next_turn_at: int | None = None) -> list[Event]:
    """One turn of a living pet. `next_turn_at` is given when the clock plays it."""
    if pet.stage == "egg":
        return _egg_turn(pet, action, next_turn_at)
    return _adult_turn(pet, action, next_turn_at)


def _egg_turn(egg: Pet, action: Action, next_turn_at: int | None) -> list[Event]:
    events: list[Event]
    if action == "sleep" or action == "wait":
        events = [Waited(**_change(egg.stats, egg.stats), next_turn_at=next_turn_at)]
    else:
        stats = effects.after_warming(egg.stats, action, egg.rules)
        events = [Warmed(**_change(egg.stats, stats), care=action)]
    if egg.age + 1 == egg.rules.hatch_age:
        events.append(Hatched())
    return events


def _adult_turn(pet: Pet, action: Action, next_turn_at: int | None) -> list[Event]:
    rules, stats = pet.rules, pet.stats
    roused = pet.asleep and rules.care_wakes and action in NEED_MET_BY
    oblivious = pet.asleep and not roused
    asleep = oblivious or action == "sleep"
    evolved = None if oblivious else effects.evolution(pet, action)

    if not oblivious and action != "sleep" and action != "wait":
        stats = effects.after_care(stats, action, rules)
    if evolved:
        stats = effects.after_shock(stats, evolved, rules)
    stats = effects.after_drift(stats, evolved or pet.species, asleep, rules)
    change = _change(pet.stats, stats)

    events: list[Event] = [Woke()] if roused else []
    if oblivious:
        events.append(SleptThrough(**change, action=action, next_turn_at=next_turn_at))
    elif action == "wait":
        events.append(Waited(**change, next_turn_at=next_turn_at))
    else:
        events.append(_DONE[action](**change))
    if evolved:
        events.append(Evolved(species=evolved))
    if cause := effects.cause_of_death(stats, pet.age + 1, rules):
        events.append(Died(cause=cause))
    elif asleep and stats.energy == rules.max_energy:
        events.append(Woke())
    elif not asleep and stats.energy == 0:
        events.append(FellAsleep())
    return events


def _change(before: Stats, after: Stats) -> _Change:
    return {
        "hunger": after.hunger - before.hunger,
        "waste": after.waste - before.waste,
        "boredom": after.boredom - before.boredom,
        "energy": after.energy - before.energy,
    }


def _set_clock(pet: Pet, command: Pause | Resume, now: int) -> list[Event] | Refusal:
    # Each `max` guards against a clock that was set back: time never counts twice.
    if pet.next_turn_at is None:
        return Refusal(
            "{name} has no clock: its turns pass only when you play.",
            "For a real-time pet, run: lifectl pet new NAME --tick 10m",
        )
    if isinstance(command, Pause):
        if pet.paused_at is not None:
            return Refusal("{name} is already paused.", "To go on: lifectl pet resume {name}")
        return [Paused(at=max(now, pet.next_turn_at - pet.rules.turn_ms))]
    if pet.paused_at is None:
        return Refusal("{name} is not paused.", "To stop its clock: lifectl pet pause {name}")
    return [Resumed(next_turn_at=pet.next_turn_at + max(0, now - pet.paused_at))]


def next_tick(pet: Pet) -> int | None:
    """When a real-time pet's next turn is due. No clock runs: the log asks, then calls `tick`."""
    return pet.next_turn_at if pet.paused_at is None else None


def tick(pet: Pet) -> list[Event]:
    due = next_tick(pet)
    return [] if due is None else take_turn(pet, "wait", due + pet.rules.turn_ms)


PET: Decider[Pet, Command, Event] = Decider(
    kind="pet",
    commands=TypeAdapter(Annotated[Command, Field(discriminator="type")]),
    events=TypeAdapter(Annotated[Event, Field(discriminator="type")]),
    states=TypeAdapter(Pet),
    decide=decide,
    evolve=evolve,
    view=view,
    next_tick=next_tick,
    tick=tick,
)
