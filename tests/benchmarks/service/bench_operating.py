"""What operators run on a large store, and what a worker keeps for each rule."""

import subprocess
import sys
import tempfile
from pathlib import Path

from lifeservice import Command
from lifeservice.api.client import Client
from lifeservice.store.records import Request, fresh_id
from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.support.processes import RedisServer

PETS, PENDING, SIDE = 10_000, 100_000, 65_536

VERIFY = """
import resource, sys
from lifeservice import Client
assert Client(home=sys.argv[1]).verify("big") is None
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024 ** (sys.platform == "darwin"))
"""

RULES = """
import os, random, subprocess
from lifecore.life.engines.hashlife.leaf_step import leaf_step_code
from lifecore.life.kernel.sweep import native_lanes, sweep_code
from lifecore.life.rules.rule import life_like
for _ in range(2):
    for _ in range(60):  # At random, so that they are compiled and not loaded.
        rule = life_like(*(random.sample(range(1, 9), 4) for _ in range(2)))
        sweep_code(rule, native_lanes()), leaf_step_code(rule, native_lanes())
    subprocess.run(["ps", "-o", "rss=", "-p", str(os.getpid())])
"""


def mebibytes(program, *arguments):
    output = subprocess.check_output([sys.executable, "-c", program, *arguments])
    return [float(kibibytes) / 1024 for kibibytes in output.split()]


def rules():
    few, many = mebibytes(RULES)
    yield Row("memory after compiling 120 rules", "after 60", many, few, "MiB", at_most=1.03)


def verifying():
    with service() as (lifectl, client):
        client.new_world("big", size=(SIDE, SIDE), seed=1)
        client.step("big", 10)
        (peak,) = mebibytes(VERIFY, lifectl.home)
    allowed = SIDE**2 / 8 / 2**20 + 1024
    yield Row("verifying a 65536² world", "its grid and 1 GiB", peak, allowed, "MiB", at_most=1)


def backups():
    names = [f"pet{number}" for number in range(PETS)]
    commands = [Command(name, verb, kind="pet") for name in names for verb in ("new", "wait")]
    with service() as (lifectl, client), service() as (_, empty):
        file, _ = lifectl.home / "backup", empty.position()
        making = seconds(lambda: client.submit(commands))
        saving, loading = seconds(lambda: client.backup(file)), seconds(lambda: empty.restore(file))
    yield Row("`backup` of 10,000 pets", "making them", saving, making, "s", at_most=1)
    yield Row("`restore` of 10,000 pets", "making them", loading, making, "s", at_most=2)


def status():
    with (
        tempfile.TemporaryDirectory() as folder,
        RedisServer(Path(folder)) as server,
        Client(server.url) as client,
    ):
        times = []
        for first in range(0, PENDING, 1000):
            numbers = range(first, first + 1000)
            client.stores.log.append_many(
                [Request(fresh_id(), f"pet{n}", "pet", ["{}"], new_uid=fresh_id()) for n in numbers]
            )
            if first in (0, PENDING - 1000):
                times.append(min(seconds(client.metrics) for _ in range(5)) * 1000)
        whole = min(seconds(client.status) for _ in range(3)) * 1000
        listing = seconds(lambda: list(client.entities())) * 1000
    few, many = times
    yield Row("`metrics` with 100,000 entities pending", "with 1,000", many, few, "ms", at_most=2)
    yield Row("`status` with 100,000 entities pending", "`list`", whole, listing, "ms", at_most=0.5)


def rows():
    for each in (rules, verifying, backups, status):
        yield from each()
