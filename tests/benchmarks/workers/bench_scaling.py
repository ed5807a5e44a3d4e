"""More step workers than this machine has cores: `paced` ones, on the private service.

The clock gives a floor, because all their calls to Redis share the few cores. The model gives each
worker a core of its own; docs/scaling.md explains it.
"""

import gc
import multiprocessing
import os
import time
from contextlib import contextmanager

import numpy as np

from lifeservice import Command
from lifeservice.api.control import up
from lifeservice.jobs.heartbeats import Heartbeat, live_workers
from lifeservice.jobs.queues import SLICES
from lifeservice.jobs.worker import Worker
from lifeservice.local.service import LocalService
from lifeservice.runtime.registry import simulation_for
from lifeservice.simulations.worlds.stepping import block_planning, planning
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.store.records import fresh_id
from lifeservice.store.stores import Stores
from tests.benchmarks.service.bench_log import service
from tests.benchmarks.table import Row
from tests.benchmarks.workers import paced
from tests.support.processes import eventually

CASES = {4096: (2, 4, 8), 8192: (2, 4, 8, 16), 16384: (2, 4, 8, 16, 32), 65536: (16, 32, 64)}
AIMS = {(65536, 64): 0.8}
SETTLING_ROUNDS, TIMED_ROUNDS, LEAST_SECONDS = 4, 4, 3
WORKING_SHARE = 1 - 1 / planning.WORK_PER_SAVING


def rows():
    widths = [*CASES, *(2**power + 2 * block_planning.EXCHANGE_INTERVAL for power in (12, 13, 14))]
    costs = paced.measure(widths)
    for side, counts in CASES.items():
        for count in counts:
            yield from case(side, count, costs)
    old_costs = paced.measure(widths, paced.OLD_SOUP_AGE)
    for side, count in AIMS:
        yield from case(side, count, old_costs, ", old soup")


def case(side, count, costs, remark=""):
    with service() as (lifectl, client), workers(lifectl, client, count, costs) as meters:
        client.new_world("w", size=(side, side), seed=1)
        client.store(Command("w", "step", {"generations": 10**12}))
        gauge = Gauge(client, meters)
        for _ in range(SETTLING_ROUNDS):
            gauge.await_round()
        before, rounds, until = gauge.totals(), 0, time.monotonic() + LEAST_SECONDS
        while rounds < TIMED_ROUNDS or time.monotonic() < until:
            gauge.await_round()
            rounds += 1
        each_round = np.subtract(gauge.totals(), before) / rounds
    generations, clock, moved, server, exchanging, closing, *working = each_round
    round = gauge.run.round
    overlapped = exchanging * max(1 - 2 / (len(round.cuts) - 1), 0)
    modelled = max(working) + closing + server - overlapped

    updates, ideal = WORKING_SHARE * side**2 * generations / 1e9, count / costs.stepping[side] / 1e9
    work, peer = f"{side}², {count} workers, {round.kind}{remark}", f"{count} kernels"
    yield Row(f"{work}: the clock", peer, updates / clock, ideal, "Gcell/s")
    inputs = f"{moved / 2**20:,.0f} MiB, and the server busy {server:.3f} s of {modelled:.3f}"
    aim = AIMS.get((side, count))
    yield Row(f"{work}: the model ({inputs})", peer, updates / modelled, ideal, "Gcell/s", aim)


class Gauge:
    def __init__(self, client, meters):
        self._scratch, self._meters = client.stores.scratch, meters
        self._runs = RunStore(self._scratch, client.entity("w").uid)
        self._exchanging = 0.0
        self.run = eventually(lambda: (run := self._runs.run()) and run.round and run)

    def await_round(self):
        token = self.run.token
        if self.run.round.kind == "blocks":
            started = last = self._server_seconds()
            # The exchanges are over, at the latest, when the first block is written.
            while self._is_on(token) and not self._scratch.exists(self._runs.grid_key(token)):
                last = self._server_seconds()
            self._exchanging += last - started
        while self._is_on(token):
            pass
        self.run = eventually(lambda: (run := self._runs.run()).round and run)

    def totals(self):
        info = self._scratch.info()
        return (
            self.run.grid.generation,
            time.monotonic(),
            info["total_net_input_bytes"] + info["total_net_output_bytes"],
            self._server_seconds(),
            self._exchanging,
            sum(meter.closing for meter in self._meters),
            *(meter.working for meter in self._meters),
        )

    def _is_on(self, token):
        time.sleep(0.03 if self.run.round.kind == "blocks" else 0.003)
        return self._runs.is_current(token)

    def _server_seconds(self):
        info = self._scratch.info("cpu")
        return info["used_cpu_sys"] + info["used_cpu_user"]


@contextmanager
def workers(lifectl, client, count, costs):
    up(client, 0)
    gc.freeze()  # They are forked, and share this process's memory for as long as it is untouched.
    urls, forks = LocalService(lifectl.home).urls, multiprocessing.get_context("fork")
    meters = [forks.RawValue(paced.Meter) for _ in range(count)]
    pool = [forks.Process(target=serve, args=(urls, paced.Pacer(costs, each))) for each in meters]
    try:
        for process in pool:
            process.start()
        eventually(lambda: [each.state for each in listed(client)] == ["idle"] * count)
        yield meters
    finally:
        for process in pool:
            process.kill()
            process.join()


def listed(client):
    return live_workers(client.stores.scratch, SLICES)


def serve(urls, pacer):
    pacer.install()
    planning._needs_saving = lambda *_, **__: False  # Checkpoints come out of WORKING_SHARE.
    heartbeat = Heartbeat(fresh_id(), os.getpid(), "", "", [SLICES])
    Worker(Stores.at(*urls, role="worker"), heartbeat, simulation_for("world").jobs).serve(
        lambda: None
    )
