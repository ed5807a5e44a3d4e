import io
import sys
from datetime import date, datetime
from typing import get_args

import pytest

from lifecore.pet.decider import PET
from lifecore.pet.events import Died, Evolved, FellAsleep, Waited
from lifecore.pet.rules import Species
from lifecore.pet.words import COMPLAINTS
from lifectl.pet import faces
from lifectl.pet.display import display_for, naive, render
from lifectl.pet.game import animation
from lifectl.pet.roster import roster
from lifectl.pet.story import story
from lifectl.pet.times import moment
from lifectl.pet.visits import away
from lifeservice.runtime.snapshot import Snapshot
from tests.shared.pet.games import TRACES, adult, by, egg, given, play, when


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
            remedy = "wait" if "ignores all care" in frames[-2] else remedies[pet.cause]
            assert f"rex is {COMPLAINTS[pet.cause, 'critical']}" in frames[-2] or (
                f"rex is {COMPLAINTS[pet.cause, 'warning']}" in frames[-2]
            )
            assert f"Remedy: lifectl pet {remedy} rex" in frames[-2]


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


def test_the_first_remedy_is_the_safe_one_and_says_why():
    pet = play(egg("companion", turn_seconds=0), "wait " * 365)
    advice = [line for line in render(seen(pet)).split("\n") if "Remedy" in line]
    assert advice[0].endswith("To feed first would shorten its life. Remedy: lifectl pet clean rex")
    assert advice[1].endswith("Remedy: lifectl pet feed rex")


def test_a_sleeper_is_only_waited_for_and_a_doomed_pet_is_said_to_be():
    text = render(seen(adult(FellAsleep(), hunger=11, energy=0)))
    assert text.count("Remedy") == 1
    assert text.endswith("Remedy: lifectl pet wait rex\nNo care can take it to old age any more.")


def companion(turns):
    noon = int(datetime(2030, 1, 7, 12).timestamp() * 1000)
    pet = egg("companion").but(next_turn_at=noon)
    for _ in range(turns):
        pet = given(*PET.tick(pet), pet=pet)
    return pet


def test_a_real_time_pet_has_its_age_and_next_need_in_human_time():
    text = render(seen(companion(150)))
    assert "rex: basic, 25 hours old" in text
    assert text.endswith("It will be hungry by 22:00 on 2030-01-08.")
    assert "|2 days |" in render(seen(companion(400)))
    assert "It hatches in 30 minutes." in render(seen(companion(0)))


@pytest.mark.parametrize(
    ("day", "told"),
    [(7, "18:05"), (8, "18:05 tomorrow"), (11, "18:05 on Friday"), (14, "18:05 on 2030-01-14")],
)
def test_a_time_is_told_as_briefly_as_is_clear(day, told):
    assert moment(datetime(2030, 1, day, 18, 5).timestamp() * 1000, date(2030, 1, 7)) == told


@pytest.mark.parametrize(
    ("first", "second", "told"),
    [
        (10, 12, ""),
        (10, 40, "While you were away for 5 hours, rex kept itself amused."),
        (0, 210, "While you were away for 35 hours, rex hatched and grew hungry, dirty, bored"),
        (390, 400, "While you were away, rex died of hunger."),
    ],
)
def test_an_absence_is_told_at_the_next_look(first, second, told):
    news = away(seen(companion(first)).state, seen(companion(second)).state)
    assert news.startswith(told)
    assert bool(news) == bool(told)


def frames(snapshot, count, start=0):
    return ["\n".join(animation.picture(snapshot, start + frame)) for frame in range(count)]


@pytest.mark.parametrize("species", get_args(Species))
def test_each_species_idles_eats_plays_and_sleeps_and_an_action_passes(species):
    pet = adult(Evolved(species=species), Waited(**by()))
    idle = set(frames(seen(pet), 24))
    assert len(idle) >= 4
    for word in ("feed", "play", "clean"):
        assert len(set(frames(after(pet, word), 4)) - idle) == 4
        assert set(frames(after(pet, word), 24, start=5)) <= set(frames(seen(play(pet, word)), 24))
    assert len(set(frames(seen(pet, FellAsleep()), 8))) == 4
    assert {len(line) for frame in idle for line in frame.split("\n")} == {faces.WIDTH}


def test_mess_gathers_as_waste_rises():
    piles = [frames(seen(adult(waste=waste)), 1)[0].count("~@") for waste in (0, 1, 3, 7, 11)]
    assert piles == [0, 0, 1, 3, 5]
