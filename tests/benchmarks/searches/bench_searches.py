"""Soup searches on the workers: their rate beside the kernel probe."""

from lifeservice.api.control import up
from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.support import peers

SOUPS = 100_000
SOUPS_A_GCELL = 55
"""apgsearch's soups a second, for each Gcell/s of the probe at 1024²."""
_PROBE = 1024, 100_000


def rows():
    with service() as (lifectl, client):
        one, probe = measure(lifectl, client, 1)
        work = f"`search run` of {SOUPS:,} soups, one worker, whole command"
        peer = f"apgsearch, as {SOUPS_A_GCELL} times the probe's Gcell/s"
        yield Row(work, peer, one, SOUPS_A_GCELL * probe, "soups/s", at_least=1.5)
        if peers.usable_cores() > 1:
            two, probes = measure(lifectl, client, 2)
            work = "What a search gains from a second worker"
            yield Row(
                work, "two probes beside one", two / one, probes / probe, "times", at_least=0.9
            )


def measure(lifectl, client, workers):
    """Return the soups a second of that many workers, and the rate of as many probes."""
    up(client, workers)
    for name in ("warm", "timed"):
        client.new_search(name, root="lifectl_")
    client.run_search("warm", 2000)
    before = peers.probes(workers, *_PROBE)
    rate = SOUPS / seconds(lambda: lifectl("search", "run", "timed", "-n", SOUPS))
    for name in ("warm", "timed"):
        client.delete(name)
    return rate, (before + peers.probes(workers, *_PROBE)) / 2
