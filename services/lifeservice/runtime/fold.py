"""From stored events to states."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from pydantic import ValidationError

from lifeservice.errors import Failed
from lifeservice.runtime.registry import simulation_for
from lifeservice.store.log import Log
from lifeservice.store.records import Head, StoredEvent


def fold(
    head: Head, events: Iterable[StoredEvent], state: Any = None
) -> Iterator[tuple[StoredEvent, Any]]:
    """Yield each event with the state it leads to."""
    decider = simulation_for(head.kind).decider
    # Events are frozen and most recur, so each distinct text is parsed once.
    parse = lru_cache(maxsize=1024)(decider.events.validate_json)
    for stored in events:
        try:
            state = decider.evolve(state, parse(stored.event))
        except Exception as error:
            raise Failed(
                f"Version {stored.version} of {head.name} cannot be read. If a newer lifectl "
                "wrote it, upgrade; otherwise restore a backup."
            ) from error
        yield stored, state


def current_state(log: Log, head: Head) -> Any:
    """Return the state at `head.version`: from the cache if that is fresh, else from the events."""
    if (state := _cached_state(head)) is not None:
        return state
    last = deque(fold(head, log.events(head.uid, until=head.version)), maxlen=1)
    return last[0][1] if last else None


def _cached_state(head: Head) -> Any:
    simulation = simulation_for(head.kind)
    if head.state_version != simulation.state_version:
        return None
    try:
        state = simulation.decider.states.validate_json(head.state)
    except ValidationError:
        return None
    # A field that was added with a default would pass unnoticed if nobody raised the version.
    return state if len(simulation.decider.states.dump_json(state)) == len(head.state) else None
