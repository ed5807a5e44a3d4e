"""log, tail, replay, fork and delete, and what holds for every command."""

import json
import signal

import pytest
from typer.core import TyperGroup

from lifecore import __version__
from lifectl import app
from lifeservice.store import keys
from tests.support.pets import immortal


@pytest.fixture
def rex(client):
    immortal(client, "rex")
    for action in ("feed", "clean", "play", "wait"):
        client.act(action, "rex")


def versions(states):
    return [state["version"] for state in states]


def test_log_lists_events_and_commands(lifectl, rex):
    events = lifectl.lines("log", "rex")
    assert [(event["version"], event["type"]) for event in events[3:]] == [
        (4, "Warmed"),
        (5, "Hatched"),
        (6, "Waited"),
    ]
    assert lifectl.json("pet", "show", "rex", "--at", events[-1]["time"])["version"] == 6
    lifectl("pet", "pause", "rex", status=1)
    assert "Pause   refused" in lifectl("log", "rex", "--commands").stdout


def test_replay_shows_the_chosen_versions(lifectl, rex):
    chosen = lifectl.lines("replay", "rex", "--from", "2", "--to", "4", "--speed", "50")
    assert versions(chosen) == [2, 3, 4]
    assert lifectl.lines("replay", "rex", "--last") == [lifectl.json("pet", "show", "rex")]
    assert "from 1 to 6" in lifectl("replay", "rex", "--to", "7", status=1).stderr


def test_tail_catches_up_follows_and_ends_quietly(lifectl, client, rex):
    with lifectl.background("tail", "rex", "--from", "5", "--json") as tail:
        seen = [json.loads(tail.stdout.readline()) for _ in range(2)]
        client.act("wait", "rex")
        seen.append(json.loads(tail.stdout.readline()))
        tail.send_signal(signal.SIGINT)
        assert tail.wait() == 0
    assert versions(seen) == [5, 6, 7]
    assert "\x1b" not in lifectl("tail", "rex", "--no-follow").stdout


def test_verify_exits_1_and_names_the_version(lifectl, client, rex):
    assert [each["ok"] for each in lifectl.lines("replay", "--verify")] == [True]
    redis, events = client.stores.log.redis, keys.part(client.entity("rex").uid, "events")
    assert redis.xdel(events, redis.xrange(events, "3", "3")[0][0]) == 1
    assert "rex differs at version 3" in lifectl("replay", "--verify", status=1).stderr


def test_fork_and_delete(lifectl, client, rex):
    assert lifectl.json("fork", "rex", "twin", "--at", "3")["age"] == 2
    assert "--yes" in lifectl("delete", "rex", status=2).stderr
    lifectl("delete", "rex", "--yes")
    assert [state["name"] for state in client.states()] == ["twin"]
    error = lifectl.json("log", "rex", status=1)["error"]
    assert (error["code"], error["stored"]) == ("not_found", False)


def test_bad_usage_is_exit_2_with_json(lifectl):
    error = lifectl.json("replai", status=2)["error"]
    assert error["code"] == "bad_input"
    assert "Did you mean 'replay'?" in error["message"]


def test_version_and_completion(lifectl):
    assert lifectl("--version").stdout == f"lifectl {__version__}\n"
    asked = {
        "_LIFECTL_COMPLETE": "complete_bash",
        "COMP_WORDS": "lifectl pet fe",
        "COMP_CWORD": "2",
    }
    assert lifectl(env=asked).stdout.split() == ["feed"]


def test_every_command_has_help_and_an_example():
    commands = [app.load_command(name) for name in app._MODULES]
    for command in commands:
        assert command.help, command.name
        assert "lifectl" in command.epilog, command.name
        if isinstance(command, TyperGroup):
            commands += command.commands.values()
