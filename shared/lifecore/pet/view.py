"""A pet as the JSON that clients are shown: enough to draw it without knowing the rules."""

from typing import Any

from lifecore.pet.forecast import REMEDIES, warnings, worst_first
from lifecore.pet.hint import advice
from lifecore.pet.state import Pet


def view(pet: Pet) -> dict[str, Any]:
    shown = vitals(pet)
    obvious: list[Any] = [REMEDIES[stat] for stat in worst_first(shown)]
    if not obvious:
        return shown | {"remedy": None, "outlook": None}
    found = advice(pet, obvious)
    return shown | {"remedy": found.action, "outlook": found.outlook}


def vitals(pet: Pet) -> dict[str, Any]:
    """Return all of the view but the remedy and the outlook, which take a search."""
    rules = pet.rules
    shown = {
        "stage": pet.stage,
        "species": pet.species,
        "age": pet.age,
        **pet.stats._asdict(),
        "asleep": pet.asleep,
        "cause": pet.cause,
        "warnings": {},
        "paused": pet.paused_at is not None,
        "turn_seconds": rules.turn_seconds,
        "hatch_age": rules.hatch_age,
        "lifespan": rules.lifespan,
        "max_need": rules.max_need,
        "max_energy": rules.max_energy,
        "care_wakes": rules.care_wakes,
        "generation": pet.generation,
        "next_turn_at": pet.next_turn_at,
        "drift": dict(vars(getattr(rules.species, pet.species))),
        "warn": dict(vars(rules.warn)),
    }
    return shown | {"warnings": warnings(shown)}
