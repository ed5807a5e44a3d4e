"""Remembering each look at a pet, to tell at the next what happened in between."""

from lifecore.pet.words import COMPLAINTS, SPECIES_NAMES, duration, listed
from lifectl.common.output import Json
from lifeservice import Client, Snapshot
from lifeservice.last_seen import LastSeen

_ABSENCE_TURNS = 6


def visit(client: Client, snapshot: Snapshot) -> str:
    """Remember a pet's present state, and return any news for its keeper."""
    pet, settings = snapshot.state, client.settings
    if pet["turn_seconds"] or settings.url:
        before = LastSeen.by_user(settings.home, settings.url).put(pet)
        return away(before, pet) if before else ""
    return ""


def away(before: Json, pet: Json) -> str:
    """Return what a real-time pet did between two looks, or "" if they were close together."""
    if pet["generation"] != before["generation"] or before["next_turn_at"] is None:
        return ""
    seconds = ((pet["next_turn_at"] or 0) - before["next_turn_at"]) / 1000
    if not pet["cause"] and seconds < _ABSENCE_TURNS * pet["turn_seconds"]:
        return ""
    deeds = ["hatched"] if before["stage"] == "egg" != pet["stage"] else []
    if pet["species"] != before["species"]:
        deeds.append(f"evolved into {SPECIES_NAMES[pet['species']]}")
    if new := [each for each in pet["warnings"].items() if each not in before["warnings"].items()]:
        deeds.append(f"grew {listed([COMPLAINTS[each] for each in new])}")
    if pet["cause"]:
        deeds.append(f"died of {pet['cause'].replace('_', ' ')}")
    elif pet["asleep"]:
        deeds.append("fell asleep")
    spell = "" if pet["cause"] else f" for {duration(seconds)}"
    return f"While you were away{spell}, {pet['name']} {listed(deeds or ['kept itself amused'])}."
