"""The commands that serve every simulation, on pets and worlds."""

import time
from datetime import UTC, datetime

import pytest

from lifeservice import BadInput, Command
from tests.support.pets import immortal


def test_pets_and_worlds_come_in_by_the_same_door(lifectl):
    kinds = {each["kind"]: each["commands"] for each in lifectl.lines("kinds")}
    assert [each["name"] for each in kinds["world"]] == [
        *("new", "step", "cancel", "set", "clear", "paste", "rule", "undo")
    ]
    assert lifectl.json("new", "pet", "rex", "preset=easy")["stage"] == "egg"
    assert lifectl.json("send", "rex", "feed") == lifectl.json("show", "rex")
    lifectl("new", "world", "w", "pattern=glider", "size=16x16", "topology=torus")
    assert lifectl.json("send", "w", "step", "generations=4")["generation"] == 4
    assert [each["name"] for each in lifectl.lines("list", "--kind", "world")] == ["w"]
    assert lifectl.json("life", "show", "w", "--at", 1)["generation"] == 0


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        (["new", "fish", "f"], "Choose from: pet, search, world"),
        (["events", "--kind", "fish"], "Choose from: pet, search, world"),
        (["send", "w", "Finish"], "Choose from: step, cancel"),
        (["send", "w", "step", "far=1"], "Choose from: generations, until_stable"),
        (["send", "w", "step", "generations=many"], '"many"'),
        (["send", "w", "step", "5"], "FIELD=VALUE"),
        (["send", "w", "step", "--meta", "a=" + "x" * 4096], "the limit is 4,096"),
        (["events", "--after", 10**9], "no position 1000000000"),
    ],
)
def test_bad_input_names_the_choices_and_stores_nothing(lifectl, client, words, advice):
    client.new_world("w", "glider")
    error = lifectl.json(*words, status=2)["error"]
    assert advice in error["message"]
    assert (error["code"], error["stored"]) == ("bad_input", False)
    assert [each.name for each in client.entities()] == ["w"]
    assert len(list(client.commands("w"))) == 1


@pytest.mark.parametrize("verb", ["Finish", "finish", "NEW"])
def test_only_public_commands_can_be_sent_from_python(client, verb):
    client.new_world("w", "glider")
    with pytest.raises(BadInput, match="Choose from: step, cancel"):
        client.send("w", verb)
    with pytest.raises(BadInput, match="Choose from: step, cancel"):
        client.submit([Command("w", verb)])


def test_of_the_writers_that_read_one_version_only_one_wins(lifectl, client):
    immortal(client, "rex")
    ids = [client.store(Command("rex", "feed", expected_version=1)) for _ in range(7)]
    error = lifectl.json("pet", "feed", "rex", "--expect-version", 1, status=1)["error"]
    assert (error["code"], error["stored"]) == ("conflict", True)
    applied = [each["id"] for each in client.commands("rex") if each["outcome"] == "applied"]
    assert applied[1:] == ids[:1]
    assert client.show("rex").state["age"] == 1


def test_a_rename_keeps_the_history_and_the_first_outcome_of_an_id(lifectl, client):
    immortal(client, "rex")
    first = lifectl.json("send", "rex", "feed", "--id", "meal", "--meta", "by=ann")
    assert lifectl.json("rename", "rex", "max") == first | {"name": "max"}
    again = lifectl.json("send", "rex", "feed", "--id", "meal", "--meta", "by=bob")
    assert again == first | {"name": "max"}
    last = lifectl.lines("log", "max")[-1]
    assert (last["command_id"], last["metadata"]) == ("meal", {"by": "ann"})
    immortal(client, "rex")
    assert "already named max" in lifectl("rename", "rex", "max", status=1).stderr


def test_a_time_names_a_past_to_show_or_to_fork(lifectl, client):
    client.new_world("w", "glider", size=(16, 16))
    client.step("w", 4)
    then = datetime.now(UTC).isoformat()
    time.sleep(0.01)
    client.step("w", 4)
    assert lifectl.json("life", "show", "w", "--at", then)["generation"] == 4
    assert lifectl.json("fork", "w", "copy", "--at", then)["generation"] == 4
    copy, _ = lifectl.lines("list")
    assert (copy["parent"], copy["forked_at"]) == ("w", 3)
    assert lifectl("log", "copy").stdout.startswith("Forked from w at version 3.")
    later = lifectl.lines("log", "w", "--since", then, "--type", "StepFinished")
    assert [each["version"] for each in later] == [5]
