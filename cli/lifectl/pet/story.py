"""What just happened to a pet, in words."""

from lifecore.pet.words import SPECIES_NAMES
from lifeservice import Snapshot

_CARE = {"Fed", "Cleaned", "Played"}
_FOLLOWS_A_TURN = {"Hatched", "Evolved", "Died", "Woke", "FellAsleep"}

# Where there are several tellings, the event's version picks one, so a replay reads the same.
_TELLINGS = {
    "Created": ["is a new egg, and warm to the touch"],
    "Reborn": ["is an egg again, and warm to the touch"],
    "Fed": ["gobbles up {meal}", "munches {meal}", "makes short work of {meal}"],
    "Cleaned": ["splashes about in the bath", "is scrubbed until it gleams", "blows soap bubbles"],
    "Played": ["{game}", "wins at hide-and-seek", "{game}, twice"],
    "PutToBed": ["is tucked into bed", "curls up for a nap"],
    "Waited": ["watches the clouds go by", "hums a little tune", "potters about"],
    "Hatched": ["hatches"],
    "FellAsleep": ["drops asleep, worn out"],
    "Woke": ["wakes up"],
    "Paused": ["holds still: its clock is paused"],
    "Resumed": ["stirs: its clock is running again"],
}
_TASTES = {
    "basic": {"meal": "a bowl of porridge", "game": "chases a ball"},
    "fairy": {"meal": "a dewdrop cake", "game": "loops the loop"},
    "ghoul": {"meal": "something best left unnamed", "game": "rattles its chains"},
    "dragon": {"meal": "a whole roast ox", "game": "blows smoke rings"},
    "dave": {"meal": "a cheese sandwich", "game": "throws some darts"},
}
_WARMED_BY = {"feed": "the smell of food", "clean": "a good polish", "play": "a song"}
_SLEEPS_THROUGH = {"feed": "the meal", "clean": "bath time", "play": "the game"}


def story(snapshot: Snapshot) -> str:
    """Return one sentence about the latest turn, or "" when there are no events to tell."""
    pet, events = snapshot.state, snapshot.events
    start = len(events) - 1
    while start > 0 and events[start]["type"] in _FOLLOWS_A_TURN:
        start -= 1
    if start > 0 and pet["care_wakes"] and events[start]["type"] in _CARE:
        start -= events[start - 1]["type"] == "Woke"
    deeds = [_deed(snapshot, index) for index in range(max(start, 0), len(events))]
    if not deeds:
        return ""
    *earlier, last = deeds
    told = f"{', '.join(earlier)}, then {last}" if earlier else last
    return f"{pet['name']} {told}{'!' if events[-1]['type'] in {'Hatched', 'Evolved'} else '.'}"


def _deed(snapshot: Snapshot, index: int) -> str:
    pet, event = snapshot.state, snapshot.events[index]
    data = event["data"]
    match event["type"]:
        case "Warmed":
            return f"wiggles happily at {_WARMED_BY[data['care']]}"
        case "Waited" if pet["age"] <= pet["hatch_age"]:
            return "rocks gently in its shell"
        case "SleptThrough" if data["action"] in _SLEEPS_THROUGH:
            return f"sleeps right through {_SLEEPS_THROUGH[data['action']]}"
        case "SleptThrough":
            return "snores softly"
        case "Evolved":
            return f"evolves into {SPECIES_NAMES[data['species']]}"
        case "Died" if data["cause"] == "old_age":
            return "slips peacefully away"
        case "Died":
            return f"dies of {data['cause']}"
        case kind:
            tellings = _TELLINGS[kind]
            telling: str = tellings[event["version"] % len(tellings)]
            return telling.format(**_TASTES[pet["species"]])
