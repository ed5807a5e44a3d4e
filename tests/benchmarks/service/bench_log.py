"""The log and the pet's path, through the installed command."""

import importlib.util
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

from lifeservice.local.service import LocalService
from tests.benchmarks.table import Row
from tests.support.by_hand import action_request
from tests.support.pets import immortal
from tests.support.processes import Lifectl, eventually

COMMANDS = 100_000


def seconds(action):
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


@contextmanager
def service():
    with tempfile.TemporaryDirectory() as folder:
        lifectl = Lifectl(Path(folder) / "home")
        try:
            with lifectl.client() as client:
                yield lifectl, client
        finally:
            LocalService(lifectl.home).stop()


def peer_rates():
    if not importlib.util.find_spec("eventsourcing"):
        return {}
    script = Path(__file__).with_name("peer_eventsourcing.py")
    output = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    return {name: float(rate) for name, rate in map(str.split, output.stdout.splitlines())}


def submit_seconds(lifectl, client, name, count):
    immortal(client, name)
    file = lifectl.home / "commands.txt"
    file.write_text("feed\nclean\nwait\nwait\n" * (count // 4))
    taken = seconds(lambda: lifectl("submit", file, "--pet", name))
    assert client.show(name).state["age"] == count
    return taken


def worker_mib(lifectl):
    (pid,) = (w["pid"] for w in lifectl.json("status")["workers"] if w["queues"] == ["commands"])
    return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(pid)])) / 1024


def feeding(lifectl, client):
    immortal(client, "rex")
    bare = [sys.executable, "-c", "import typer, redis"]
    pairs = [
        (seconds(lambda: lifectl("pet", "feed", "rex")), seconds(lambda: subprocess.run(bare)))
        for _ in range(15)
    ]
    idle, imports = (1000 * statistics.median(each) for each in zip(*pairs, strict=True))
    yield Row("`pet feed`", "importing typer and redis", idle, imports, "ms", at_most=1.5)

    lifectl("up")
    lifectl("life", "new", "big", "--size", "16384x16384", "--seed", "1")
    lifectl("life", "step", "big", "-n", "1e7", "--no-wait")
    eventually(lambda: client.entity("big").progress, 120)
    busy = 1000 * statistics.median(
        seconds(lambda: lifectl("pet", "feed", "rex")) for _ in range(9)
    )
    assert client.entity("big").busy
    yield Row("`pet feed` during a large step", "the same, idle", busy, idle, "ms", at_most=3)


def throughput(lifectl, client):
    ours, theirs = {"batch": [], "replay": []}, []
    for name in "abcdefg":
        theirs.append(peer_rates())
        ours["batch"].append(COMMANDS / submit_seconds(lifectl, client, name, COMMANDS))
        client.pet_stats()  # Its projection would otherwise share the cores with the replay.
        ours["replay"].append(COMMANDS / seconds(lambda n=name: lifectl("replay", n, "--last")))
    for key, work, target in (("batch", "`submit`", 3), ("replay", "`replay --last`", 6)):
        peer = statistics.median(each[key] for each in theirs) if theirs[0] else None
        rate = statistics.median(ours[key])
        yield Row(f"{work}, 100,000", f"eventsourcing `{key}`", rate, peer, "/s", at_least=target)


def growth(lifectl, client):
    smalls = [submit_seconds(lifectl, client, "a", COMMANDS)]
    small_mib = worker_mib(lifectl)
    immortal(client, "large")
    immortal(client, "young")
    file = lifectl.home / "million.txt"
    file.write_text("feed\nclean\nwait\nwait\n" * (COMMANDS * 10 // 4))
    started, longest = time.perf_counter(), 0
    with lifectl.background("submit", file, "--pet", "large") as submit:
        while submit.poll() is None:
            longest = max(longest, seconds(lambda: client.act("wait", "young")))
            time.sleep(0.25)
    large = time.perf_counter() - started
    assert client.show("large").state["age"] == COMMANDS * 10
    large_mib = worker_mib(lifectl)
    # The long run averages over the machine's fast and slow spells, so the short ones must too.
    small = statistics.mean(smalls + [submit_seconds(lifectl, client, n, COMMANDS) for n in "bcde"])
    yield Row("`submit`, 1,000,000", "100,000", large, small, "s", at_most=12)
    yield Row("its worker's memory", "100,000", large_mib, small_mib, "MiB", at_most=1.2)
    yield Row("longest wait of another client", "a second", longest, 1, "s", at_most=1)

    pairs = [
        [seconds(lambda n=n: client.act("wait", n)) for n in ("large", "young")] for _ in range(200)
    ]
    old, young = (1000 * statistics.median(each) for each in zip(*pairs, strict=True))
    yield Row("a command after 1,000,000 events", "on a young pet", old, young, "ms", at_most=1.2)

    def make_and_list(count):
        file.write_text("".join(f"pet new p{count}-{n}\nfeed\n" for n in range(count)))
        return seconds(lambda: (lifectl("submit", file), lifectl("pet", "list")))

    few, many = make_and_list(200), make_and_list(2000)
    yield Row("make, feed and list 2,000 pets", "200", many, few, "s", at_most=10)


def leftovers(lifectl, client):
    """Each command is its own request, so each is notified."""

    def send(count):
        for _ in range(count // 100):
            requests = [action_request("wait", f"p{n % 10}") for n in range(100)]
            client.stores.log.append_many(requests)
            client.outcome(requests[-1].id)
        eventually(lambda: not client.stores.log.due(0))
        return client.stores.scratch.info()["used_memory"] / 2**20, worker_mib(lifectl)

    for n in range(10):
        immortal(client, f"p{n}")
    before, after = send(COMMANDS // 10), send(COMMANDS)
    for work, now, then in zip(("the scratch server", "the worker"), after, before, strict=True):
        yield Row(f"{work}'s memory, 100,000 requests on", "before", now, then, "MiB", at_most=1.1)


def rows():
    for group in (throughput, growth, leftovers, feeding):
        with service() as (lifectl, client):
            yield from group(lifectl, client)
