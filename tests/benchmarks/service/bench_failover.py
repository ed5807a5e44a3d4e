"""From killing the primary to the next acknowledged command, with Sentinel at its own pace."""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lifeservice import Command
from tests.benchmarks.table import Row
from tests.support.pets import immortal
from tests.support.processes import Lifectl, eventually
from tests.support.sentinel import ReplicaSet

ALLOWED_SECONDS = 3


def rows():
    with (
        tempfile.TemporaryDirectory() as folder,
        ReplicaSet(Path(folder), replicas=2, quick=False) as servers,
        (lifectl := Lifectl(Path(folder) / "unused", LIFECTL_URL=servers.url)).client() as client,
        lifectl.background("worker", "-n", "0"),
        ThreadPoolExecutor() as threads,
    ):
        immortal(client, "rex")
        old = servers.primary()
        one, other = (node for node in servers.nodes if node is not old)

        def until_in_sync():
            eventually(lambda: one.is_in_sync_with(other) or other.is_in_sync_with(one))
            return time.perf_counter() - killed_at

        killed_at = time.perf_counter()
        old.kill()
        in_sync = threads.submit(until_in_sync)
        client.outcome(client.store(Command("rex", "feed")))
        answered = time.perf_counter() - killed_at
        yield Row(
            "from killing the primary to the next command's outcome",
            f"the other replica in sync, plus {ALLOWED_SECONDS} s",
            answered,
            in_sync.result() + ALLOWED_SECONDS,
            "s",
            at_most=1,
        )
