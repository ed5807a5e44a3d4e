"""Edits: one on a huge world beside one on a small world, and history after a thousand of them."""

import random

from lifeservice import Command
from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row

TRIES = 5
EDITS = 1000


def rows():
    with service() as (lifectl, client):
        yield set_row(lifectl, client)
        yield history_row(lifectl, client, "a 256² soup", size=(256, 256), seed=1)
        yield history_row(lifectl, client, "the acorn", pattern="acorn")


def set_row(lifectl, client):
    times = {}
    for side in (16384, 256):
        client.new_world("soup", size=(side, side), seed=1)
        client.step("soup", 2)
        times[side] = min(
            seconds(lambda n=n: lifectl("life", "set", "soup", "--xy", f"{n},0"))
            for n in range(TRIES)
        )
        client.delete("soup")
    work = "`life set` on a 16384² world, whole command"
    return Row(work, "on a 256² world", 1000 * times[16384], 1000 * times[256], "ms", at_most=3)


def history_row(lifectl, client, what, **world):
    """Each edit is followed by a step of one generation. The worst of three generations counts."""
    dice, commands = random.Random(1), []
    for _ in range(EDITS):
        xy = dice.randint(-100, 100), dice.randint(-100, 100)
        commands += [Command("edited", "set", {"xy": xy}), Command("edited", "step")]
    for name in ("edited", "plain"):
        client.new_world(name, **world)
    assert client.submit(commands).applied == 2 * EDITS
    client.step("plain", EDITS)

    def show(name, generation):
        words = "life", "show", name, "--gen", generation, "--json"
        return min(seconds(lambda: lifectl(*words)) for _ in range(3))

    pairs = [(show("edited", each), show("plain", each)) for each in (14, 502, 990)]
    ours, theirs = max(pairs, key=lambda pair: pair[0] / pair[1])
    for name in ("edited", "plain"):
        client.delete(name)
    work = f"`life show --gen` of {what} after {EDITS:,} edits, whole command"
    return Row(work, "with no edits", 1000 * ours, 1000 * theirs, "ms", at_most=2)
