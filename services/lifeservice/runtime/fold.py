"""From stored events to states."""

import json
from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache, partial, reduce
from itertools import takewhile
from typing import Any

from pydantic import ValidationError

from lifeservice.errors import Failed
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.simulation import Simulation
from lifeservice.runtime.upcasting import upcast
from lifeservice.store.log import Log
from lifeservice.store.records import Head, StoredEvent
from lifeservice.store.snapshots import Snapshots, StoredState

_SNAPSHOT_EVERY = 5000  # More than a commit holds, so only a history with no snapshots gains any.


def read_event(simulation: Simulation, text: bytes) -> Any:
    """Return a stored event as its model, lifted to the current schema."""
    if simulation.upcasters:
        text = json.dumps(upcast(simulation.upcasters, json.loads(text))).encode()
    return simulation.decider.events.validate_json(text)


def fold(
    head: Head, events: Iterable[StoredEvent], state: Any = None
) -> Iterator[tuple[StoredEvent, Any]]:
    """Yield each event with the state it leads to."""
    simulation = simulation_for(head.kind)
    evolve = simulation.decider.evolve
    # Events are frozen and most recur, so each distinct text is parsed once.
    parse = lru_cache(maxsize=1024)(partial(read_event, simulation))
    for stored in events:
        try:
            state = evolve(state, parse(stored.event))
        except Failed:
            raise
        except Exception as error:
            raise Failed(
                f"Version {stored.version} of {head.name} cannot be read ({type(error).__name__}). "
                "If a newer release wrote it, upgrade. If its schema has changed, add an upcaster. "
                "Otherwise restore a backup."
            ) from error
        yield stored, state


def current_state(log: Log, head: Head) -> Any:
    """Return the state at `head.version`: from the cache if that is fresh, else from the events."""
    if not head.version:
        return None
    if (state := _cached(head, head.state_version, head.state)) is not None:
        return state
    return folded(log, head, head.version)


def folded(log: Log, head: Head, version: int) -> Any:
    """Return the state at a version, from the first event and with no cache."""
    simulation, state = simulation_for(head.kind), None
    parse = lru_cache(maxsize=1024)(partial(read_event, simulation))
    try:
        for texts in log.event_texts(head.uid, version):
            state = reduce(simulation.decider.evolve, map(parse, texts), state)
    except Exception:
        deque(fold(head, log.events(head.uid, until=version)), maxlen=0)  # It names the event.
        raise
    return state


def past_state(
    log: Log, head: Head, version: int, until_time: int | None = None
) -> tuple[int, Any]:
    """Return a version and its state, folded from the nearest snapshot.

    It is `version`, or the one before the first event that is later than `until_time`. A long
    fold leaves snapshots behind for the next.
    """
    snapshots, simulation = Snapshots(log.redis, head.uid), simulation_for(head.kind)
    start = snapshots.by_version(version) if until_time is None else snapshots.by_time(until_time)
    state = start and _cached(head, start.state_version, start.state)
    reached, latest_time = (start.version, start.time) if start and state is not None else (0, 0)
    events = log.events(head.uid, reached, version)
    if until_time is not None:
        events = takewhile(lambda event: event.time <= until_time, events)
    for count, (event, state) in enumerate(fold(head, events, state), 1):  # noqa: B020
        reached, latest_time = event.version, max(latest_time, event.time)
        if count % _SNAPSHOT_EVERY == 0:
            text = simulation.decider.states.dump_json(state)
            snapshots.add(StoredState(reached, latest_time, simulation.state_version, text))
    return reached, state


def _cached(head: Head, state_version: int, text: bytes) -> Any:
    """Return a cached state, or None if it is stale."""
    simulation = simulation_for(head.kind)
    if state_version != simulation.state_version:
        return None
    try:
        state = simulation.decider.states.validate_json(text)
    except ValidationError:
        return None
    # A field that was added with a default would pass unnoticed if nobody raised the version.
    return state if len(simulation.decider.states.dump_json(state)) == len(text) else None
