"""`pet prompt`: one line for a shell prompt, from the states that this machine last saw.

It runs before every prompt, so the entry point calls it without Typer, and it imports little.
"""

import os
import re
import time

from lifecore.pet.forecast import left_alone, worst_first
from lifecore.pet.words import COMPLAINTS, duration
from lifeservice.last_seen import LastSeen, home_folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from lifecore.pet.forecast import View

DEFAULT_FORMAT = "{face} {name} {need}"
FIELDS = ("face", "name", "need", "species", "age", "hunger", "waste", "boredom", "energy")

_FIELD = re.compile(r"\{(\w+)\}")
# No face has a character that bash, zsh or tmux would expand.
_FACES = {"hunger": "(O.O)", "waste": "(@_@)", "boredom": "(._.)", "energy": "(=.=)"}


def run_quickly(arguments: list[str]) -> bool:
    """Print the line, or return False if the arguments need the full parser and its messages."""
    options: dict[str, str] = {}
    words = iter(arguments)
    for word in words:
        option, has_value, value = word.partition("=")
        if option in ("--format", "--home", "--url"):
            options[option] = value if has_value else next(words, "")
        elif word.startswith("-") or options.setdefault("name", word) != word:
            return False
    template = options.get("--format", DEFAULT_FORMAT)
    if not all(options.values()) or unknown_fields(template):
        return False
    if pet := current(options.get("name"), options.get("--url"), options.get("--home")):
        print(line(pet, template))
    return True


def current(name: str | None, url: str | None, home: str | None) -> "View | None":
    """Return a pet as it is now. With no name it is the neediest, or else the last to change."""
    url, folder = url or os.environ.get("LIFECTL_URL"), home_folder(home)
    seen = (LastSeen.by_user(folder, url) if url else LastSeen.by_service(folder)).read()
    if name := name or os.environ.get("LIFECTL_PET"):
        if not name.isascii():
            from unicodedata import normalize

            name = normalize("NFC", name)
        seen = {name: seen[name]} if name in seen else {}
    now = time.time_ns() // 1_000_000
    pets = (left_alone(pet, now) for pet in reversed(seen.values()))
    return max(pets, key=_urgency, default=None)


def line(pet: "View", template: str) -> str:
    worst = next(iter(worst_first(pet)), None)
    seconds = pet["age"] * pet["turn_seconds"]
    need = COMPLAINTS[worst, pet["warnings"][worst]] if worst else ""
    fields = pet | {
        "face": _face(pet, worst),
        "need": "dead" if pet["cause"] else "paused" if pet["paused"] else need,
        "age": duration(seconds) if pet["turn_seconds"] else pet["age"],
    }
    text = _FIELD.sub(lambda field: str(fields[field[1]]), template)
    return text.rstrip() if template == DEFAULT_FORMAT else text


def unknown_fields(template: str) -> list[str]:
    return [field for field in _FIELD.findall(template) if field not in FIELDS]


def _urgency(pet: "View") -> float:
    if pet["stage"] == "dead":
        return -1
    needs = [pet[stat] / pet["max_need"] for stat in pet["warnings"] if stat != "energy"]
    return float(max(needs, default=0))


def _face(pet: "View", worst: str | None) -> str:
    if pet["stage"] != "adult":
        return "(x_x)" if pet["cause"] else "( . )"
    if "critical" in pet["warnings"].values():
        return "(T_T)"
    return "(-.-)z" if pet["asleep"] else _FACES[worst] if worst else "(^_^)"
