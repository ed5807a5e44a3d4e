"""Who is at work. Each worker keeps a short-lived key alive, so the dead and frozen drop out."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from lifeservice.store.keys import PREFIX
from lifeservice.store.records import to_json
from lifeservice.store.server import Server

BEAT_SECONDS = 0.5
LIFETIME_SECONDS = 4

_ROSTER = PREFIX + "workers"


@dataclass
class Heartbeat:
    name: str
    pid: int
    host: str
    supervisor: str
    queues: list[str]
    state: Literal["starting", "idle", "working"] = "starting"
    job: str | None = None
    jobs_done: int = 0
    jobs_in_hand: list[str] = field(default_factory=list)
    """The running job, and those that have paused to give others a turn."""


def announce(scratch: Server, presence: Heartbeat) -> None:
    scratch.batch(
        lambda pipe: (
            pipe.set(_key(presence.name), to_json(asdict(presence)), ex=LIFETIME_SECONDS),
            pipe.sadd(_ROSTER, presence.name),
        )
    )


def withdraw(scratch: Server, name: str) -> None:
    scratch.batch(lambda pipe: (pipe.delete(_key(name)), pipe.srem(_ROSTER, name)))


def live_workers(scratch: Server, queue: str | None = None) -> list[Heartbeat]:
    names = _roster(scratch)
    records: Any = scratch.mget([_key(name) for name in names]) if names else []
    everyone = [Heartbeat(**json.loads(record)) for record in records if record]
    return [each for each in everyone if queue is None or queue in each.queues]


def forget_the_dead(scratch: Server) -> None:
    if dead := set(_roster(scratch)) - {each.name for each in live_workers(scratch)}:
        scratch.srem(_ROSTER, *dead)


def _roster(scratch: Server) -> list[str]:
    names: Any = scratch.smembers(_ROSTER)
    return sorted(name.decode() for name in names)


def _key(name: str) -> str:
    return f"{PREFIX}worker:{name}"
