"""A pet's age and its coming needs, in the time that people keep."""

from datetime import date, datetime

from lifecore.pet.words import duration
from lifectl.common.output import Json


def age(pet: Json) -> str:
    """Return "age 12" or, for a real-time pet, "3 days old"."""
    if not pet["turn_seconds"]:
        return f"age {pet['age']:,}"
    return f"{duration(pet['age'] * pet['turn_seconds'])} old" if pet["age"] else "just laid"


def moment(milliseconds: int, today: date) -> str:
    """Return a local time as briefly as is clear: 18:00, 06:10 tomorrow, 09:00 on Friday."""
    try:
        then = datetime.fromtimestamp(milliseconds / 1000)
    except (ValueError, OverflowError, OSError):
        return "the far future"
    days = (then.date() - today).days
    if days in (0, 1):
        return f"{then:%H:%M}{' tomorrow' * days}"
    return f"{then:%H:%M on %A}" if 1 < days < 7 else f"{then:%H:%M on %Y-%m-%d}"
