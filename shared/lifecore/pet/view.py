"""A pet as the JSON that clients are shown: enough to draw it without knowing the rules."""

from lifecore.pet.rules import NEED_MET_BY
from lifecore.pet.state import Pet


def view(pet: Pet) -> dict[str, object]:
    rules = pet.rules
    return {
        "stage": pet.stage,
        "species": pet.species,
        "age": pet.age,
        **pet.stats._asdict(),
        "asleep": pet.asleep,
        "cause": pet.cause,
        "warnings": warnings(pet),
        "paused": pet.paused_at is not None,
        "turn_seconds": rules.turn_seconds,
        "hatch_age": rules.hatch_age,
        "lifespan": rules.lifespan,
        "max_need": rules.max_need,
        "max_energy": rules.max_energy,
        "care_wakes": rules.care_wakes,
    }


def warnings(pet: Pet) -> dict[str, str]:
    """Return the stats that want attention, each with its level: "warning" or "critical"."""
    if pet.stage != "adult":
        return {}
    rules, levels = pet.rules, dict[str, str]()
    for need in NEED_MET_BY.values():
        hundredfold = 100 * getattr(pet.stats, need)
        if hundredfold >= rules.warn.critical * rules.max_need:
            levels[need] = "critical"
        elif hundredfold >= rules.warn.need * rules.max_need:
            levels[need] = "warning"
    if not pet.asleep and 100 * pet.stats.energy <= rules.warn.tired * rules.max_energy:
        levels["energy"] = "warning"
    return levels
