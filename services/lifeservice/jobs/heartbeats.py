"""Heartbeats: each worker keeps a short-lived record alive, so the dead and frozen drop out.

The record is RQ's own worker hash, which is how `rq info` lists the same workers as `status`. It
is read and written here without RQ, which a client must not spend time importing.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import chain
from typing import Any, Literal

from lifeservice.store.connection.server import Server
from lifeservice.store.keys import PREFIX

BEAT_SECONDS = 0.5
LIFETIME_SECONDS = 4

RQ_PREFIX = PREFIX + "rq:"
COMMANDS, SLICES = "commands", "slices"
"""The queues. They are named here, so that asking for their workers does not load RQ."""
"""What RQ's keys start with here. RQ's command line takes it, less the colon, as RQ_KEY_PREFIX."""

State = Literal["starting", "idle", "working"]

_RECORD = RQ_PREFIX + "worker:"
_WORKERS = RQ_PREFIX + "workers"
_RQ_STATES: dict[State, str] = {"starting": "started", "idle": "idle", "working": "busy"}
_STATES = {theirs: ours for ours, theirs in _RQ_STATES.items()}

# A full server must not make its workers look dead.
_PUBLISH = """#!lua flags=allow-oom
local record, workers, queue_workers, queues = unpack(KEYS)
local seconds, queue = ARGV[1], ARGV[2]
redis.call('HSET', record, unpack(ARGV, 3))
redis.call('SADD', workers, record)
redis.call('SADD', queue_workers, record)
redis.call('SADD', queues, queue)
for _, key in ipairs({ record, workers, queue_workers }) do redis.call('EXPIRE', key, seconds) end
"""


@dataclass
class Heartbeat:
    """What a worker says about itself."""

    name: str
    pid: int
    host: str
    supervisor: str
    queues: list[str]
    state: State = "starting"
    job: str | None = None
    jobs_done: int = 0
    open_jobs: list[str] = field(default_factory=list)
    """The running job, and those that have paused to give others a turn."""


def publish(scratch: Server, heartbeat: Heartbeat) -> None:
    """List the worker as alive for the next `LIFETIME_SECONDS`."""
    fields = list(chain.from_iterable(_encode(heartbeat).items()))
    for queue in heartbeat.queues:
        keys = (_RECORD + heartbeat.name, _WORKERS, f"{_WORKERS}:{queue}", RQ_PREFIX + "queues")
        queue_key = f"{RQ_PREFIX}queue:{queue}"
        scratch.eval(_PUBLISH, len(keys), *keys, LIFETIME_SECONDS, queue_key, *fields)


def withdraw(scratch: Server, names: Collection[str], queues: Collection[str]) -> None:
    """Remove these workers' records, and their places in the lists of these queues' workers."""
    if records := [_RECORD + name for name in names]:
        lists = [_WORKERS, *(f"{_WORKERS}:{queue}" for queue in queues)]
        scratch.batch(
            lambda pipe: (pipe.delete(*records), [pipe.srem(key, *records) for key in lists])
        )


def live_workers(scratch: Server, queue: str | None = None) -> list[Heartbeat]:
    """Return the workers whose heartbeat is current: all, or those of one queue."""
    everyone = [_decode(name, record) for name, record in _records(scratch).items() if record]
    return [each for each in everyone if queue is None or queue in each.queues]


def prune(scratch: Server, queues: Collection[str]) -> None:
    """Take the workers whose record has expired off the lists."""
    withdraw(scratch, [name for name, record in _records(scratch).items() if not record], queues)


def _records(scratch: Server) -> dict[str, dict[bytes, bytes]]:
    """Return each listed worker's hash, which is empty if it has expired."""
    members: Any = scratch.smembers(_WORKERS)
    names = sorted(key.decode(errors="replace").removeprefix(_RECORD) for key in members)
    hashes = scratch.batch(lambda pipe: [pipe.hgetall(_RECORD + name) for name in names])
    return dict(zip(names, hashes, strict=True))


def _encode(heartbeat: Heartbeat) -> dict[str, str]:
    return {
        "pid": str(heartbeat.pid),
        "hostname": heartbeat.host,
        "ip_address": "unknown",  # RQ's word, where it cannot ask the server with CLIENT.
        "queues": ",".join(heartbeat.queues),
        "state": _RQ_STATES[heartbeat.state],
        "successful_job_count": str(heartbeat.jobs_done),
        "last_heartbeat": datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%S.%fZ"),
        # The rest are not RQ's, and it ignores them.
        "supervisor": heartbeat.supervisor,
        "job": heartbeat.job or "",
        "jobs": "\n".join(heartbeat.open_jobs),
    }


def _decode(name: str, record: dict[bytes, bytes]) -> Heartbeat:
    """Read whatever is understood. A worker of another release is alive all the same."""

    def text(key: str) -> str:
        return record.get(key.encode(), b"").decode(errors="replace")

    def number(key: str) -> int:
        return int(text(key)) if text(key).isdecimal() else 0

    return Heartbeat(
        name,
        number("pid"),
        text("hostname"),
        text("supervisor"),
        text("queues").split(","),
        _STATES.get(text("state"), "working"),
        text("job") or None,
        number("successful_job_count"),
        text("jobs").splitlines(),
    )
