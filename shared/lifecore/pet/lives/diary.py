"""A pet's lives in words, told from its events as clients are given them.

Turns of care that come close together are one entry, and so is a quiet stretch between them.
"""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from lifecore.pet.forecast import NEEDS, warnings
from lifecore.pet.words import COMPLAINTS, SPECIES_NAMES, duration, listed
from lifecore.text import counted

Json = dict[str, Any]

MAX_SAMPLES = 256
_QUIET_TURNS = 3  # Fewer than these between two turns of care do not part them.
_STATS = (*NEEDS, "energy")
_DEEDS = {
    "Fed": "fed",
    "Cleaned": "bathed",
    "Played": "played with",
    "PutToBed": "put to bed",
    "Warmed": "kept warm",
}


def diary(name: str, events: Iterable[Json]) -> Json:
    """Return the `entries` of all of a pet's lives, and samples of its `needs` in the latest."""
    writer = _Writer(name)
    for event in events:
        writer.add(event)
    return writer.finish()


class _Writer:
    def __init__(self, name: str) -> None:
        self._name = name
        self._entries: list[Json] = []
        self._pet: Json = {"generation": 0}
        self._samples: list[Json] = []
        self._stride = 1
        # The care and the quiet that no entry tells yet, each with the entry that it will be.
        self._deeds, self._care = Counter[str](), dict[str, Any]()
        self._quiet: Json = {}
        self._quiet_turns = self._turns_asleep = self._naps = 0
        self._complaints_before: dict[str, str] = {}
        self._last: Json = {}

    def add(self, event: Json) -> None:
        kind, data = event["type"], event["data"]
        if "hunger" in data:
            self._add_turn(event)
        elif kind in ("Created", "Reborn"):
            self._begin_life(event)
        elif kind == "FellAsleep":
            self._naps += 1
        elif kind != "Woke":
            self._end_stretch()
            self._tell(self._entry(event), self._milestone(kind, data))
        self._last = event

    def finish(self) -> Json:
        self._end_stretch()
        if self._samples[-1]["turn"] != self._pet["age"]:
            self._sample(self._last)
        facts = {key: self._pet[key] for key in ("generation", "max_need", "turn_seconds")}
        return facts | {"entries": self._entries, "needs": self._samples}

    def _begin_life(self, event: Json) -> None:
        rules, generation = event["data"]["rules"], self._pet["generation"] + 1
        start = dict.fromkeys(NEEDS, rules["start_need"]) | {"energy": rules["max_energy"]}
        # Nobody is told of tiredness, which is all that sleep changes in the warnings.
        self._pet = rules | start | {"generation": generation, "age": 0, "stage": "egg"}
        self._pet["asleep"] = True
        self._samples, self._stride = [], 1
        self._sample(event)
        self._tell(self._entry(event), "begins as an egg." if generation == 1 else "is reborn.")

    def _add_turn(self, event: Json) -> None:
        pet, data = self._pet, event["data"]
        if deed := _DEEDS.get(event["type"]):
            if self._quiet_turns >= _QUIET_TURNS:
                self._end_stretch()
            self._care = self._care or self._entry(event)
            self._deeds[deed] += 1
            self._quiet_turns = self._turns_asleep = self._naps = 0
        else:
            if not self._quiet_turns:
                self._quiet, self._complaints_before = self._entry(event), warnings(pet)
            self._quiet_turns += 1
            self._turns_asleep += event["type"] == "SleptThrough"
        pet["age"] += 1
        for stat in _STATS:
            pet[stat] += data[stat]
        if pet["age"] % self._stride == 0:
            self._sample(event)

    def _milestone(self, kind: str, data: Json) -> str:
        match kind:
            case "Hatched":
                self._pet["stage"] = "adult"
                return "hatches."
            case "Evolved":
                return f"evolves into {SPECIES_NAMES[data['species']]}."
            case "Died":
                return f"dies of {data['cause'].replace('_', ' ')}."
            case _:
                return "is paused." if kind == "Paused" else "stirs again."

    def _end_stretch(self) -> None:
        if self._deeds:
            deeds = [f"{deed}{_times(count)}" for deed, count in self._deeds.items()]
            self._tell(self._care, f"is {listed(deeds)}.")
        if self._quiet_turns >= (_QUIET_TURNS if self._deeds else 1):
            self._tell(self._quiet, self._quiet_text())
        self._deeds, self._care = Counter(), {}
        self._quiet_turns = self._turns_asleep = self._naps = 0

    def _quiet_text(self) -> str:
        seconds, turns = self._pet["turn_seconds"], self._quiet_turns
        spell = duration(turns * seconds) if seconds else counted(turns, "turn")
        if self._turns_asleep == turns:
            clauses = [f"sleeps for {spell}"]
        else:
            clauses = [f"{'rests' if self._pet['stage'] == 'egg' else 'is left alone'} for {spell}"]
            clauses += [f"naps{_times(self._naps)}"] if self._naps else []
        new = warnings(self._pet).items() - self._complaints_before.items()
        if complaints := [word for warning, word in COMPLAINTS.items() if warning in new]:
            clauses.append(f"ends up {listed(complaints)}")
        return f"{listed(clauses)}."

    def _entry(self, event: Json) -> Json:
        place = {"generation": self._pet["generation"], "age": self._pet["age"]}
        return place | {"version": event["version"], "time": event["time"]}

    def _tell(self, entry: Json, predicate: str) -> None:
        self._entries.append(entry | {"text": f"{self._name} {predicate}"})

    def _sample(self, event: Json) -> None:
        if len(self._samples) == MAX_SAMPLES:
            self._samples, self._stride = self._samples[::2], 2 * self._stride
        stats = {stat: self._pet[stat] for stat in _STATS}
        self._samples.append({"turn": self._pet["age"], "version": event["version"], **stats})


def _times(count: int) -> str:
    return {1: "", 2: " twice"}.get(count, f" {count:,} times")
