"""Entities and events as clients see them: plain JSON values."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from lifeservice.runtime.upcasting import Upcasters, upcast
from lifeservice.store.records import Head, Json, StoredEvent

_EPOCH = datetime.fromtimestamp(0, UTC)
_MILLISECOND = timedelta(milliseconds=1)


@dataclass(frozen=True)
class Snapshot:
    """An entity at one version. `events` are the latest that led there, oldest first."""

    state: Json
    events: list[Json]


@dataclass(frozen=True)
class Entity:
    """An entity as it is stored at one moment. `state` is as of `version`."""

    name: str
    kind: str
    uid: str
    version: int
    pending: int
    """The requests that wait for a worker."""
    busy: bool
    """Whether long work, such as a step, is under way."""
    progress: Json | None
    state: Json
    parent: str | None
    """The name of the entity that it was forked from, unless that is deleted."""
    forked_at: int | None

    @staticmethod
    def of(head: Head, parent: str | None) -> "Entity":
        work = head.pending, head.busy, head.progress
        state = snapshot(head, head.version, head.view).state
        return Entity(
            head.name,
            head.kind,
            head.uid,
            head.version,
            *work,
            state,
            parent,
            head.forked_at or None,
        )


def snapshot(
    head: Head,
    version: int,
    view: Json,
    events: Iterable[StoredEvent] = (),
    upcasters: Upcasters | None = None,
) -> Snapshot:
    identity = {"name": head.name, "kind": head.kind, "version": version}
    shown = [_event_json(event, upcasters or {}) for event in events]
    return Snapshot(identity | view | identity, shown)  # First in order, and no view's to change.


def _event_json(stored: StoredEvent, upcasters: Upcasters) -> Json:
    data = upcast(upcasters, json.loads(stored.event))
    return {
        "version": stored.version,
        "type": data.pop("type"),
        "v": data.pop("v", 1),
        "time": iso_time(stored.time),
        "data": data,
    }


def iso_time(milliseconds: int) -> str:
    moment = _EPOCH + milliseconds * _MILLISECOND
    return moment.isoformat(timespec="milliseconds").replace("+00:00", "Z")


def epoch_milliseconds(moment: datetime) -> int:
    """A time with no zone is local."""
    return (moment.astimezone() - _EPOCH) // _MILLISECOND
