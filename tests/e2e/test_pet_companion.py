"""The pet as a companion: rebirth, its diary, the hall of fame, alerts and the prompt."""

import json
import subprocess
import sys
import time

import pytest

from lifeservice import Command, Refused
from tests.e2e.test_pet import lay
from tests.support.processes import LIFECTL, eventually


def wait(client, name, turns):
    client.submit([Command(name, "wait")] * turns)


def bury(client, name):
    lay(client, name)
    wait(client, name, 14)


def test_autopilot_takes_a_classic_egg_to_old_age(lifectl):
    assert lifectl.lines("pet", "run", "--input", "autopilot")[-1]["cause"] == "old_age"


def test_a_rebirth_goes_on_from_the_grave_and_is_the_default_pet_again(lifectl, client):
    bury(client, "rex")
    bury(client, "bo")
    assert client.default_pet() == "bo"
    grave = client.show("rex").state
    egg = lifectl.json("pet", "rebirth", "rex")
    assert (egg["stage"], egg["generation"], egg["version"]) == ("egg", 2, grave["version"] + 1)
    assert client.default_pet() == "rex"
    assert client.show("rex", at=grave["version"]).state == grave
    assert client.verify("rex") is None
    with pytest.raises(Refused, match="still alive"):
        client.rebirth("rex")
    assert client.rebirth("bo", preset="companion").state["turn_seconds"] == 600


def test_a_new_tick_at_a_rebirth_keeps_the_other_rules(client):
    lay(client, "rex", preset="easy")
    while not client.act("wait").state["cause"]:
        pass
    old, new = client.show("rex").state, client.rebirth("rex", tick="1h").state
    assert (new["turn_seconds"], new["max_need"]) == (3600, old["max_need"])
    assert client.pet_stats()["longest_lives"][1]["turn_seconds"] == 3600


def test_a_fork_inside_a_turn_has_all_of_the_turn(client):
    bury(client, "rex")
    assert client.fork("rex", "twin", at=client.show("rex").state["version"] - 1).state["cause"]


def test_the_diary_folds_quiet_stretches_and_keeps_earlier_lives(lifectl, client):
    lay(client, "rex", "feed wait feed")
    wait(client, "rex", 11)
    client.rebirth("rex")
    assert [(e["generation"], e["age"], e["text"]) for e in client.diary("rex")["entries"]] == [
        (1, 0, "rex begins as an egg."),
        (1, 0, "rex is kept warm twice."),
        (1, 3, "rex hatches."),
        (
            1,
            3,
            "rex is left alone for 11 turns, naps and ends up starving, filthy and bored stiff.",
        ),
        (1, 14, "rex dies of waste."),
        (2, 0, "rex is reborn."),
    ]
    text = lifectl("pet", "diary").stdout
    assert "Generation 2" in text
    assert "boredom" in text


def test_the_hall_of_fame_counts_lives_and_follows_renames_and_deletes(lifectl, client):
    bury(client, "rex")
    client.fork("rex", "twin", at=6)
    client.rebirth("rex")
    lay(client, "gone")
    assert client.pet_stats()["born"] == 4
    client.delete("gone")
    client.rename("rex", "max")
    stats = lifectl.json("pet", "stats")
    assert (stats["born"], stats["living"]) == (3, 2)
    assert (stats["deaths"], stats["species"]) == ({"hunger": 1}, {"basic": 2})
    assert (stats["oldest"]["name"], stats["oldest"]["age"]) == ("max", 14)
    assert "died of hunger" in lifectl("pet", "stats").stdout


def test_watch_tells_of_each_need_once_and_a_restart_loses_nothing(lifectl, client):
    def told():
        return [alert["need"] for alert in lifectl.lines("pet", "watch", "--no-follow")]

    lay(client, "rex", preset="easy")
    assert told() == []
    wait(client, "rex", 15)
    assert "could not run" in lifectl("pet", "watch", "--exec", "nonesuch", status=2).stderr
    assert told() == ["hunger", "waste", "boredom"]
    wait(client, "rex", 2)
    assert told() == []
    client.act("feed")
    command = 'echo "$LIFECTL_PET/$LIFECTL_REMEDY/$LIFECTL_MESSAGE"'
    with lifectl.background("pet", "watch", "--json", "--exec", command) as watch:
        wait(client, "rex", 4)
        assert json.loads(watch.stdout.readline())["need"] is None
        assert watch.stdout.readline() == "rex/rebirth/rex has died of waste.\n"


def test_a_new_watcher_begins_with_what_is_due(client):
    lay(client, "rex", "wait wait feed")
    wait(client, "rex", 6)
    alerts = list(client.alerts(follow=False))
    assert [alert["need"] for alert in alerts] == ["waste", "boredom"]
    # An alert gives the safe remedy, as the pet's card does, whichever need it tells of.
    assert {alert["remedy"] for alert in alerts} == {client.show("rex").state["remedy"]}


def test_the_prompt_creates_nothing_and_is_right_while_the_service_is_stopped(own_lifectl):
    def prompt(*words):
        return own_lifectl("pet", "prompt", *words).stdout

    assert (prompt(), prompt("--json"), own_lifectl.home.exists()) == ("", "", False)
    with own_lifectl.client() as client:
        lay(client, "rex")
        eventually(lambda: prompt() == "( . ) rex\n")
        client.rename("rex", "max")
        wait(client, "max", 9)
        eventually(lambda: prompt() == "(O.O) max hungry\n")
        client.new_pet("bo", tick=0.15)
        client.delete("max")
        client.down()
    assert prompt("max") == ""
    assert prompt("--format", "{name} {need}") != "bo dead\n"
    time.sleep(2.2)
    assert prompt("bo", "--format={face} {need} at {hunger}") == "(x_x) dead at 12\n"
    assert not own_lifectl.json("status", status=None)["workers"]
    assert "no field" in own_lifectl("pet", "prompt", "--format", "{nme}", status=2).stderr


def test_with_another_server_the_prompt_shows_what_this_machine_last_saw(
    lifectl, client, own_lifectl
):
    lay(client, "rex", "wait wait")
    report = client.status()
    url = {"LIFECTL_URL": report["url"]}
    assert own_lifectl("pet", "prompt", env=url).stdout == ""
    own_lifectl("pet", "wait", env=url)
    wait(client, "rex", 20)
    assert own_lifectl("pet", "prompt", env=url).stdout == "(^_^) rex\n"
    assert own_lifectl("pet", "prompt").stdout == ""


def test_the_prompt_imports_nothing_slow(lifectl):
    command = [sys.executable, "-X", "importtime", LIFECTL, "pet", "prompt"]
    report = subprocess.run(command, env=lifectl.env, capture_output=True, text=True).stderr
    imported = {line.rpartition(" ")[2] for line in report.splitlines()}
    assert "lifectl.pet.prompt" in imported
    assert not imported & {"typer", "redis", "typing", "dataclasses", "pathlib"}


def test_only_the_first_look_after_an_absence_tells_of_it(lifectl, client):
    lifectl("pet", "new", "rex", "--preset", "companion", "--tick", "50ms")
    eventually(lambda: client.show("rex").state["age"] > 8)
    client.act("pause")
    assert "While you were away" in lifectl("pet", "show").stderr
    assert lifectl("pet", "show").stderr == ""


def test_the_first_run_says_how_to_get_a_companion(lifectl):
    assert "--preset companion" in lifectl("pet", "feed").stdout
    assert "companion" not in lifectl("pet", "feed").stdout


def test_names_are_completed_by_kind_and_a_slip_is_met_with_a_guess(lifectl, client):
    def offered(line):
        words = {"COMP_WORDS": line, "COMP_CWORD": str(line.count(" "))}
        return lifectl(env={"_LIFECTL_COMPLETE": "complete_bash", **words}).stdout.split()

    lay(client, "mochi")
    lay(client, "rex")
    client.new_world("moon", "glider")
    assert offered("lifectl pet feed mo") == ["mochi"]
    assert offered("lifectl life step mo") == ["moon"]
    assert offered("lifectl log mo") == ["mochi", "moon"]
    assert "Did you mean mochi?" in lifectl("pet", "feed", "moch", status=1).stderr
    assert "Did you mean moon?" in lifectl("life", "step", "mon", status=1).stderr
    assert "Did you mean" not in lifectl("pet", "show", "zzz", status=1).stderr
