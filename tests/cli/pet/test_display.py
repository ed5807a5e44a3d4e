import io
import sys
from typing import get_args

import pytest

from lifecore.pet.decider import PET
from lifecore.pet.events import Died, Evolved, FellAsleep
from lifecore.pet.rules import Species
from lifectl.pet import faces
from lifectl.pet.display import display_for, naive, render
from lifectl.pet.roster import roster
from lifectl.pet.story import story
from lifeservice.runtime.snapshot import Snapshot
from tests.shared.pet.games import TRACES, adult, egg, given, play, when


def seen(pet, *events, name="rex"):
    """The snapshot of a pet after these events."""
    state = {"name": name, "kind": "pet", "version": 6, **PET.view(given(*events, pet=pet))}
    stored = [{"version": 6, "type": event.type, "data": event.model_dump()} for event in events]
    return Snapshot(state, stored)


def after(pet, word):
    return seen(pet, *when(pet, word))


class Terminal(io.StringIO):
    encoding = "utf-8"

    def isatty(self):
        return True


def test_pretty_shows_a_face_meters_the_story_and_remedies():
    assert render(after(adult(hunger=9, waste=6, energy=6), "play")).split("\n") == [
        r"     .-----.    !!!  rex: basic, age 6 of 80",
        r"    /  T T  \        hunger  ██████████░░ 10/12",
        r"   (    n    )       waste   ███████░░░░░  7/12",
        r"    \_______/        boredom █░░░░░░░░░░░  1/12",
        r'      "   "          energy  ████░░░░░░░░  3/9',
        "",
        "rex chases a ball.",
        "!! rex is starving and will soon die. Remedy: lifectl pet feed rex",
        "! rex is dirty. Remedy: lifectl pet clean rex",
        "! rex is tired. Remedy: lifectl pet sleep rex",
    ]


def test_in_a_game_the_remedy_is_the_bare_action():
    assert display_for("pretty", in_game=True)(seen(adult(boredom=7))).endswith("Remedy: play")


def test_a_dead_pet_has_a_gravestone():
    text = render(seen(adult(age=14), Died(cause="waste")))
    assert "R.I.P" in text
    assert "Died of waste at age 14." in text


def test_an_egg_wiggles_and_says_when_it_hatches():
    text = render(after(egg(), "feed"))
    assert text.endswith("rex wiggles happily at the smell of food.\nIt hatches in 2 turns.")


def test_every_species_and_mood_has_a_face_of_its_own():
    drawn = [faces.creature(s, mood) for s in get_args(Species) for mood in get_args(faces.Mood)]
    assert len({"\n".join(face) for face in drawn}) == len(drawn)
    assert {len(line) for face in drawn for line in face} == {faces.WIDTH}


def test_every_listed_game_can_be_drawn_and_warns_before_a_death_by_neglect():
    remedies = {"hunger": "feed", "waste": "clean", "boredom": "play"}
    for trace in TRACES:
        pet, frames = egg(), []
        for word in trace["commands"].split():
            frames.append(render(after(pet, word)))
            pet = play(pet, word)
        if pet.cause in remedies:
            assert f"Remedy: lifectl pet {remedies[pet.cause]} rex" in frames[-2]


@pytest.mark.parametrize(
    ("snapshot", "told"),
    [
        (after(play(egg(), "wait wait"), "wait"), "rex rocks gently in its shell, then hatches!"),
        (after(adult(FellAsleep(), energy=0), "feed"), "rex sleeps right through the meal."),
        (
            after(adult(FellAsleep(), energy=1, care_wakes=True), "play"),
            "rex wakes up, chases a ball, then drops asleep, worn out.",
        ),
        (seen(adult(), Evolved(species="dave")), "rex evolves into Dave!"),
        (after(egg(turn_seconds=1).but(next_turn_at=5), "pause"), "its clock is paused."),
    ],
)
def test_the_story_tells_the_whole_last_turn(snapshot, told):
    assert story(snapshot).endswith(told)


def test_the_story_leaves_out_earlier_turns():
    fed = when(adult(), "feed")
    assert story(seen(adult(), *fed, *when(adult(), "play"))) == "rex chases a ball."


def test_with_no_events_there_is_no_story():
    assert story(seen(adult())) == ""


def test_colour_is_for_terminals_that_want_it(monkeypatch):
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b" not in render(seen(adult()))
    monkeypatch.setattr(sys, "stdout", Terminal())
    assert "\x1b" in render(seen(adult()))
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in render(seen(adult()))


def test_meters_are_ascii_where_stdout_is(monkeypatch):
    monkeypatch.setattr(sys, "stdout", io.TextIOWrapper(io.BytesIO(), encoding="ascii"))
    text = render(seen(adult(hunger=3)))
    assert text.isascii()
    assert "###........." in text


def test_naive_is_the_raw_data():
    assert naive(seen(adult())) == (
        "name=rex version=6 stage=adult species=basic age=5 hunger=1 waste=1 boredom=1 energy=9 "
        "asleep=false cause=null"
    )


def test_the_roster_has_the_living_and_the_graveyard_in_columns():
    pets = [
        seen(adult(), Died(cause="old_age"), name="bo"),
        seen(egg(), name="たま"),
        seen(adult(FellAsleep(), hunger=10)),
    ]
    assert roster([pet.state for pet in pets]).split("\n") == [
        "Living",
        "  たま  egg     age 0      well",
        "  rex   basic   age 5      asleep, starving",
        "",
        "Graveyard",
        "  bo    basic   age 5      died of old age",
    ]
