"""Reading the past: any kind's states and commands, from its log alone."""

import heapq
import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import chain, repeat
from typing import Any, SupportsIndex

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.cancellation import Closed
from lifeservice.errors import NotFound
from lifeservice.runtime.fold import current_state, fold, folded, past_state
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.snapshot import Snapshot, epoch_milliseconds, iso_time, snapshot
from lifeservice.runtime.waiting import POLL_SECONDS
from lifeservice.store.keys import LANES, Lane
from lifeservice.store.log import Log
from lifeservice.store.records import Head, Json, Rejection, StoredEvent
from lifeservice.store.stores import Stores


def check_version(head: Head, version: int) -> None:
    if not isinstance(version, SupportsIndex):
        raise BadInput(f"A version must be a whole number, not {quote(str(version))}.")
    if not 1 <= version <= head.version:
        raise NotFound(
            f"{head.name} has no version {version}. Choose one from 1 to {head.version}."
        )


def state_at(log: Log, head: Head, at: int | datetime) -> Snapshot:
    """Return an entity as it was at a version or a time."""
    if isinstance(at, int):
        check_version(head, at)
        version, state = past_state(log, head, at)
    else:
        version, state = past_state(log, head, head.version, epoch_milliseconds(at))
    if not version:
        born = iso_time(next(log.events(head.uid, until=1)).time)
        raise NotFound(f"{head.name} did not exist yet. Choose a time from {born} on.")
    return _shown(head, next(log.events(head.uid, version - 1, version)), state)


def replay(
    stores: Stores, head: Head, first: int, last: int, every: int | None
) -> Iterator[Snapshot]:
    """Fold from the first event, using no cache. `every` adds frames from inside long work."""
    kind, before = simulation_for(head.kind), folded(stores.log, head, first - 1)
    frames = kind.frames(stores, head, every) if every and kind.frames else None
    for event, state in fold(head, stores.log.events(head.uid, first - 1, last), before):
        if frames and event.version > first and kind.decider.busy(before):
            for view in frames(before, state):
                yield snapshot(head, event.version - 1, view)
        yield _shown(head, event, state)
        before = state


def tail(stores: Stores, head: Head, first: int, follow: bool) -> Iterator[Snapshot]:
    """Yield each state from version `first` on, until the client is closed.

    Catching up and following are one loop over version numbers, so there can be no gap or repeat.
    """
    log, version, state = stores.log, 0, None
    if first >= head.version:
        version, state = head.version, current_state(log, head)
        if first == head.version:
            yield _shown(head, next(log.events(head.uid, version - 1, version)), state)
    elif first > 1:
        version, state = past_state(log, head, first - 1)
    with suppress(Closed):
        yield from _follow(stores, head, version, state, first, follow)


def _follow(
    stores: Stores, head: Head, version: int, state: Any, first: int, follow: bool
) -> Iterator[Snapshot]:
    log = stores.log
    while True:
        for event, state in fold(head, log.events(head.uid, version), state):  # noqa: B020
            version = event.version
            if version >= first:
                yield _shown(head, event, state)
        if not follow:
            return
        while not log.await_event(head.uid, version, seconds=POLL_SECONDS):
            stores.revive()
            if (name := log.name_of(head.uid)) is None:
                raise NotFound(f"{head.name} has been deleted.")
            head = replace(head, name=name)


def commands(log: Log, head: Head) -> Iterator[Json]:
    """Yield every command, in the order they were stored, with what became of it."""
    lanes = (_lane_commands(log, head, lane) for lane in reversed(LANES))
    return heapq.merge(*lanes, key=lambda command: command["time"])


def _lane_commands(log: Log, head: Head, lane: Lane) -> Iterator[Json]:
    requests = log.requests(head.uid, lane, until=head.appended[lane])
    outcomes = chain(log.outcomes(head.uid, lane, until=head.answered[lane]), repeat(None))
    for request, outcome in zip(requests, outcomes, strict=False):
        rejections = (
            {rejection.position: rejection for rejection in outcome.rejections} if outcome else {}
        )
        time = iso_time(request.time)
        for position, text in enumerate(request.commands or [b'{"type":"Tick"}']):
            rejection = rejections.get(position)
            yield {
                "id": request.id.partition("\t")[0],
                "line": request.lines[position] if request.lines else None,
                "time": time,
                **_typed(text),
                "outcome": _status(rejection) if outcome else "pending",
                "message": rejection.message if rejection else None,
                "expected_version": request.expected_version,
                "metadata": request.metadata,
            }


def _status(rejection: Rejection | None) -> str:
    if rejection is None:
        return "applied"
    return "failed" if rejection.status == "failed" else "refused"


def _typed(text: bytes) -> Json:
    try:
        data = json.loads(text)
        return {"type": str(data.pop("type")), "data": data}
    except (ValueError, KeyError, TypeError, AttributeError):
        return {"type": "Unreadable", "data": {"text": text.decode(errors="replace")}}


def _shown(head: Head, event: StoredEvent, state: Any) -> Snapshot:
    simulation = simulation_for(head.kind)
    return snapshot(
        head, event.version, simulation.decider.view(state), [event], simulation.upcasters
    )
