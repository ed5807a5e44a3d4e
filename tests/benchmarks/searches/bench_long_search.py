"""What a million soups cost: a worker's memory, and the log's."""

from lifeservice.jobs.heartbeats import live_workers
from lifeservice.jobs.queues import SLICES
from tests.benchmarks.service.bench_log import service
from tests.benchmarks.table import Row
from tests.services.simulations.worlds.pool import peak_mib


def rows():
    with service() as (_, client):
        log = client.stores.log.redis

        def peak():
            return max(peak_mib(each.pid) for each in live_workers(client.stores.scratch, SLICES))

        def stored():
            return sum(log.memory_usage(key, samples=0) or 0 for key in log.scan_iter("lifectl:*"))

        client.new_search("hunt", root="lifectl_")
        empty = stored()
        client.run_search("hunt", 100_000)
        early = peak()
        client.run_search("hunt", 900_000)
        work = "A worker's peak memory after a million soups"
        yield Row(work, "after 100,000", peak(), early, "MiB", at_most=1.1)
        yield Row(
            "What a million soups add to the log",
            "1 MB",
            (stored() - empty) / 1000,
            1000,
            "kB",
            at_most=1,
        )
