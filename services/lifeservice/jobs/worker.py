"""A warm RQ worker that runs this project's jobs and nothing else."""

import logging
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import Literal, NamedTuple

from redis.exceptions import RedisError
from rq.exceptions import DequeueTimeout, NoSuchJobError
from rq.job import Job
from rq.queue import Queue
from rq.serializers import JSONSerializer
from rq.worker import SimpleWorker

from lifeservice.errors import Unreachable
from lifeservice.jobs import heartbeats, obstacles
from lifeservice.jobs.heartbeats import BEAT_SECONDS, Heartbeat
from lifeservice.jobs.queues import PrefixedJob, PrefixedQueue
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

Pause = Literal["in a task", "between tasks"]
JobFunction = Callable[..., Iterator[Pause] | None]
"""A long job can be a generator: wherever it yields, the jobs that are waiting get a turn.

A worker that is told to stop drops its jobs only between tasks.
"""

_CREDIT_SECONDS = 1  # An empty queue saves up this much of its share, so a new job starts at once.
_RETRY_SECONDS = 0.25

_current: Heartbeat | None = None


def current_worker() -> str:
    """Return the name under which this process appears in `live_workers`."""
    return _current.name if _current else ""


class ServerErrors:
    """Reports a loop's server errors to the clients that wait, and logs each run of them once."""

    def __init__(self, stores: Stores) -> None:
        self._scratch = stores.scratch
        self._logged = ""

    def report(self, error: Exception) -> None:
        message = str(error)
        if isinstance(error, RedisError):
            message = f"The workers cannot use their server: {message}"
        if message != self._logged:
            self._logged = message
            logger.warning("%s Trying again.", message)
        obstacles.report(self._scratch, message)

    def clear(self) -> None:
        self._logged = ""


class _Paused(NamedTuple):
    id: str
    turns: Iterator[Pause]
    where: Pause
    seconds: float
    """The time that it has had, on top of what the least served job had when it began."""


class Worker(SimpleWorker):
    """RQ's worker with a loop of its own, which keeps no registries, results or retries.

    Those cost 27 round trips a job, and recover a dead worker's job only after minutes. Here the
    log records what was done, and the supervisor's reconciling loop enqueues what was not.
    """

    queue_class = PrefixedQueue
    job_class = PrefixedJob
    redis_worker_namespace_prefix = heartbeats.RQ_PREFIX + "worker:"
    redis_workers_keys = heartbeats.RQ_PREFIX + "workers"

    def __init__(self, stores: Stores, record: Heartbeat, jobs: Mapping[str, JobFunction]) -> None:
        """`jobs` is the allow-list: the functions that a job may name."""
        global _current
        super().__init__(
            record.queues,
            name=record.name,
            connection=stores.scratch,
            serializer=JSONSerializer,
            worker_ttl=1,
            prepare_for_work=False,  # It would send CLIENT, which hosted servers deny.
        )
        self.stores, self.record, self.jobs = stores, record, jobs
        self.stopping = threading.Event()
        self._paused: list[_Paused] = []
        self._queue_seconds = 0.0
        self._listed_until = 0.0
        self._errors = ServerErrors(stores)
        _current = record

    def serve(self, warm_up: Callable[[], None]) -> None:
        """Take jobs until `stopping` is set, then finish the tasks that were begun."""
        ended = threading.Event()
        beating = threading.Thread(target=self._beat_until, args=[ended], daemon=True)
        beating.start()
        try:
            warm_up()
            self.record.state, self._listed_until = "idle", 0.0
            while not self.stopping.is_set() or self._wind_down():
                try:
                    self._take_turn()
                    self._errors.clear()
                except (Unreachable, RedisError) as error:
                    self._errors.report(error)
                    time.sleep(_RETRY_SECONDS)
                except Exception:
                    logger.exception("A job failed")
        finally:
            ended.set()
            beating.join()
            with suppress(Unreachable, RedisError):
                heartbeats.withdraw(self.stores.scratch, [self.name], self.record.queues)

    def execute_job(self, job: Job, queue: Queue) -> None:
        """Run the allowed function that the job names, to its end or its first pause."""
        # Deleted first, so that the same job can be queued again while this one runs.
        self.connection.delete(job.key)
        # Looked up, never imported: whatever else a forged job names is ignored.
        function = self.jobs.get(str(job.func_name))
        if function is None:
            logger.warning("Dropped a job that names the unknown function %r", job.func_name)
            return

        def turns() -> Iterator[Pause]:
            yield from function(self.stores, *job.args) or ()

        self._advance(job.id, turns(), min((each.seconds for each in self._paused), default=0))

    def _take_turn(self) -> None:
        """Run a new job or resume a paused one, whichever has had less time.

        Each paused job gets an equal share, and so do all the new jobs together.
        """
        # What an unlisted worker claims looks like the work of a dead one.
        if time.monotonic() >= self._listed_until:
            self._beat()
        paused = min(self._paused, key=lambda each: each.seconds, default=None)
        least = paused.seconds if paused else 0
        self._queue_seconds = max(self._queue_seconds, least - _CREDIT_SECONDS) if paused else 0
        if self._queue_seconds <= least and not self.stopping.is_set() and (job := self._dequeue()):
            started, open_jobs = time.monotonic(), len(self._paused)
            self.execute_job(job, self.queues[0])
            if len(self._paused) == open_jobs:
                self._queue_seconds += time.monotonic() - started
        elif paused:
            self._paused.remove(paused)
            self._advance(paused.id, paused.turns, paused.seconds)

    def _advance(self, id: str, turns: Iterator[Pause], seconds: float) -> None:
        """Run a job, which has had that much time, to its end or its next pause."""
        record, started = self.record, time.monotonic()
        record.state, record.job = "working", id
        record.open_jobs = [id, *(other.id for other in self._paused)]
        try:
            where = next(turns)
            self._paused.append(_Paused(id, turns, where, seconds + time.monotonic() - started))
        except StopIteration:
            record.jobs_done += 1
        except (Unreachable, RedisError):
            self._listed_until = 0.0  # The server may have restarted empty.
            raise
        finally:
            record.open_jobs = [other.id for other in self._paused]
            record.state, record.job = "working" if self._paused else "idle", None

    def _wind_down(self) -> bool:
        """Drop the jobs that another worker can take up, and return whether any are left."""
        self._paused = [each for each in self._paused if each.where == "in a task"]
        return bool(self._paused)

    def _dequeue(self) -> Job | None:
        """Return the next job, waiting a second for one unless a paused job could use the time."""
        # A plain blocking pop: `dequeue_any` would also park the id in a list for RQ to clean up.
        keys, wait = [queue.key for queue in self.queues], None if self._paused else 1
        with suppress(DequeueTimeout, NoSuchJobError):
            if popped := Queue.lpop(keys, wait, self.connection):
                id = popped[1].decode(errors="replace")
                return PrefixedJob.fetch(id, self.connection, serializer=JSONSerializer)
        return None

    def _beat_until(self, ended: threading.Event) -> None:
        while not ended.is_set():
            with suppress(Unreachable, RedisError):  # The main loop meets it too, and reports it.
                self._beat()
            ended.wait(BEAT_SECONDS)

    def _beat(self) -> None:
        sent_at = time.monotonic()
        heartbeats.publish(self.stores.scratch, self.record)
        self._listed_until = sent_at + heartbeats.LIFETIME_SECONDS / 2
