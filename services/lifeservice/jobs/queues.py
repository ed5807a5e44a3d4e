"""The RQ queues. A job is only a hint that there is work: the log says what the work is."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from redis.client import Pipeline
from rq.job import Job
from rq.queue import Queue
from rq.serializers import JSONSerializer

from lifeservice.jobs.heartbeats import COMMANDS as COMMANDS
from lifeservice.jobs.heartbeats import RQ_PREFIX
from lifeservice.jobs.heartbeats import SLICES as SLICES
from lifeservice.store.connection.server import Server

QUEUES = (COMMANDS, SLICES)
COMMANDS_JOB = "handle"
DUE_JOB, PROJECTION_JOB = "due", "project"

# A job that waits longer is enqueued again, and keeps its place in the queue.
_COMMANDS_JOB_SECONDS = 10
# RQ would ask with INFO, which hosted servers deny. It needs to know only that Redis is not old.
_SERVER_VERSION = (7, 0, 0)


class PrefixedJob(Job):
    """An RQ job under our prefix.

    RQ_KEY_PREFIX would do the same, but also to the queues of a program that imports `Client`.
    """

    redis_job_namespace_prefix = RQ_PREFIX + "job:"

    def get_redis_server_version(self) -> tuple[int, int, int]:
        return _SERVER_VERSION


class PrefixedQueue(Queue):
    """An RQ queue under our prefix."""

    redis_queue_namespace_prefix = RQ_PREFIX + "queue:"
    redis_queues_keys = RQ_PREFIX + "queues"
    job_class = PrefixedJob

    @classmethod
    def named(cls, name: str, scratch: Server) -> "PrefixedQueue":
        """Return the queue, with JSON for its jobs: RQ's default is pickle."""
        return cls(name, connection=scratch, serializer=JSONSerializer)

    def get_redis_server_version(self) -> tuple[int, int, int]:
        return _SERVER_VERSION


def enqueue(
    scratch: Server,
    queue_name: str,
    function: str,
    jobs: Mapping[str, Sequence[Any]],
    seconds: int,
    *,
    again: bool = False,
) -> None:
    """Queue a call of `function` for each job id, with its JSON arguments, for `seconds` at most.

    A job that is still waiting is left alone, unless `again` says that its place may be lost.
    """
    ids = list(jobs)
    if not again:
        waiting = scratch.batch(lambda pipe: [pipe.exists(PrefixedJob.key_for(id)) for id in ids])
        ids = [id for id, is_waiting in zip(ids, waiting, strict=True) if not is_waiting]
    queue = PrefixedQueue.named(queue_name, scratch)
    calls = [Queue.prepare_data(function, list(jobs[id]), job_id=id, ttl=seconds) for id in ids]

    def fill(pipe: Pipeline) -> None:
        queue.enqueue_many(calls, pipeline=pipe)

    if calls:
        scratch.batch(fill, atomic=True)


def length(scratch: Server, queue_name: str) -> int:
    """Return how many jobs wait in the queue."""
    return PrefixedQueue.named(queue_name, scratch).count


def enqueue_commands(scratch: Server, uids: Sequence[str], *, again: bool = False) -> None:
    """Enqueue the command handler for each of these entities."""
    jobs = {f"{COMMANDS_JOB}-{uid}": [uid] for uid in uids}
    enqueue(scratch, COMMANDS, COMMANDS_JOB, jobs, _COMMANDS_JOB_SECONDS, again=again)


def enqueue_due(
    scratch: Server,
    reason: str,
    chosen: Iterable[int],
    shares: int,
    size: int,
    *,
    again: bool = False,
) -> None:
    """Enqueue a turn at the entities that are due for a reason, for the chosen shares of them."""
    jobs = {f"{DUE_JOB}-{reason}-{share}": [reason, share, shares, size] for share in chosen}
    enqueue(scratch, COMMANDS, DUE_JOB, jobs, _COMMANDS_JOB_SECONDS, again=again)


def enqueue_projections(scratch: Server, names: Sequence[str], *, again: bool = False) -> None:
    """Enqueue the job that advances each of these projections."""
    jobs = {f"{PROJECTION_JOB}-{name}": [name] for name in names}
    enqueue(scratch, COMMANDS, PROJECTION_JOB, jobs, _COMMANDS_JOB_SECONDS, again=again)
