"""The display for people: a picture, meters, what just happened and what to do about it."""

import sys
from datetime import date
from itertools import zip_longest

import typer

from lifecore.pet.forecast import REMEDIES, care_due, worst_first
from lifecore.pet.words import COMPLAINTS, duration
from lifecore.text import counted
from lifectl.common.output import Json
from lifectl.common.terminal import has_colour
from lifectl.pet import faces, times
from lifectl.pet.story import story
from lifeservice import Snapshot

_METER_CELLS = 12
_FIRST_PET = "tama"
_INTRODUCTION = (
    "Its time passes only when you play. For a companion that lives in real time, run:\n"
    "lifectl pet new NAME --preset companion"
)
_COLOURS = {
    "basic": "cyan",
    "fairy": "bright_magenta",
    "ghoul": "bright_green",
    "dragon": "bright_red",
    "dave": "bright_blue",
}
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


def pretty(snapshot: Snapshot, picture: list[str] | None = None, *, in_game: bool = False) -> str:
    """Return the pet's card. `in_game` gives remedies as bare actions, not as shell commands."""
    pet = snapshot.state
    colour = _COLOURS[pet["species"]] if pet["stage"] == "adult" else None
    painted = [_paint(line, colour) for line in picture or _picture(snapshot)]
    facts = _epitaph(snapshot) if pet["stage"] == "dead" else _vitals(snapshot)
    card = [f"{left} {right}".rstrip() for left, right in zip_longest(painted, facts, fillvalue="")]
    notes = [story(snapshot), *_advice(snapshot, in_game)]
    return "\n".join([*card, "", *filter(None, notes)])


def _picture(snapshot: Snapshot) -> list[str]:
    pet = snapshot.state
    latest = snapshot.events[-1]["type"] if snapshot.events else ""
    if pet["stage"] == "dead":
        return faces.grave(times.carved_age(pet), flowers=pet["cause"] == "old_age")
    if pet["stage"] == "egg":
        return faces.egg(
            wiggling=latest == "Warmed", cracked=0 < pet["age"] == pet["hatch_age"] - 1
        )
    return faces.creature(pet["species"], mood_of(pet, latest))


def mood_of(pet: Json, latest: str = "") -> faces.Mood:
    """Return how a grown pet feels, just after an event of some type or long after any."""
    if pet["asleep"]:
        return "asleep"
    if "critical" in pet["warnings"].values():
        return "desperate"
    if latest == "Fed":
        return "eating"
    if pet["warnings"] and latest != "Evolved":
        return _MOODS[worst_first(pet)[0]]
    return "happy" if latest in ("Cleaned", "Played", "Hatched", "Evolved") else "content"


def _vitals(snapshot: Snapshot) -> list[str]:
    pet = snapshot.state
    about = ["egg" if pet["stage"] == "egg" else pet["species"]]
    about.append(times.age(pet) + ("" if pet["turn_seconds"] else f" of {pet['lifespan']:,}"))
    about += [flag for flag in ("asleep", "paused") if pet[flag]]
    title = f"{_title(pet)}: {', '.join(about)}"
    return [title, *(_meter(snapshot, stat) for stat in REMEDIES)]


def _title(pet: Json) -> str:
    generation = f" (generation {pet['generation']:,})" if pet["generation"] > 1 else ""
    return _paint(pet["name"], bold=True) + generation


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
        f"{_title(pet)}: {pet['species']}, dead",
        f"Died of {pet['cause'].replace('_', ' ')} at {times.age(pet)}.",
        _EPITAPHS[pet["cause"]],
    ]


def _advice(snapshot: Snapshot, in_game: bool) -> list[str]:
    pet = snapshot.state
    if pet["stage"] == "egg":
        turns = pet["hatch_age"] - pet["age"]
        wait = (
            duration(turns * pet["turn_seconds"]) if pet["turn_seconds"] else counted(turns, "turn")
        )
        is_first_run = pet["name"] == _FIRST_PET and pet["version"] <= 2 and not pet["turn_seconds"]
        hatching = f"It hatches in {wait}." if turns else "The shell is cracking!"
        return [hatching, _INTRODUCTION] if is_first_run else [hatching]
    if pet["stage"] == "dead":
        return [] if in_game else [f"For a new egg, run: lifectl pet rebirth {pet['name']}"]
    lines = [
        f"{text} Remedy: {action if in_game else f'lifectl pet {action} ' + pet['name']}"
        if action
        else text
        for text, action in _complaints(pet)
    ]
    if pet["outlook"] == "doomed":
        lines.append("No care can take it to old age any more.")
    if due := care_due(pet):
        moment = times.moment(due[1], date.today(), pet["turn_seconds"])
        lines.append(f"It will be {COMPLAINTS[due[0], 'warning']} by {moment}.")
    return lines


def _complaints(pet: Json) -> list[tuple[str, str | None]]:
    """Return each complaint with its remedy. The first remedy is the one that is safe."""
    complaints = {}
    for stat in worst_first(pet):
        level = pet["warnings"][stat]
        mark, colour = ("!!", "red") if level == "critical" else ("!", "yellow")
        danger = " and will soon die" if level == "critical" else ""
        text = f"{mark} {pet['name']} is {COMPLAINTS[stat, level]}{danger}."
        complaints[REMEDIES[stat]] = _paint(text, colour)
    if pet["asleep"] and not pet["care_wakes"]:
        ignored = "It ignores all care until it wakes, at full energy."
        return [*((text, None) for text in complaints.values()), (ignored, pet["remedy"])]
    if (safe := pet["remedy"]) not in (None, obvious := next(iter(complaints), None)):
        caution = _paint(f"To {obvious} first would shorten its life.", bold=True)
        complaints = {safe: f"{complaints.pop(safe, '!')} {caution}", **complaints}
    return [(complaint, action) for action, complaint in complaints.items()]


def _paint(text: str, colour: str | None = None, *, bold: bool | None = None) -> str:
    return typer.style(text, fg=colour, bold=bold) if has_colour() else text
