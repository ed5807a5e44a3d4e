"""The words in which a pet is spoken of. Like `forecast`, it imports nothing."""

COMPLAINTS = {
    ("hunger", "warning"): "hungry",
    ("hunger", "critical"): "starving",
    ("waste", "warning"): "dirty",
    ("waste", "critical"): "filthy",
    ("boredom", "warning"): "bored",
    ("boredom", "critical"): "bored stiff",
    ("energy", "warning"): "tired",
}
SPECIES_NAMES = {"fairy": "a fairy", "ghoul": "a ghoul", "dragon": "a dragon", "dave": "Dave"}

# Each unit is used from two of it on: "36 hours" says more than "1 day".
_UNITS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "minute": 60}


def duration(seconds: float) -> str:
    """Return a length of time in one unit, rounded down: 40 minutes, 36 hours, 3 days."""
    if seconds < 1:
        return "a moment"
    unit, size = next(
        (each for each in _UNITS.items() if seconds >= 2 * each[1] or seconds == each[1]),
        ("second", 1),
    )
    count = int(seconds // size)
    return f"{count:,} {unit}{'' if count == 1 else 's'}"


def listed(items: list[str]) -> str:
    """Return items as in a sentence: a, b and c."""
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))
