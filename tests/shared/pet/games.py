"""Play pets in memory. State is only ever built from events."""

import json
from functools import reduce
from pathlib import Path

from lifecore.decider import Refusal
from lifecore.pet.decider import PET, decide, evolve
from lifecore.pet.events import Created, Hatched, Waited
from lifecore.pet.presets import PRESETS, merge
from lifecore.pet.rules import Rules

TRACES = json.loads((Path(__file__).parents[2] / "cases" / "pet_traces.json").read_text())
ACTIONS = ("feed", "clean", "play", "sleep", "wait")


def rules(preset="classic", **changes):
    return Rules.model_validate(merge(PRESETS[preset].model_dump(), changes))


def given(*events, pet=None):
    return reduce(evolve, events, pet)


def egg(preset="classic", **changes):
    return given(Created(rules=rules(preset, **changes)))


def by(hunger=0, waste=0, boredom=0, energy=0):
    return {"hunger": hunger, "waste": waste, "boredom": boredom, "energy": energy}


def adult(*then, age=5, hunger=1, waste=1, boredom=1, energy=9, **changes):
    """A classic pet whose past has left it with these stats, and then these events."""
    return given(
        Waited(**by(hunger - 1, waste - 1, boredom - 1, energy - 9)),
        *[Waited(**by())] * (age - 1),
        Hatched(),
        *then,
        pet=egg(**changes),
    )


def when(pet, word, now=0):
    return decide(pet, PET.commands.validate_python({"type": word.title()}), now)


def play(pet, words, now=0):
    for word in words.split():
        events = when(pet, word, now)
        if not isinstance(events, Refusal):
            pet = given(*events, pet=pet)
    return pet


def live(pet, player):
    """Let a player, a function from the pet to its next words, play until the pet dies."""
    while pet.stage != "dead":
        pet = play(pet, player(pet))
    return pet
