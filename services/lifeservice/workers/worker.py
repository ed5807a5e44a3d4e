"""A warm RQ worker that runs this project's jobs and nothing else."""

import logging
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

from redis.exceptions import RedisError
from rq.exceptions import DequeueTimeout
from rq.job import Job
from rq.queue import Queue
from rq.serializers import JSONSerializer
from rq.worker import SimpleWorker

from lifeservice.errors import Unreachable
from lifeservice.stores import Stores
from lifeservice.workers.presence import BEAT_SECONDS, Presence, announce, withdraw
from lifeservice.workers.queues import PrefixedJob, PrefixedQueue

logger = logging.getLogger(__name__)

_current: Presence | None = None


def current_worker() -> str:
    """The name under which this process appears in `live_workers`."""
    return _current.name if _current else ""


class Worker(SimpleWorker):
    """RQ's worker without its bookkeeping.

    RQ's registries, results and retries cost 27 round trips a job and recover a dead worker's job
    only after minutes. Here the log records what was done and the sweep retries what was not.
    """

    queue_class = PrefixedQueue
    job_class = PrefixedJob

    def __init__(
        self, stores: Stores, presence: Presence, jobs: Mapping[str, Callable[..., None]]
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
        _current = presence

    def serve(self, warm_up: Callable[[], None]) -> None:
        """Take jobs until `stopping` is set. The job in hand is finished first."""
        heart = threading.Thread(target=self._beat, daemon=True)
        heart.start()
        warm_up()
        self.presence.state = "idle"
        self._announce()
        while not self.stopping.is_set():
            try:
                if taken := self._take():
                    self.execute_job(*taken)
            except (Unreachable, RedisError) as error:
                logger.warning("%s", error)
                time.sleep(0.25)
            except Exception:
                logger.exception("A job failed")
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
        self.presence.state, self.presence.job = "working", job.id
        try:
            function(self.stores, *job.args)
            self.presence.jobs_done += 1
        finally:
            self.presence.state, self.presence.job = "idle", None

    def _take(self) -> tuple[Job, Queue] | None:
        # A plain blocking pop: `dequeue_any` would also park the id in a list for RQ to clean up.
        try:
            queue_key, job_id = Queue.lpop([q.key for q in self.queues], 1, self.connection)
        except DequeueTimeout:
            return None
        return PrefixedQueue._fetch_dequeued_job(
            self.connection, queue_key.decode(), job_id.decode(), serializer=JSONSerializer
        )

    def _beat(self) -> None:
        self._announce()
        while not (self.stopping.is_set() and self.presence.job is None):
            time.sleep(BEAT_SECONDS)
            self._announce()

    def _announce(self) -> None:
        with suppress(Unreachable, RedisError):
            announce(self.stores.scratch, self.presence)
