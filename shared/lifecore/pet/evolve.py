"""How each event changes a pet. It applies facts, and knows no rule of the game."""

from typing import assert_never

from lifecore.pet.events import Created, Event, Reborn, Turn
from lifecore.pet.state import Pet, Stats


def evolve(pet: Pet | None, event: Event) -> Pet:
    if pet is None:
        if event.type == "Created":
            return _egg(event, generation=1)
        raise ValueError(f"A pet's history begins with Created, not {event.type}.")
    match event.type:  # Matching on the class would add a third to the time of a fold.
        case "Fed" | "Cleaned" | "Played" | "Warmed":
            return _after_turn(pet, event)
        case "Waited" | "SleptThrough":
            due, later = event.next_turn_at, _after_turn(pet, event)
            return later.but(next_turn_at=due) if due else later
        case "PutToBed":
            return _after_turn(pet, event).but(asleep=True)
        case "FellAsleep":
            return pet.but(asleep=True)
        case "Woke":
            return pet.but(asleep=False)
        case "Hatched":
            return pet.but(stage="adult")
        case "Evolved":
            return pet.but(species=event.species)
        case "Died":
            return pet.but(stage="dead", cause=event.cause, next_turn_at=None, paused_at=None)
        case "Created" | "Reborn":
            return _egg(event, pet.generation + 1)
        case "Paused":
            return pet.but(paused_at=event.at)
        case "Resumed":
            return pet.but(paused_at=None, next_turn_at=event.next_turn_at)
        case _:
            assert_never(event)


def _after_turn(pet: Pet, turn: Turn) -> Pet:
    hunger, waste, boredom, energy = pet.stats
    return pet.a_turn_later(
        (hunger + turn.hunger, waste + turn.waste, boredom + turn.boredom, energy + turn.energy)
    )


def _egg(event: Created | Reborn, generation: int) -> Pet:
    rules, need = event.rules, event.rules.start_need
    stats = Stats(need, need, need, rules.max_energy)
    return Pet(rules=rules, stats=stats, generation=generation, next_turn_at=event.next_turn_at)
