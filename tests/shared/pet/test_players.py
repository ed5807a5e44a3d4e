"""The game's balance: how simple players fare, and what a search can reach."""

from itertools import product

import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st

from lifecore.pet import hint as hint_module
from lifecore.pet.hint import Hint, hint
from lifecore.pet.rules import NEED_MET_BY
from lifecore.pet.turn import take_turn
from lifecore.pet.view import vitals
from tests.shared.pet.games import ACTIONS, adult, egg, given, live, play

OPENINGS = [" ".join(words) for words in product(ACTIONS, repeat=3)]


def greedy(pet):
    return max(NEED_MET_BY, key=lambda care: getattr(pet.stats, NEED_MET_BY[care]))


def ending(pet, player):
    dead = live(pet, player)
    return dead.age, dead.cause


def whole_life_as(species, pet, failed):
    """Search for the actions that make the pet this species as soon as can be, and keep it so."""
    if pet.species != (species if pet.age > pet.rules.evolve_age else "basic"):
        return None
    if pet.stage == "dead":
        return [] if pet.cause == "old_age" else None
    if (state := (pet.age, pet.stats, pet.asleep)) in failed:
        return None
    failed.add(state)
    for action in ["wait"] if pet.asleep else dict.fromkeys([greedy(pet), *ACTIONS]):
        rest = whole_life_as(species, given(*take_turn(pet, action), pet=pet), failed)
        if rest is not None:
            return [action, *rest]
    return None


@pytest.mark.parametrize("species", ["basic", "fairy", "ghoul", "dragon", "dave"])
def test_each_species_can_be_reached_and_can_die_old(species):
    dead = play(egg(), " ".join(whole_life_as(species, egg(), set())))
    assert (dead.species, dead.age, dead.cause) == (species, 80, "old_age")


@for_all(st.randoms(use_true_random=False))
def test_a_need_that_kills_gave_warning_the_turn_before(chance):
    before = pet = egg()
    while pet.stage != "dead":
        before, pet = pet, play(pet, chance.choice(ACTIONS))
    assert pet.age >= 14
    assert pet.cause in vitals(before)["warnings"]


@pytest.mark.parametrize(
    ("preset", "words", "expected"),
    [
        ("classic", "wait", (14, "hunger")),
        ("classic", "feed clean play sleep", (16, "hunger")),
        ("easy", "wait", (22, "hunger")),
        ("companion", "wait", (399, "hunger")),
        ("companion", "feed clean play" + " wait" * 141, (3024, "old_age")),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_fixed_rotation_ends_as_designed(preset, words, expected):
    assert ending(egg(preset), lambda _: words) == expected


def test_greedy_care_is_enough_only_on_easy():
    assert ending(egg(), greedy) == (65, "boredom")
    assert ending(egg("easy"), greedy) == (80, "old_age")


def test_greedy_care_with_timely_naps_reaches_old_age_after_every_opening():
    def napping(pet):
        return "sleep" if max(pet.stats) <= 5 else greedy(pet)

    assert {ending(play(egg(), words), napping) for words in OPENINGS} == {(80, "old_age")}


@pytest.mark.parametrize("preset", ["classic", "easy"])
def test_following_the_hint_from_a_new_egg_reaches_old_age(preset):
    assert ending(egg(preset), lambda pet: hint(pet).action) == (80, "old_age")


def test_the_hint_tries_the_worst_need_first():
    assert hint(adult(hunger=2, waste=5)) == Hint("clean", "old_age", 75)


def test_the_hint_for_a_pet_that_ignores_care_is_to_wait():
    assert hint(play(egg(), "feed clean play play play play")).action == "wait"


def test_the_hint_says_when_old_age_is_out_of_reach():
    assert hint(play(egg(), "wait " * 12)) == Hint(None, "doomed", 2)


def test_the_hint_looks_only_80_turns_into_a_long_life():
    assert hint(egg("companion")) == Hint("feed", "safe", 80)


def test_the_hint_gives_up_on_rules_with_too_many_futures(monkeypatch):
    monkeypatch.setattr(hint_module, "MAX_TURNS_TRIED", 500)
    no_cure = {"feed": {"hunger": 0}}
    advice = hint(egg(max_need=60, evolve_age=80, commands=no_cure))
    assert advice == Hint("feed", "unknown", 62)
