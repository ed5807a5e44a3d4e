"""Recomputing an entity and comparing it with everything stored about it."""

import heapq
import json
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from lifeservice.errors import Failed
from lifeservice.runtime.fold import current_state, fold
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.waiting import OnProgress
from lifeservice.store.keys import LANES
from lifeservice.store.log import PAGE, Log
from lifeservice.store.records import Head, Json, chain, to_json
from lifeservice.store.stores import Stores


@dataclass(frozen=True)
class Difference:
    """The first version of an entity that is not what its history says it should be."""

    name: str
    version: int
    detail: str


def verify(stores: Stores, head: Head, on_progress: OnProgress | None = None) -> Difference | None:
    """Return the first difference between what is stored and what the events give."""
    found = next(_log_differences(stores.log, head, on_progress), None)
    found = found or next(iter(simulation_for(head.kind).audit(stores, head, on_progress)), None)
    return found and Difference(head.name, *found)


def _log_differences(
    log: Log, head: Head, on_progress: OnProgress | None
) -> Iterator[tuple[int, str]]:
    decider = simulation_for(head.kind).decider
    lanes = (log.outcomes(head.uid, lane, until=head.answered[lane]) for lane in LANES)
    outcomes = (each for each in heapq.merge(*lanes, key=lambda each: each.version) if each.version)
    outcome = next(outcomes, None)
    version, checksum, state = 0, 0, None
    try:
        for event, state in fold(head, log.events(head.uid, until=head.version)):
            version, checksum = version + 1, chain(checksum, event.time, event.event)
            if on_progress and (version % PAGE == 0 or version == head.version):
                on_progress({"done": version, "total": head.version, "unit": "events"})
            if event.version != version:
                yield version, "the event is missing"
            if event.checksum != checksum:
                yield version, "the event is not the one that was recorded"
            while outcome and outcome.version == version:
                if outcome.view and (detail := _mismatch(outcome.view, decider.view(state))):
                    yield version, f"a command's outcome {detail}"
                outcome = next(outcomes, None)
    except (Failed, KeyError, ValueError):
        yield version + 1, "the event, or an outcome, cannot be read"
    if version < head.version:
        yield version + 1, "the event is missing"
    if checksum != head.checksum:
        yield version, "the events are not the ones that were recorded"
    is_fresh = head.state_version == simulation_for(head.kind).state_version
    if version and is_fresh and (detail := _mismatch(head.view, decider.view(state))):
        yield version, f"the stored state {detail}"
    if version and current_state(log, head) != state:
        yield version, "the stored state is not what the events give"


def _mismatch(stored: Json, view: dict[str, Any]) -> str | None:
    """Describe the first stored field that differs. A later release may add fields to a view."""
    computed = json.loads(to_json(view))
    for field, value in stored.items():
        if (actual := computed.get(field)) != value:
            return f"has {field} {to_json(value)}, but the events give {to_json(actual)}"
    return None
