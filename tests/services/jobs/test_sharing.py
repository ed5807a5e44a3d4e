"""How a worker shares its time among paused jobs and new ones, on a clock that the jobs move."""

from collections import Counter
from types import SimpleNamespace

import pytest

from lifeservice.jobs import queues, worker
from lifeservice.jobs.heartbeats import Heartbeat
from lifeservice.store.stores import Stores
from tests.support.processes import RedisServer


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Runs jobs, given by name and the seconds of a turn, and returns the turns in order."""
    turns = []
    clock = SimpleNamespace(monotonic=lambda: sum(seconds for _, seconds in turns))
    monkeypatch.setattr(worker, "time", clock)
    monkeypatch.setattr(worker, "_current", None)

    def long(_, name, seconds):
        while True:
            turns.append((name, seconds))
            yield "between tasks"

    def short(stores, name, seconds):
        turns.append((name, seconds))
        queues.enqueue(stores.scratch, queues.SLICES, "short", {name: [name, seconds]}, 60)

    with RedisServer(tmp_path) as server:
        stores = Stores.at(server.url, None, role="worker")
        record = Heartbeat("w", 1, "host", "supervisor", [queues.SLICES])
        one = worker.Worker(stores, record, {"long": long, "short": short})

        def run(until, **jobs):
            turns_before = len(turns)
            for name, (function, seconds) in jobs.items():
                queues.enqueue(stores.scratch, queues.SLICES, function, {name: [name, seconds]}, 60)
            while clock.monotonic() < until:
                one._take_turn()
            return turns[turns_before:]

        yield run
        stores.close()


def test_long_jobs_and_a_stream_of_short_ones_get_equal_time_whatever_their_turns(run):
    shares = Counter()
    for name, seconds in run(
        60, search=("long", 0.125), world=("long", 1.5), slices=("short", 0.5)
    ):
        shares[name] += seconds
    assert all(18 <= share <= 22 for share in shares.values()), shares


def test_a_new_job_starts_at_once_and_is_owed_nothing_for_the_past(run):
    run(30, search=("long", 0.25))
    turns = run(34, world=("long", 0.25))
    assert turns[0][0] == "world"
    assert Counter(name for name, _ in turns) == {"search": 8, "world": 8}
