"""The pet as a companion: its prompt, its diary, and what its animation costs."""

import statistics
import subprocess
import sys
import time
from pathlib import Path

from lifeservice import Command
from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.support.terminal import in_terminal

IDLE_SECONDS = 10


def milliseconds(first, second, count=21):
    pairs = [(seconds(first), seconds(second)) for _ in range(count)]
    return [1000 * statistics.median(each) for each in zip(*pairs, strict=True)]


def processor_seconds(pid):
    return int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9


def rows():
    with service() as (lifectl, client):
        client.new_pet("old", preset="companion", tick=0)
        day = ["feed", "clean", "play", *["wait"] * 141]
        client.submit([Command("old", action) for action in day * 21])
        assert client.show("old").state["cause"] == "old_age"
        times = milliseconds(lambda: lifectl("pet", "diary"), lambda: lifectl("pet", "show"))
        yield Row("`pet diary` of a whole `companion` life", "`pet show`", *times, "ms", at_most=2)

        client.new_pet("mochi", preset="companion")
        client.submit([Command("mochi", "wait")] * 5)
        if Path("/proc/self/schedstat").exists():
            with in_terminal(lifectl, "pet", "run") as game:
                game.shows("[q]uit")
                before = processor_seconds(game.process.pid)
                for _ in range(IDLE_SECONDS):
                    time.sleep(1)
                    assert "mochi" in game.text
                used = processor_seconds(game.process.pid) - before
            yield Row(
                "`pet run`, idle: processor time", "the time", used, IDLE_SECONDS, "s", at_most=0.02
            )

        def prompt():
            assert "mochi" in lifectl("pet", "prompt").stdout

        for state in ("up", "down"):
            times = milliseconds(prompt, lambda: subprocess.run([sys.executable, "-c", "pass"]))
            yield Row(
                f"`pet prompt`, service {state}", "`python -c pass`", *times, "ms", at_most=2.5
            )
            client.down()
