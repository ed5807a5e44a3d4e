"""Tables of all pets: the living and the graveyard, and the hall of fame."""

from wcwidth import ljust, width

from lifecore.pet.words import COMPLAINTS
from lifectl.common.output import Json, table
from lifectl.pet import times


def roster(pets: list[Json]) -> str:
    widest = max(width(pet["name"]) for pet in pets)
    oldest = max(9, *(len(times.age(pet)) for pet in pets))
    sections = []
    for title, dead in (("Living", False), ("Graveyard", True)):
        rows = [_row(pet, widest, oldest) for pet in pets if (pet["stage"] == "dead") == dead]
        if rows:
            sections.append("\n".join([title, *rows]))
    return "\n\n".join(sections)


def _row(pet: Json, name_width: int, age_width: int) -> str:
    name = ljust(pet["name"], name_width)
    form = "egg" if pet["stage"] == "egg" else pet["species"]
    return f"  {name}  {form:6}  {times.age(pet):{age_width}}  {_condition(pet)}"


def _condition(pet: Json) -> str:
    if pet["stage"] == "dead":
        return f"died of {pet['cause'].replace('_', ' ')}"
    notes = [flag for flag in ("asleep", "paused") if pet[flag]]
    notes += [COMPLAINTS[warning] for warning in pet["warnings"].items()]
    return ", ".join(notes) or "well"


def hall_of_fame(stats: Json) -> str:
    def tally(counts: dict[str, int]) -> str:
        told = (f"{key.replace('_', ' ')} {count:,}" for key, count in counts.items())
        return ", ".join(told) or "none"

    totals = [
        ["Born", f"{stats['born']:,}"],
        ["Living", f"{stats['living']:,}"],
        ["Deaths", tally(stats["deaths"])],
        ["Species", tally(stats["species"])],
    ]
    lives = [
        [
            f"  {place}.",
            life["name"] + (f", generation {life['generation']}" * (life["generation"] > 1)),
            life["species"] or "egg",
            times.age(life),
            f"died of {life['cause'].replace('_', ' ')}" if life["cause"] else "alive",
        ]
        for place, life in enumerate(stats["longest_lives"], 1)
    ]
    return table(totals) + (f"\n\nThe longest lives\n{table(lives)}" if lives else "")
