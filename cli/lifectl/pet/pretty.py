"""The display for people: a picture, meters, what just happened and what to do about it."""

import sys
from itertools import zip_longest

import typer

from lifecore.text import counted
from lifectl.common.terminal import has_colour
from lifectl.pet import faces
from lifectl.pet.story import COMPLAINTS, story
from lifeservice import Snapshot

_METER_CELLS = 12
_COLOURS = {
    "basic": "cyan",
    "fairy": "bright_magenta",
    "ghoul": "bright_green",
    "dragon": "bright_red",
    "dave": "bright_blue",
}
_REMEDIES = {"hunger": "feed", "waste": "clean", "boredom": "play", "energy": "sleep"}
_MOODS: dict[str, faces.Mood] = {
    "hunger": "hungry",
    "waste": "dirty",
    "boredom": "bored",
    "energy": "tired",
}
_EPITAPHS = {
    "old_age": "A long life, and well looked after.",
    "hunger": "One more meal would have been nice.",
    "waste": "It only wanted a bath.",
    "boredom": "Nobody came to play.",
}


def pretty(snapshot: Snapshot, *, in_game: bool = False) -> str:
    """Return the pet's card. `in_game` gives remedies as bare actions, not as shell commands."""
    pet = snapshot.state
    colour = _COLOURS[pet["species"]] if pet["stage"] == "adult" else None
    picture = [_paint(line, colour) for line in _picture(snapshot)]
    facts = _epitaph(snapshot) if pet["stage"] == "dead" else _vitals(snapshot)
    card = [f"{left} {right}".rstrip() for left, right in zip_longest(picture, facts, fillvalue="")]
    notes = [story(snapshot), *_advice(snapshot, in_game)]
    return "\n".join([*card, "", *filter(None, notes)])


def _picture(snapshot: Snapshot) -> list[str]:
    pet = snapshot.state
    latest = {event["type"] for event in snapshot.events[-1:]}
    if pet["stage"] == "dead":
        return faces.grave(pet["age"], flowers=pet["cause"] == "old_age")
    if pet["stage"] == "egg":
        return faces.egg(
            wiggling="Warmed" in latest, cracked=0 < pet["age"] == pet["hatch_age"] - 1
        )
    mood: faces.Mood
    if pet["asleep"]:
        mood = "asleep"
    elif "critical" in pet["warnings"].values():
        mood = "desperate"
    elif "Fed" in latest:
        mood = "eating"
    elif pet["warnings"] and "Evolved" not in latest:
        mood = _MOODS[_worst_first(snapshot)[0]]
    elif latest & {"Cleaned", "Played", "Hatched", "Evolved"}:
        mood = "happy"
    else:
        mood = "content"
    return faces.creature(pet["species"], mood)


def _vitals(snapshot: Snapshot) -> list[str]:
    pet = snapshot.state
    about = ["egg" if pet["stage"] == "egg" else pet["species"]]
    about.append(f"age {pet['age']:,} of {pet['lifespan']:,}")
    about += [flag for flag in ("asleep", "paused") if pet[flag]]
    title = f"{_paint(pet['name'], bold=True)}: {', '.join(about)}"
    return [title, *(_meter(snapshot, stat) for stat in _REMEDIES)]


def _meter(snapshot: Snapshot, stat: str) -> str:
    pet = snapshot.state
    value, cap = pet[stat], pet["max_energy" if stat == "energy" else "max_need"]
    # Only the very ends of the range look empty or full.
    filled = _METER_CELLS if value >= cap else max(value * _METER_CELLS // cap, value > 0)
    full, empty = "█░" if (sys.stdout.encoding or "").lower().startswith("utf") else "#."
    healthy = "cyan" if stat == "energy" else "green"
    colour = {"warning": "yellow", "critical": "red"}.get(pet["warnings"].get(stat), healthy)
    digits = len(f"{max(pet['max_need'], pet['max_energy']):,}")
    bar = _paint(full * filled, colour) + empty * (_METER_CELLS - filled)
    return f"{stat:8}{bar} {value:>{digits},}/{cap:,}"


def _epitaph(snapshot: Snapshot) -> list[str]:
    pet = snapshot.state
    return [
        "",
        f"{_paint(pet['name'], bold=True)}: {pet['species']}, dead",
        f"Died of {pet['cause'].replace('_', ' ')} at age {pet['age']:,}.",
        _EPITAPHS[pet["cause"]],
    ]


def _advice(snapshot: Snapshot, in_game: bool) -> list[str]:
    pet = snapshot.state
    if pet["stage"] == "egg":
        turns = pet["hatch_age"] - pet["age"]
        return [f"It hatches in {counted(turns, 'turn')}." if turns else "The shell is cracking!"]
    lines = []
    for stat in _worst_first(snapshot):
        level = pet["warnings"][stat]
        remedy = _REMEDIES[stat] if in_game else f"lifectl pet {_REMEDIES[stat]} {pet['name']}"
        mark, colour = ("!!", "red") if level == "critical" else ("!", "yellow")
        danger = " and will soon die" if level == "critical" else ""
        complaint = _paint(f"{mark} {pet['name']} is {COMPLAINTS[stat, level]}{danger}.", colour)
        lines.append(f"{complaint} Remedy: {remedy}")
    if pet["stage"] == "adult" and pet["asleep"] and not pet["care_wakes"]:
        lines.append("It ignores all care until it wakes, at full energy.")
    return lines


def _worst_first(snapshot: Snapshot) -> list[str]:
    pet = snapshot.state
    return sorted(pet["warnings"], key=lambda stat: 1 if stat == "energy" else -pet[stat])


def _paint(text: str, colour: str | None = None, *, bold: bool | None = None) -> str:
    return typer.style(text, fg=colour, bold=bold) if has_colour() else text
