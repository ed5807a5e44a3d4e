"""The forecast, which knows no rules, agrees with the reducers."""

import random

import pytest

from lifecore.pet.decider import PET
from lifecore.pet.forecast import NEEDS, care_due, left_alone
from lifecore.pet.presets import PRESETS
from lifecore.pet.view import vitals
from tests.shared.pet.games import ACTIONS, egg, given, play

NO_ADVICE = {"remedy": None, "outlook": None}


def random_pet(chance):
    rates = {stat: chance.choice([-1, 0, 0, 1, 2]) for stat in NEEDS}
    rates |= {"energy": chance.randint(-12, 1), "rest": chance.randint(-1, 12)}
    changes = {"species": {"basic": rates}, "max_need": chance.randint(2, 90), "lifespan": 120}
    pet = egg(turn_seconds=1, hatch_age=chance.randint(1, 5), **changes).but(next_turn_at=1000)
    return play(pet, " ".join(chance.choices(ACTIONS, k=chance.randrange(20))))


def check(pet):
    start, first_due = vitals(pet) | NO_ADVICE, None
    assert left_alone(start, 999) == start
    while (now := PET.next_tick(pet)) is not None:
        pet = given(*PET.tick(pet), pet=pet)
        shown = vitals(pet) | NO_ADVICE
        if pet.stage == "dead":  # Nobody asks whether it fell asleep as it died.
            shown["asleep"] = left_alone(start, now)["asleep"]
        assert left_alone(start, now) == left_alone(start, now + 999) == shown
        new = [
            need for need in NEEDS if need in shown["warnings"].keys() - start["warnings"].keys()
        ]
        first_due = first_due or (new and (new[0], now))
    assert left_alone(start, 10**18)["age"] == pet.age
    return start, first_due or None


@pytest.mark.parametrize("preset", PRESETS)
def test_it_foretells_every_turn_of_a_preset(preset):
    start, first_due = check(egg(preset, turn_seconds=1).but(next_turn_at=1000))
    assert care_due(start) == first_due is not None


def test_it_foretells_every_turn_under_random_rules():
    chance = random.Random(1)
    for _ in range(150):
        if (pet := random_pet(chance)).stage != "dead":
            start, first_due = check(pet)
            assert pet.stage == "egg" or care_due(start) == first_due


def test_a_paused_pet_stays_as_it_is():
    shown = vitals(play(egg("companion").but(next_turn_at=1000), "pause"))
    assert (left_alone(shown, 10**15), care_due(shown)) == (shown, None)
