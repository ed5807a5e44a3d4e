"""What a second worker gains, on a bounded grid and on the plane, as whole commands."""

from lifeservice.api.control import up
from tests.benchmarks.service.bench_log import seconds, service
from tests.benchmarks.table import Row
from tests.support import peers

SIDE, GENERATIONS = 16384, 4096
TRIES = 2


def rows():
    with service() as (lifectl, client):
        yield bounded_row(lifectl, client)
        yield plane_row(lifectl, client)


def bounded_row(lifectl, client):
    one, two = rates(lifectl, client, "bounded")
    probes = [[peers.probes(n, SIDE, GENERATIONS // 4) for n in (1, 2)] for _ in range(TRIES)]
    alone, together = map(max, zip(*probes, strict=True))
    work = f"`life step`, a bounded {SIDE}² soup: two workers beside one"
    return Row(work, "two probes beside one", two / one, together / alone, "times", at_least=0.9)


def plane_row(lifectl, client):
    one, two = rates(lifectl, client, "plane")
    work = f"`life step`, a {SIDE}² soup on the plane, {GENERATIONS} generations, two workers"
    return Row(work, "one worker", two, one, "Gcell/s", at_least=1.6)


def rates(lifectl, client, topology):
    """The best rate of one worker and of two, each after a small step that warms it up."""
    best, digests = [], set()
    for workers in (1, 2):
        up(client, workers)
        taken = []
        for side, generations in [(4096, 3000), *[(SIDE, GENERATIONS)] * TRIES]:
            client.new_world("soup", size=(side, side), topology=topology, seed=1)
            taken.append(seconds(lambda n=generations: lifectl("life", "step", "soup", "-n", n)))
            digest = client.show("soup").state["digest"]
            client.delete("soup")
        digests.add(digest)
        best.append(peers.rate(SIDE, GENERATIONS, min(taken[1:])))
    assert len(digests) == 1
    return best
