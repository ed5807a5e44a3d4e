"""`lifectl pet ...`, installed, on a real service."""

import json
import time

import pytest

from tests.shared.pet.games import TRACES
from tests.support.processes import eventually


def lay(client, name, words="", **options):
    client.new_pet(name, **options)
    for word in words.split():
        client.act(word, name)


def test_the_first_meal_lays_an_egg_and_loads_nothing_heavy(lifectl):
    done = lifectl("pet", "feed", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert "tama wiggles" in done.stdout
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "lifectl.pet.display" in loaded
    assert not loaded & {"pydantic", "numpy", "rq", "rich", "blessed"}
    assert "lifecore.pet.rules" not in loaded


def test_printed_rules_can_be_edited_and_given_to_a_new_pet(lifectl, tmp_path):
    toml = lifectl("pet", "rules", "--preset", "easy").stdout
    (tmp_path / "r.toml").write_text(toml.replace("start_need = 1 ", "start_need = 5 "))
    pet = lifectl.json("pet", "new", "rex", "--rules", tmp_path / "r.toml")
    assert (pet["version"], pet["hunger"], pet["max_need"]) == (1, 5, 20)


@pytest.mark.parametrize(
    ("words", "piped", "message"),
    [
        ("new rex --rules -", "lifspan = 9", 'Did you mean "lifespan"?'),
        ("feed --timeout soon", "", "--timeout must be a duration"),
        ("run --input file", "", "go together"),
        ("run --file -", "feed\nfead\nwait\nslep", 'line 4: "slep" is not a command'),
    ],
)
def test_bad_input_stores_nothing(lifectl, client, words, piped, message):
    assert message in lifectl("pet", *words.split(), input=piped, status=2).stderr
    assert client.states() == []


def test_a_pet_is_shown_as_it_was_at_a_version_or_a_time(lifectl, client):
    lay(client, "rex", "feed")
    time.sleep(0.01)
    client.act("clean", "rex")
    fed_at = list(client.events("rex"))[1]["time"]
    assert lifectl.json("pet", "show", "--at", fed_at)["version"] == 2
    assert "version=1 " in lifectl("pet", "show", "--at", "1", "--style", "naive").stdout


def test_a_dead_pet_refuses_and_lies_in_the_graveyard(lifectl, client):
    lay(client, "old", "wait " * 14)
    assert "old died of hunger at age 14" in lifectl("pet", "feed", status=1).stderr
    assert "old is dead" in lifectl("pet", "run", status=1).stderr
    lay(client, "rex")
    assert lifectl("pet", "list").stdout.split()[-9:-7] == ["well", "Graveyard"]


def test_the_hint_names_an_action_and_takes_no_turn(lifectl, client):
    lay(client, "rex", "feed feed feed")
    advice = lifectl.json("pet", "hint")
    assert (advice["action"], advice["outlook"], advice["turns"]) == ("clean", "old_age", 77)
    assert client.show("rex").state["age"] == 3


def test_a_real_time_pet_ages_unwatched_unless_paused(lifectl, client):
    lay(client, "rex", rules=b"max_need = 99999\nlifespan = 99999", tick=0.02)
    paused = lifectl.json("pet", "pause")
    assert paused["paused"]
    assert paused["age"] > 0
    assert lifectl.json("pet", "resume")["age"] == paused["age"]
    eventually(lambda: client.entity("rex").state["age"] > paused["age"])


def test_a_pet_ages_while_the_service_is_stopped(own_lifectl):
    with own_lifectl.client() as client:
        lay(client, "rex", tick=0.1)
    own_lifectl("down")
    time.sleep(1.4)
    pet = own_lifectl.json("pet", "show", "rex")
    assert (pet["age"], pet["cause"]) == (14, "hunger")


def test_a_file_is_played_until_the_pet_dies(lifectl, tmp_path):
    trace = next(trace for trace in TRACES if trace["name"] == "dies of hunger awake")
    lines = ["# A short life", *trace["commands"].upper().split(), "feed  # too late", "exit", "?"]
    (tmp_path / "game.txt").write_text("\r\n".join(lines), encoding="utf-16")
    done = lifectl("pet", "run", "--input", "file", "--file", tmp_path / "game.txt", "--json")
    assert trace["final"].items() <= json.loads(done.stdout.splitlines()[-1]).items()
    assert "Actions not played: 1." in done.stderr


def test_piped_words_are_played_until_exit_and_the_pet_is_kept(lifectl, client):
    done = lifectl("pet", "run", "--style", "naive", input="feed\npause\nhint\nplay\nexit\nfeed\n")
    assert [line.split()[4] for line in done.stdout.splitlines()] == ["age=0", "age=1", "age=2"]
    assert "has no clock" in done.stderr
    assert "Next: " in done.stderr
    assert client.show("tama").state["age"] == 2


def test_auto_waits_until_the_pet_dies(lifectl):
    text = lifectl("pet", "run", "--input", "auto", "--tick", "1ms").stdout
    assert text.index("Remedy: feed") < text.index("Died of hunger at age 14.")
    assert "\x1b" not in text


def test_the_preloaded_game_leaves_other_pets_alone(lifectl, client):
    lay(client, "puff", "feed")
    assert (
        "needs a new egg" in lifectl("pet", "run", "puff", "--input", "preloaded", status=1).stderr
    )
    last = lifectl.lines("pet", "run", "--input", "preloaded")[-1]
    assert (last["name"], last["species"], last["cause"]) == ("puff-2", "dragon", "old_age")
    assert client.show("puff").state["age"] == 1
