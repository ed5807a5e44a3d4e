"""The pet, event-sourced. Read events.py and evolve.py, then this file, then turn.py.

    evolve(pet, event)         -> the next pet      applies a fact, and never judges
    decide(pet, command, now)  -> events | Refusal  judges, and changes nothing

A pet is nothing but its events folded through `evolve`. Every rule of the game is on the `decide`
side, so mending a rule changes what happens next and never what has happened.
"""

from typing import get_args

from pydantic import TypeAdapter

from lifecore.decider import Decider, Refusal, one_of
from lifecore.pet.commands import Command, Create, Pause, Rebirth
from lifecore.pet.events import Created, Event, Paused, Reborn, Resumed
from lifecore.pet.evolve import evolve
from lifecore.pet.rules import Action, Rules
from lifecore.pet.state import Pet
from lifecore.pet.turn import take_turn
from lifecore.pet.view import view

_MOVES: dict[str, Action] = {action.title(): action for action in get_args(Action)}


def decide(pet: Pet | None, command: Command, now: int) -> list[Event] | Refusal:
    if pet is None:
        if not isinstance(command, Create):
            return Refusal("There is no pet named {name}.", "Make one: lifectl pet new {name}")
        return [Created(rules=command.rules, next_turn_at=_first_tick(command.rules, now))]
    if pet.stage != "dead" and (action := _MOVES.get(command.type)):
        return take_turn(pet, action)
    match command:
        case Create():
            return Refusal(
                "There is already a pet named {name}.",
                "Choose another name, or remove that pet: lifectl delete {name}",
            )
        case Rebirth() if pet.stage == "dead":
            rules = command.rules or pet.rules
            if command.turn_seconds is not None:
                rules = rules.model_copy(update={"turn_seconds": command.turn_seconds})
            return [Reborn(rules=rules, next_turn_at=_first_tick(rules, now))]
        case Rebirth():
            return Refusal("{name} is still alive.", "For another egg: lifectl pet new NAME")
        case _ if pet.stage == "dead":
            return Refusal(
                f"{{name}} died of {pet.cause} at age {pet.age}.".replace("_", " "),
                "Start again with a new egg: lifectl pet rebirth {name}",
            )
        case _:
            return _set_clock(pet, command, now)


def _first_tick(rules: Rules, now: int) -> int | None:
    return now + rules.turn_ms if rules.turn_ms else None


def _set_clock(pet: Pet, command: Command, now: int) -> list[Event] | Refusal:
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
    """Return when a real-time pet's next turn is due. The log asks, and then calls `tick`."""
    return pet.next_turn_at if pet.paused_at is None else None


def tick(pet: Pet) -> list[Event]:
    due = next_tick(pet)
    return [] if due is None else take_turn(pet, "wait", due + pet.rules.turn_ms)


PET: Decider[Pet, Command, Event] = Decider(
    kind="pet",
    commands=one_of(*get_args(Command)),
    events=one_of(*get_args(Event)),
    states=TypeAdapter(Pet),
    decide=decide,
    evolve=evolve,
    view=view,
    next_tick=next_tick,
    tick=tick,
)
