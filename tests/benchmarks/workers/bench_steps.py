"""Steps on the workers: beside the probe, while watched, what they move, and how they grow."""

import threading
import time
from contextlib import contextmanager

from lifecore.life.cells.geometry import Viewport
from lifeservice.api.control import up
from lifeservice.jobs.heartbeats import live_workers
from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.services.simulations.worlds.pool import peak_mib
from tests.support import peers

SIDE, GENERATIONS = 16384, 4096
TRIES = 2


def rows():
    cores = peers.usable_cores()
    with service() as (lifectl, client):
        yield command_row(lifectl, client, 1, at_least=0.8)
        yield command_row(lifectl, client, cores, at_least=0.75)
        yield from traffic_rows(client, cores)
        yield watched_row(client)
        yield playing_row(client)
    yield from growth_rows()


@contextmanager
def soup(client, width, height):
    client.new_world("soup", size=(width, height), seed=1)
    yield
    client.delete("soup")


@contextmanager
def meanwhile(action, times_a_second):
    done = threading.Event()

    def repeat():
        while not done.wait(1 / times_a_second):
            action()

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield
    finally:
        done.set()
        thread.join()


def command_row(lifectl, client, workers, at_least):
    up(client, workers)
    ours, theirs = [], []
    for attempt in range(TRIES):
        theirs.append(peers.probes(workers, SIDE, GENERATIONS // 4))
        with soup(client, SIDE, SIDE):
            taken = seconds(lambda: lifectl("life", "step", "soup", "-n", GENERATIONS))
            assert attempt or client.verify("soup") is None
        ours.append(peers.rate(SIDE, GENERATIONS, taken))
    work = f"`life step`, {SIDE}², {GENERATIONS} generations, whole command, {workers} at work"
    peer = "the probe" if workers == 1 else f"{workers} probes, summed"
    return Row(work, peer, max(ours), max(theirs), "Gcell/s", at_least=at_least)


def traffic_rows(client, workers):
    def totals():
        info = client.stores.scratch.info()
        moved = info["total_net_input_bytes"] + info["total_net_output_bytes"]
        return moved / 2**20, info["used_cpu_sys"] + info["used_cpu_user"], time.perf_counter()

    def note_round():
        seen.add(client.watch("soup").history.latest)

    with soup(client, SIDE, SIDE):
        client.step("soup", 256)
        seen, before = set(), totals()
        with meanwhile(note_round, 20):
            client.step("soup", GENERATIONS)
        rounds = len(seen - {256 + GENERATIONS})
        moved, server, taken = ((b - a) / rounds for a, b in zip(before, totals(), strict=True))
    work = f"{SIDE}², {workers} at work, for each round"
    yield Row(
        f"bytes through the scratch server, {work}", "the grid", moved, SIDE**2 / 2**23, "MiB"
    )
    yield Row(f"the scratch server's time, {work}", "the round", 1000 * server, 1000 * taken, "ms")


def watched_row(client):
    def rate():
        return peers.rate(SIDE, GENERATIONS, seconds(lambda: client.step("soup", GENERATIONS)))

    def draw():
        far.frame(Viewport(-SIDE // 2, -SIDE // 2, 160, 96, 256))
        near.frame(Viewport(0, 0, 160, 96))

    watched, alone = [], []
    with soup(client, SIDE, SIDE):
        far, near = (client.watch("soup") for _ in range(2))
        for _ in range(TRIES + 1):
            alone.append(rate())
            with meanwhile(draw, 30):
                watched.append(rate())
    work = f"a step on {SIDE}² with two viewers"
    return Row(work, "the same unwatched", max(watched), max(alone), "Gcell/s", at_least=0.9)


def playing_row(client):
    def play():
        for _ in range(90):
            generation = client.step("soup").state["generation"]
            assert watcher.frame(Viewport(-128, -128, 128, 128, 2)).generation == generation

    with soup(client, 256, 256):
        watcher = client.watch("soup")
        rate = 90 / min(seconds(play) for _ in range(TRIES))
    return Row("256² played by single steps", "30 a second", rate, 30, "frames/s", at_least=1)


def growth_rows():
    """Each on a new service, so that a worker's peak memory is that of one step."""

    def cost(height, generations):
        with service() as (_, client):
            up(client, 1)
            with soup(client, 8192, height):
                taken = seconds(lambda: client.step("soup", generations))
            (worker,) = live_workers(client.stores.scratch, "slices")
            servers = (client.stores.scratch, client.stores.log.redis)
            stored = sum(server.info()["used_memory_peak"] for server in servers) / 2**20
            return taken, peak_mib(worker.pid) + stored

    base = cost(8192, 1024)
    for what, grown, memory in (
        ("cells", cost(81920, 1024), 10),
        ("generations", cost(8192, 10240), 1.5),
    ):
        work = f"a step with ten times the {what}"
        yield Row(f"{work}: time", "the smaller", grown[0], base[0], "s", at_most=12)
        yield Row(f"{work}: memory", "the smaller", grown[1], base[1], "MiB", at_most=memory)
