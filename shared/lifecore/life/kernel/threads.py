"""Stepping the tiles of a pass on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from lifecore.life.stopping import CheckStop

Item = TypeVar("Item")
Result = TypeVar("Result")


class Threads:
    """A pool that calls `check_stop`, on the caller's thread, between one item and the next."""

    def __init__(self, count: int, check_stop: CheckStop) -> None:
        self._pool, self._check_stop = ThreadPoolExecutor(count, "life"), check_stop

    def map(self, run: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
        jobs: list[Future[Result]] = []
        results = []
        try:
            for item in items:
                self._check_stop()
                jobs.append(self._pool.submit(run, item))
            for job in jobs:
                self._check_stop()
                results.append(job.result())
            return results
        finally:
            # Once the caller is stopped, no thread may go on writing to the target.
            wait([job for job in jobs if not job.cancel()])
