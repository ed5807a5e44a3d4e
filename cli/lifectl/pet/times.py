"""A pet's age and its coming needs, in the time that people keep."""

from datetime import date, datetime

from lifecore.pet.words import duration
from lifectl.common.output import Json


def age(pet: Json) -> str:
    """Return "age 12" or, for a real-time pet, "3 days old"."""
    if not pet["turn_seconds"]:
        return f"age {pet['age']:,}"
    return f"{duration(pet['age'] * pet['turn_seconds'])} old" if pet["age"] else "just laid"


def carved_age(pet: Json) -> str:
    """Return an age that fits on a gravestone: 80, or 21 days, or 36 h."""
    if not pet["turn_seconds"]:
        return str(pet["age"])
    told = duration(max(pet["age"] * pet["turn_seconds"], 1))
    count, unit = told.split()
    return told if len(told) <= 7 else f"{count} {'min' if unit[0] == 'm' else unit[0]}"


def moment(milliseconds: int, today: date, tick: float = 0) -> str:
    """Return a local time as briefly as is clear: 18:00, 06:10 tomorrow, 09:00 on Friday.

    It has seconds if a `tick` is shorter than a minute.
    """
    try:
        then = datetime.fromtimestamp(milliseconds / 1000)
    except (ValueError, OverflowError, OSError):
        return "the far future"
    days = (then.date() - today).days
    clock = f"{then:%H:%M:%S}" if 0 < tick < 60 else f"{then:%H:%M}"
    if days in (0, 1):
        return clock + " tomorrow" * days
    return f"{clock} on {then:%A}" if 1 < days < 7 else f"{clock} on {then:%Y-%m-%d}"
