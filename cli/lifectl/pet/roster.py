"""Every pet in a table: the living, then the graveyard."""

from wcwidth import ljust, width

from lifectl.common.output import Json
from lifectl.pet.story import COMPLAINTS


def roster(pets: list[Json]) -> str:
    widest = max(width(pet["name"]) for pet in pets)
    sections = []
    for title, dead in (("Living", False), ("Graveyard", True)):
        rows = [_row(pet, widest) for pet in pets if (pet["stage"] == "dead") == dead]
        if rows:
            sections.append("\n".join([title, *rows]))
    return "\n\n".join(sections)


def _row(pet: Json, name_width: int) -> str:
    name = ljust(pet["name"], name_width)
    form = "egg" if pet["stage"] == "egg" else pet["species"]
    return f"  {name}  {form:6}  age {pet['age']:<5,}  {_condition(pet)}"


def _condition(pet: Json) -> str:
    if pet["stage"] == "dead":
        return f"died of {pet['cause'].replace('_', ' ')}"
    notes = [flag for flag in ("asleep", "paused") if pet[flag]]
    notes += [COMPLAINTS[warning] for warning in pet["warnings"].items()]
    return ", ".join(notes) or "well"
