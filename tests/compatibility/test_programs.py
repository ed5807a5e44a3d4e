"""A script and a program written for release 1.0.0 get the same answers from today's code."""

import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

HERE = Path(__file__).parent
SCRIPT, PROGRAM = ["sh", HERE / "script.sh"], [sys.executable, HERE / "program.py"]

# Times, places, prose and counts of work: these must only keep their type.
VARYING = {
    *("time", "seconds", "next_turn_at", "at", "message"),
    *("url", "scratch_url", "logs", "pid", "server_pid", "memory_bytes", "disk_bytes"),
    "jobs_done",
}


def answers(lifectl, *commands):
    """Run the commands side by side, and return each call that they printed, with its lines."""
    folder = lifectl.home.with_name(f"{lifectl.home.name}-files")
    folder.mkdir(exist_ok=True)

    def run(command):
        return subprocess.check_output(command, env=lifectl.env, cwd=folder, text=True)

    with ThreadPoolExecutor() as pool:
        output = "\n" + "".join(pool.map(run, commands))
    return [
        call.splitlines() for call in output.replace(str(lifectl.home), "HOME").split("\n$ ")[1:]
    ]


def whole_run(lifectl):
    calls = answers(lifectl, [*SCRIPT, "pets"], [*SCRIPT, "worlds"])
    return calls + answers(lifectl, PROGRAM) + answers(lifectl, [*SCRIPT, "service"])


def parse(line):
    try:
        return json.loads(line)
    except ValueError:
        return line


def is_generated_id(value):
    return isinstance(value, str) and len(value) >= 16 and value.isalnum()


def varies(key, value):
    is_activity = key == "state" and value in ("starting", "idle", "working")
    return key in VARYING or is_activity or (key == "id" and is_generated_id(value))


def differences(old, new, where):
    """Yield each place where `new` does not say what `old` says. It may have more fields."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{where}: {key} is missing"
            elif varies(key, value):
                yield from differences(type(value), type(new[key]), f"{where}: {key}")
            else:
                yield from differences(value, new[key], f"{where}: {key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for pair in zip(old, new, strict=True):
            yield from differences(*pair, where)
    elif (type(old), old) != (type(new), new):
        yield f"{where}: {old!r} became {new!r}"


def comparable(call):
    """Return a call's lines. The library is keyed by name, since it may gain patterns."""
    lines = [*map(parse, call)]
    if call[0] == "life patterns --json":
        return {each["name"]: each for each in lines[1:-1]} | {"status": lines[-1]}
    return lines


def changes(old_calls, new_calls):
    return [
        difference
        for old, new in zip(old_calls, new_calls, strict=True)
        for difference in differences(comparable(old), comparable(new), old[0])
    ]


def test_a_changed_or_lost_field_is_a_difference_and_an_added_one_is_not():
    old = [["show", '{"age": 1, "time": "noon"}']]
    assert not changes(old, [["show", '{"age": 1, "time": "one", "mood": 2}']])
    for changed in ('{"age": 2, "time": ""}', '{"age": true, "time": ""}', '{"age": 1}'):
        assert changes(old, [["show", changed]])


def test_both_releases_give_the_same_answers_and_old_ids_are_repeats(lifectl_in):
    releases = lifectl_in("old", old=True), lifectl_in("new", old=False)
    with ThreadPoolExecutor() as pool:
        old, new = pool.map(whole_run, releases)
    assert {f"status {status}" for status in range(4)} <= {line for call in old for line in call}
    assert changes(old, new) == []

    upgraded = lifectl_in("old", old=False)
    with upgraded.client() as client:

        def log():
            return {each["name"]: list(client.commands(each["name"])) for each in client.states()}

        before = log()
        repeats = answers(
            upgraded,
            *([*SCRIPT, "pet_writes"], [*SCRIPT, "world_writes"]),
            *([*PROGRAM, "writes"], [*SCRIPT, "cancel_writes"]),
        )
        assert log() == before
    firsts = iter(old)  # The repeats come in the same order, among other calls.
    expected = [next(first for first in firsts if first[0] == each[0]) for each in repeats]
    assert changes(expected, repeats) == []
