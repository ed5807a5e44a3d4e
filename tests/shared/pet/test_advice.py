"""The first remedy never shortens a life that a hint could save."""

import random

import pytest

from lifecore.pet.decider import PET
from lifecore.pet.hint import hint
from lifecore.pet.presets import PRESETS
from tests.shared.pet.games import ACTIONS, egg, play


def neglected_pets(preset, chance, count):
    """Yield states with warnings, from lives in which spells of neglect alternate with care."""
    while count:
        pet = egg(preset, turn_seconds=0)
        while count and pet.stage != "dead":
            if PET.view(pet)["warnings"]:
                count -= 1
                yield pet
            room = pet.rules.max_need - max(pet.stats[:3])
            waits = chance.choice([0] * 6 + [room - 1, chance.randrange(room)])
            care = chance.random() < 0.8 and hint(pet).action
            pet = play(pet, "wait " * waits or care or chance.choice(ACTIONS))


@pytest.mark.parametrize("preset", PRESETS)
def test_after_the_first_remedy_a_pet_that_could_be_saved_still_can(preset):
    saved = corrected = 0
    for pet in neglected_pets(preset, random.Random(1), 250):
        if hint(pet).outlook in ("old_age", "safe"):
            shown = PET.view(pet)
            after = play(pet, shown["remedy"])
            assert after.cause == "old_age" or (
                after.stage != "dead" and hint(after).outlook in ("old_age", "safe")
            )
            saved += 1
            corrected += shown["remedy"] != max(
                ACTIONS[:3], key=lambda a: pet.stats[ACTIONS.index(a)]
            )
    assert saved > 50
    assert corrected


def test_a_starving_companion_is_bathed_before_the_meal_that_would_kill_it():
    pet = play(egg("companion", turn_seconds=0), "wait " * 365)
    assert play(pet, "feed").cause == "waste"
    assert PET.view(pet)["remedy"] == "clean"


def test_a_pet_that_needs_nothing_has_no_remedy():
    assert PET.view(egg())["remedy"] is None
