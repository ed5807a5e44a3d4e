"""The feed: what it costs a writer, and how fast it is read, projected and followed.

The entities are the tests' counters, whose event has one number, as the peer's does.
"""

import importlib.util
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import lifeservice
from lifeservice.local.service import LocalService
from lifeservice.store.records import CommitBatch, Outcome, cause_of, to_json
from tests.benchmarks.service.bench_log import COMMANDS, submit_seconds, worker_mib
from tests.benchmarks.table import Row
from tests.support.counter import ROOT, WITH_COUNTER, add
from tests.support.processes import Lifectl, RedisServer

ENTITIES = 1000
TURNS = 5
# A new process's peak memory starts from its parent's, so this one asks for its size as it reads.
READ_AND_MEASURE = """
import itertools, os, subprocess, lifeservice
client, ps = lifeservice.Client(), ["ps", "-o", "rss=", "-p", str(os.getpid())]
every = client.position() // 10
samples = itertools.islice(client.all_events(), 0, None, every)
print(max(int(subprocess.check_output(ps)) for _ in samples))
"""


@contextmanager
def store():
    """Yield a server with no workers, so that the shape of its commits is ours to choose."""
    with tempfile.TemporaryDirectory() as folder, RedisServer(folder) as server:
        lifectl = Lifectl(folder, LIFECTL_URL=server.url, PYTHONPATH=WITH_COUNTER)
        with lifectl.client() as client:
            yield lifectl, client


@contextmanager
def worker(lifectl):
    with lifectl.background("worker", "-n", "0", stderr=subprocess.DEVNULL) as process:
        try:
            yield
        finally:
            process.terminate()
            process.wait()


def answer(log, head, size):
    """Commit what a worker would for a counter's next request, of `size` additions."""
    total, cause = head.version + size, cause_of("main", head.answered["main"] + 1)
    event = time.time_ns() // 10**6, cause, b'{"type":"Added","v":1,"amount":1}'
    view, outcomes = {"total": total}, {"main": [Outcome(total, size)]}
    batch = CommitBatch(to_json(view).encode(), view, events=[event] * size, outcomes=outcomes)
    assert log.commit(head, [batch])


def fill(client, rounds, size):
    """In each round, give each counter a request and a commit of `size` events."""
    log = client.stores.log
    log.redis.config_set("appendfsync", "no")
    commands = add("any", *[1] * size).commands
    for _ in range(rounds):
        log.append_many([replace(add(f"c{n}"), commands=commands) for n in range(ENTITIES)])
        for head in list(log.heads("counter")):
            answer(log, head, size)
    log.redis.config_set("appendfsync", "always")


def medians_in_turns(**measures):
    taken = defaultdict(list)
    for _ in range(TURNS):
        for name, measure in measures.items():
            taken[name].append(measure())
    return {name: statistics.median(each) for name, each in taken.items()}


def reading(lifectl, client, shape):
    total = client.position()

    def rate(count_events):
        started = time.perf_counter()
        assert count_events() == total
        return total / (time.perf_counter() - started)

    def rebuild():
        return client.rebuild("totals")["position"]

    works = {"read": lambda: sum(1 for _ in client.all_events()), "rebuild": rebuild}
    with ExitStack() as stack:
        if importlib.util.find_spec("eventsourcing"):
            from tests.benchmarks.service import peer_eventsourcing as peer

            peer.add_pets(
                app := stack.enter_context(peer.application()), ENTITIES, total // ENTITIES
            )
            works["decoded"] = partial(peer.read_notifications, app, decode=True)
            works["raw"] = partial(peer.read_notifications, app, decode=False)
        for name in ("totals", "records"):  # The workers have nothing else to do after this.
            client.projection(name, position=total)
        rates = medians_in_turns(**{name: partial(rate, work) for name, work in works.items()})
    assert sum(each["total"] for each in client.projection("totals").values()) == total
    decoded = "eventsourcing's notifications, decoded", rates.get("decoded")
    raw = "its notifications, not decoded", rates.get("raw")
    for work, ours, (beside, theirs), target in (
        (f"reading the feed, {shape}", rates["read"], decoded, 2),
        ("the same", rates["read"], raw, None),
        (f"rebuilding a projection, {shape}", rates["rebuild"], decoded, 2),
    ):
        yield Row(work, beside, ours, theirs, "/s", at_least=target)


def memory(lifectl, client):
    """Return the MiB of a reader of the whole feed, and of the worker after a rebuild."""
    reader = [sys.executable, "-c", READ_AND_MEASURE]
    kib = int(subprocess.check_output(reader, env=lifectl.env))
    client.rebuild("totals")
    return kib / 1024, worker_mib(lifectl)


def long_runs():
    with store() as (lifectl, client):
        fill(client, rounds=1, size=100)
        with worker(lifectl):
            yield from reading(lifectl, client, "100 events a commit")
            small = memory(lifectl, client)
        fill(client, rounds=1, size=900)
        with worker(lifectl):
            large = memory(lifectl, client)
    for who, now, then in zip(("a reader", "a rebuilding worker"), large, small, strict=True):
        yield Row(f"memory of {who}, 1,000,000 events", "100,000", now, then, "MiB", at_most=1.2)


def single_events():
    with store() as (lifectl, client):
        fill(client, rounds=20, size=1)
        with worker(lifectl):
            yield from reading(lifectl, client, "one event a commit")


def following():
    """The delay counts from before the commit is sent, so it includes the disk's sync."""
    delays = []
    with store() as (lifectl, client), lifectl.background("events", "-f", "--json") as follower:
        log = client.stores.log
        for position in range(1, 102):
            head = log.head(log.append(add("c", 1)).uid)
            time.sleep(0.01 + position % 7 / 500)
            started = time.perf_counter()
            answer(log, head, 1)
            assert json.loads(follower.stdout.readline())["position"] == position
            delays.append(1000 * (time.perf_counter() - started))
    median = statistics.median(delays)
    yield Row("a follower's median delay", "20 ms", median, 20, "ms", at_most=1)


def writing():
    """Both services run from a copy of the package, and one's commit script does not publish."""

    def submit(lifectl, client):
        return submit_seconds(lifectl, client, f"p{client.new_id()[-8:]}", COMMANDS)

    with ExitStack() as stack:
        measures, clients = {}, {}
        for name, publish in (("whole", "publish("), ("without", "type(")):
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
            copy = shutil.copytree(Path(lifeservice.__file__).parent, folder / "lifeservice")
            script = copy / "store" / "lua" / "commit.lua"
            script.write_text(script.read_text().replace("publish(", publish))
            lifectl = Lifectl(folder / "home", PYTHONPATH=str(folder))
            stack.callback(LocalService(lifectl.home).stop)
            lifectl("up", "--workers", "1")
            clients[name] = stack.enter_context(lifectl.client())
            measures[name] = partial(submit, lifectl, clients[name])
            submit_seconds(lifectl, clients[name], "warm-up", 1000)
        taken = medians_in_turns(**measures)
        assert clients["without"].position() == 0 < clients["whole"].position()
    beside = "a copy that writes no feed"
    yield Row("`submit`, 100,000", beside, taken["whole"], taken["without"], "s", at_most=1.1)


def rows():
    sys.path.append(str(ROOT / "tests/support/plugins"))
    for group in (writing, long_runs, single_events, following):
        yield from group()
    sys.path.pop()
