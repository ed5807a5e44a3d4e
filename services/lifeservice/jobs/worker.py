"""A warm RQ worker that runs this project's jobs and nothing else."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from redis.exceptions import RedisError
from rq.exceptions import DequeueTimeout
from rq.job import Job
from rq.queue import Queue
from rq.serializers import JSONSerializer
from rq.worker import SimpleWorker

from lifeservice.errors import Unreachable
from lifeservice.jobs.heartbeats import BEAT_SECONDS, Heartbeat, announce, withdraw
from lifeservice.jobs.queues import PrefixedJob, PrefixedQueue
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

Pause = Literal["in a task", "between tasks"]
JobFunction = Callable[..., Iterator[Pause] | None]
"""A long job can be a generator: wherever it yields, the jobs that are waiting get a turn.

A worker that is told to stop drops its jobs only between tasks.
"""

_TURN_SECONDS = 1

_current: Heartbeat | None = None


def current_worker() -> str:
    """The name under which this process appears in `live_workers`."""
    return _current.name if _current else ""


class _Paused(NamedTuple):
    id: str
    turns: Iterator[Pause]
    where: Pause


class Worker(SimpleWorker):
    """RQ's worker without its bookkeeping.

    RQ's registries, results and retries cost 27 round trips a job and recover a dead worker's job
    only after minutes. Here the log records what was done and the sweep retries what was not.
    """

    queue_class = PrefixedQueue
    job_class = PrefixedJob

    def __init__(
        self, stores: Stores, presence: Heartbeat, jobs: Mapping[str, JobFunction]
    ) -> None:
        global _current
        super().__init__(
            presence.queues,
            name=presence.name,
            connection=stores.scratch,
            serializer=JSONSerializer,
            worker_ttl=1,
            prepare_for_work=False,
        )
        self.stores, self.presence, self.jobs = stores, presence, jobs
        self.stopping = threading.Event()
        self._paused: deque[_Paused] = deque()
        self._resume_at = 0.0
        _current = presence

    def serve(self, warm_up: Callable[[], None]) -> None:
        """Take jobs until `stopping` is set. The tasks in hand are finished first."""
        ended = threading.Event()
        heart = threading.Thread(target=self._beat, args=[ended], daemon=True)
        heart.start()
        warm_up()
        self.presence.state = "idle"
        self._announce()
        while not self.stopping.is_set() or self._wind_down():
            try:
                is_due = self._paused and time.monotonic() >= self._resume_at
                if not (is_due or self.stopping.is_set()) and (taken := self._take()):
                    self.execute_job(*taken)
                elif self._paused:
                    id, turns, _ = self._paused.popleft()
                    self._advance(id, turns)
                    self._resume_at = time.monotonic() + _TURN_SECONDS
            except (Unreachable, RedisError) as error:
                logger.warning("%s", error)
                time.sleep(0.25)
            except Exception:
                logger.exception("A job failed")
        ended.set()
        heart.join()
        with suppress(Unreachable, RedisError):
            withdraw(self.stores.scratch, self.name)

    def execute_job(self, job: Job, queue: Queue) -> None:
        # Deleted first, so that the same job can be queued again while this one runs.
        self.connection.delete(job.key)
        # Looked up, never imported: whatever else a forged job names is ignored.
        function = self.jobs.get(str(job.func_name))
        if function is None:
            logger.warning("Dropped a job that names the unknown function %r", job.func_name)
            return

        def turns() -> Iterator[Pause]:
            yield from function(self.stores, *job.args) or ()

        self._advance(job.id, turns())

    def _advance(self, id: str, turns: Iterator[Pause]) -> None:
        """Run a job to its end or its next pause."""
        presence = self.presence
        presence.state, presence.job = "working", id
        presence.jobs_in_hand = [id, *(other.id for other in self._paused)]
        try:
            self._paused.append(_Paused(id, turns, next(turns)))
        except StopIteration:
            presence.jobs_done += 1
        finally:
            presence.jobs_in_hand = [other.id for other in self._paused]
            presence.state, presence.job = "working" if self._paused else "idle", None

    def _wind_down(self) -> bool:
        """Drop the jobs that another worker can take up. Returns whether any are left."""
        self._paused = deque(each for each in self._paused if each.where == "in a task")
        return bool(self._paused)

    def _take(self) -> tuple[Job, Queue] | None:
        # A plain blocking pop: `dequeue_any` would also park the id in a list for RQ to clean up.
        keys, wait = [queue.key for queue in self.queues], None if self._paused else 1
        try:
            popped = Queue.lpop(keys, wait, self.connection)
        except DequeueTimeout:
            return None
        if popped is None:
            return None
        queue_key, job_id = (each.decode() if isinstance(each, bytes) else each for each in popped)
        return PrefixedQueue._fetch_dequeued_job(
            self.connection, queue_key, job_id, serializer=JSONSerializer
        )

    def _beat(self, ended: threading.Event) -> None:
        self._announce()
        while not ended.wait(BEAT_SECONDS):
            self._announce()

    def _announce(self) -> None:
        with suppress(Unreachable, RedisError):
            announce(self.stores.scratch, self.presence)
