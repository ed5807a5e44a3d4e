"""Many entities: time, fairness and memory, through the installed command."""

import statistics

from tests.benchmarks.service.bench_log import COMMANDS, seconds, service, submit_seconds
from tests.benchmarks.table import Row
from tests.support.pets import immortal
from tests.support.processes import eventually

PETS = "pet new p{0}\nfeed\n"
WORLDS = "life new w{0} --size 64x64 --seed {0}\nlife step w{0} -n 10\n"


def file_of(lifectl, lines, count):
    file = lifectl.home / "many.txt"
    file.write_text("".join(lines.format(n) for n in range(count)))
    return file


def many_seconds(lines, count, step_workers=0):
    """Return how long a file takes on an empty store, and the log's bytes for each entity."""
    with service() as (lifectl, client):
        client.up(step_workers)
        file, before = file_of(lifectl, lines, count), used_bytes(client)
        taken = seconds(lambda: lifectl("submit", file))
        assert len(lifectl.lines("list")) == count
        return taken, (used_bytes(client) - before) / count


def used_bytes(client):
    return client.status()["storage"]["memory_bytes"]


def pets():
    runs, rates = [], []
    for _ in range(3):
        runs.append(many_seconds(PETS, 10_000))
        with service() as (lifectl, client):
            rates.append(COMMANDS / submit_seconds(lifectl, client, "rex", COMMANDS))
    few, rate = statistics.median(each for each, _ in runs), statistics.median(rates)
    yield Row(
        "a file that makes and feeds 10,000 pets",
        "one pet's file",
        20_000 / few,
        rate,
        "/s",
        at_least=0.1,
    )
    yield Row("a new pet with one turn", "8 KB", runs[0][1], 8000, "bytes", at_most=1)
    yield Row(
        "the same for 100,000 pets", "10,000", many_seconds(PETS, 100_000)[0], few, "s", at_most=12
    )


def worlds():
    few, many = (many_seconds(WORLDS, count, 2)[0] for count in (1000, 10_000))
    yield Row("a file that makes and steps 10,000 worlds", "1,000", many, few, "s", at_most=12)


def fairness():
    with service() as (lifectl, client):
        immortal(client, "rex")
        idle = statistics.median(seconds(lambda: lifectl("pet", "feed", "rex")) for _ in range(9))
        waits = []
        for round in "abc":
            file = file_of(lifectl, PETS.replace("p{", round + "{"), 10_000)
            with lifectl.background("submit", file) as submit:
                eventually(lambda: client.stores.log.due(0, 1))
                while submit.poll() is None:
                    waits.append(seconds(lambda: lifectl("pet", "feed", "rex")))
        yield Row(
            "another pet's `feed` during that file, at worst",
            "idle",
            1000 * max(waits),
            1000 * idle,
            "ms",
            at_most=3,
        )


def one_entity():
    with service() as (lifectl, client):
        immortal(client, "rex")
        before = used_bytes(client)
        for action in ("feed", "clean", "wait", "wait") * 2500:
            client.act(action, "rex")
        yield Row(
            "a command sent singly",
            "400 bytes",
            (used_bytes(client) - before) / 10_000,
            400,
            "bytes",
            at_most=1,
        )

        submit_seconds(lifectl, client, "old", 10 * COMMANDS)
        pairs = [
            [seconds(lambda at=at: lifectl("show", "old", *at)) for at in (("--at", 501_234), ())]
            for _ in range(15)
        ]
        past, now = (1000 * statistics.median(each) for each in zip(*pairs, strict=True))
        yield Row(
            "`show --at` the middle of a million events", "`show`", past, now, "ms", at_most=2
        )


def rows():
    for group in (pets, fairness, one_entity, worlds):
        yield from group()
