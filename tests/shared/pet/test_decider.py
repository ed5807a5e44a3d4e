import pytest
from hypothesis import given as for_all
from hypothesis import strategies as st

from lifecore.decider import Refusal
from lifecore.pet.decider import PET, evolve
from lifecore.pet.events import (
    Cleaned,
    Created,
    Died,
    Evolved,
    Fed,
    FellAsleep,
    Hatched,
    Played,
    PutToBed,
    SleptThrough,
    Waited,
    Warmed,
    Woke,
)
from lifecore.pet.presets import PRESETS
from tests.shared.pet.games import ACTIONS, TRACES, adult, by, egg, given, play, when


@pytest.mark.parametrize("trace", TRACES, ids=lambda trace: trace["name"])
def test_a_listed_game_ends_as_listed(trace):
    assert trace["final"].items() <= PET.view(play(egg(), trace["commands"])).items()


def test_a_pet_is_created_with_the_classic_rules_unless_given_others():
    assert when(None, "create") == [Created(rules=PRESETS["classic"])]


def test_a_new_pet_is_a_rested_basic_egg():
    pet = egg()
    assert (pet.stage, pet.species, pet.age, pet.asleep) == ("egg", "basic", 0, False)
    assert pet.stats == (1, 1, 1, 9)


@pytest.mark.parametrize("pet", [egg(), adult(Died(cause="waste"))])
def test_a_pet_is_created_only_once(pet):
    assert when(pet, "create").cause == "There is already a pet named {name}."


def test_a_pet_that_was_never_created_takes_no_commands():
    assert when(None, "feed").cause == "There is no pet named {name}."


def test_a_history_must_begin_with_its_creation():
    with pytest.raises(ValueError, match="begins with Created"):
        evolve(None, Hatched())


def test_care_for_an_egg_changes_only_its_own_need():
    assert when(egg(), "play") == [Warmed(**by(boredom=-1), care="play")]


@pytest.mark.parametrize("word", ["sleep", "wait"])
def test_an_egg_only_ages_when_left_alone(word):
    assert when(egg(), word) == [Waited(**by())]


def test_an_egg_hatches_at_hatch_age_without_drifting():
    assert when(play(egg(), "wait wait"), "wait") == [Waited(**by()), Hatched()]


@pytest.mark.parametrize(
    ("word", "event"),
    [
        ("feed", Fed(**by(-7, 1, 1, -1))),
        ("clean", Cleaned(**by(1, -7, 1, -1))),
        ("play", Played(**by(1, 1, -3, -3))),
        ("sleep", PutToBed(**by(1, 1, 1, 2))),
        ("wait", Waited(**by(1, 1, 1, -1))),
    ],
)
def test_an_action_is_followed_by_drift(word, event):
    assert when(adult(hunger=9, waste=9, boredom=9, energy=5), word) == [event]


def test_a_meal_relieves_no_more_hunger_than_there_is():
    assert when(adult(hunger=3), "feed") == [Fed(**by(-2, 1, 1, -1))]


@pytest.mark.parametrize("word", ACTIONS)
def test_a_sleeping_pet_ignores_every_action(word):
    pet = adult(FellAsleep(), hunger=9, energy=0)
    assert when(pet, word) == [SleptThrough(**by(1, 1, 1, 2), action=word)]


def test_care_wakes_a_pet_whose_rules_say_so():
    pet = adult(FellAsleep(), hunger=9, energy=4, care_wakes=True)
    assert when(pet, "feed") == [Woke(), Fed(**by(-7, 1, 1, -1))]
    assert when(pet, "wait") == [SleptThrough(**by(1, 1, 1, 2), action="wait")]


def test_a_nap_may_begin_and_end_in_one_turn():
    assert when(adult(energy=8), "sleep") == [PutToBed(**by(1, 1, 1, 1)), Woke()]


def test_a_pet_with_no_energy_left_falls_asleep():
    assert when(adult(energy=1), "wait") == [Waited(**by(1, 1, 1, -1)), FellAsleep()]


@pytest.mark.parametrize(
    ("stats", "word", "events"),
    [
        ({"boredom": 2}, "play", [Played(**by(1, 1, -2, -4)), Evolved(species="fairy")]),
        ({"hunger": 11}, "feed", [Fed(**by(-5, 4, 0, -1)), Evolved(species="ghoul")]),
        ({"hunger": 8}, "feed", [Fed(**by(-6, 2, 1, 0)), Evolved(species="dragon")]),
        ({"boredom": 7}, "sleep", [PutToBed(**by(1, 1, 2)), Evolved(species="dave"), Woke()]),
    ],
)
def test_a_pet_evolves_and_drifts_at_once_at_its_new_rates(stats, word, events):
    assert when(adult(age=15, **stats), word) == events


@pytest.mark.parametrize(
    "pet",
    [
        adult(age=14),
        adult(age=15, boredom=3),
        adult(Evolved(species="dave"), age=15),
        adult(FellAsleep(), age=15, energy=2),
    ],
    ids=["too young", "out of bounds", "already evolved", "asleep"],
)
def test_a_pet_does_not_evolve_unless_everything_holds(pet):
    assert "Evolved" not in [event.type for event in when(pet, "play")]


@pytest.mark.parametrize(
    ("stats", "cause"),
    [
        ({"hunger": 11, "waste": 11, "boredom": 11}, "hunger"),
        ({"waste": 11, "boredom": 11}, "waste"),
        ({"boredom": 11, "age": 79}, "boredom"),
        ({"age": 79}, "old_age"),
    ],
)
def test_a_pet_dies_of_the_first_cause_that_holds_and_does_not_fall_asleep(stats, cause):
    pet = adult(energy=1, **stats)
    assert when(pet, "wait") == [Waited(**by(1, 1, 1, -1)), Died(cause=cause)]


@pytest.mark.parametrize("word", [*ACTIONS, "pause", "resume"])
def test_a_dead_pet_refuses_everything(word):
    refusal = when(adult(Died(cause="old_age"), age=80), word)
    assert refusal.cause == "{name} died of old age at age 80."


def test_a_fact_is_applied_even_if_todays_rules_would_not_decide_it():
    assert given(Fed(**by(hunger=40)), pet=adult()).stats.hunger == 41


@for_all(st.sampled_from(list(PRESETS)), st.lists(st.sampled_from(ACTIONS), max_size=60))
def test_any_game_stays_in_range_and_survives_storage(preset, words):
    pet = egg(preset)
    for word in words:
        events = when(pet, word)
        assert isinstance(events, Refusal) == (pet.stage == "dead")
        if isinstance(events, Refusal):
            break
        assert [PET.events.validate_json(PET.events.dump_json(e)) for e in events] == events
        before, pet = pet, given(*events, pet=pet)
        assert pet.age == before.age + 1
        assert all(0 <= need <= pet.rules.max_need for need in pet.stats[:3])
        assert 0 <= pet.stats.energy <= pet.rules.max_energy
    assert PET.states.validate_json(PET.states.dump_json(pet)) == pet


@pytest.mark.parametrize(
    ("pet", "warnings"),
    [
        (adult(hunger=6, energy=4), {}),
        (adult(hunger=7, waste=9), {"hunger": "warning", "waste": "warning"}),
        (adult(boredom=10, energy=3), {"boredom": "critical", "energy": "warning"}),
        (adult(FellAsleep(), energy=0), {}),
        (adult(Died(cause="hunger"), hunger=12), {}),
        (egg(start_need=11), {}),
    ],
)
def test_only_a_living_adult_has_warnings(pet, warnings):
    assert PET.view(pet)["warnings"] == warnings
