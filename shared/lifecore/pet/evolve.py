"""How each event changes a pet. It applies facts, and knows no rule of the game."""

from typing import assert_never

from lifecore.pet.events import Created, Event, Reborn, Turn
from lifecore.pet.state import Pet, Stats


def evolve(pet: Pet | None, event: Event) -> Pet:
    if event.type == "Created":
        return _egg(event, generation=1)
    if pet is None:
        raise ValueError(f"A pet's history begins with Created, not {event.type}.")
    match event.type:  # Matching on the class would add a third to the time of a fold.
        case "Fed" | "Cleaned" | "Played" | "Warmed":
            return pet.but(age=pet.age + 1, stats=_stats_after(event, pet))
        case "Waited" | "SleptThrough":
            due = event.next_turn_at or pet.next_turn_at
            return pet.but(age=pet.age + 1, stats=_stats_after(event, pet), next_turn_at=due)
        case "PutToBed":
            return pet.but(age=pet.age + 1, stats=_stats_after(event, pet), asleep=True)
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
        case "Reborn":
            return _egg(event, pet.generation + 1)
        case "Paused":
            return pet.but(paused_at=event.at)
        case "Resumed":
            return pet.but(paused_at=None, next_turn_at=event.next_turn_at)
        case _:
            assert_never(event)


def _stats_after(turn: Turn, pet: Pet) -> Stats:
    hunger, waste, boredom, energy = pet.stats
    return Stats(
        hunger + turn.hunger, waste + turn.waste, boredom + turn.boredom, energy + turn.energy
    )


def _egg(event: Created | Reborn, generation: int) -> Pet:
    rules, need = event.rules, event.rules.start_need
    stats = Stats(need, need, need, rules.max_energy)
    return Pet(rules=rules, stats=stats, generation=generation, next_turn_at=event.next_turn_at)
