"""The RQ queues. A job is only a hint that there is work: the log says what the work is."""

from collections.abc import Mapping, Sequence
from typing import Any

from redis.client import Pipeline
from rq.job import Job
from rq.queue import Queue
from rq.serializers import JSONSerializer

from lifeservice.store.keys import PREFIX
from lifeservice.store.server import Server

COMMANDS = "commands"
SLICES = "slices"
COMMANDS_JOB = "drain"

# A drain job that waits longer is rung for again, and keeps its place in the queue.
_DRAIN_JOB_SECONDS = 10


class PrefixedJob(Job):
    redis_job_namespace_prefix = PREFIX + "rq:job:"


class PrefixedQueue(Queue):
    redis_queue_namespace_prefix = PREFIX + "rq:queue:"
    redis_queues_keys = PREFIX + "rq:queues"
    job_class = PrefixedJob

    @classmethod
    def named(cls, name: str, scratch: Server) -> "PrefixedQueue":
        return cls(name, connection=scratch, serializer=JSONSerializer)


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
    return PrefixedQueue.named(queue_name, scratch).count


def enqueue_commands(scratch: Server, uids: Sequence[str], *, again: bool = False) -> None:
    """Ask for these entities to be drained."""
    jobs = {f"{COMMANDS_JOB}-{uid}": [uid] for uid in uids}
    enqueue(scratch, COMMANDS, COMMANDS_JOB, jobs, _DRAIN_JOB_SECONDS, again=again)
