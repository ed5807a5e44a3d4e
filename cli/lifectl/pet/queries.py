"""Look a pet up."""

from lifeservice.api.client import Client
from lifeservice.errors import Refused
from lifeservice.runtime.snapshot import Snapshot, snapshot
from lifeservice.simulations.pets.requests import KIND
from lifeservice.store.records import Head

_MOST_EVENTS_IN_A_TURN = 4


def current_snapshot(client: Client, name: str) -> Snapshot:
    """Return the pet now, with enough events to tell its whole last turn."""
    head = client.head(name, KIND)
    since = max(head.version - _MOST_EVENTS_IN_A_TURN, 0)
    events = client.stores.log.events(head.uid, since, head.version)
    return snapshot(head, head.version, head.view, events)


def living_head(client: Client, name: str) -> Head:
    head = client.head(name, KIND)
    if head.view["stage"] == "dead":
        raise Refused(f"{head.name} is dead. Start again with a new egg: lifectl pet new NAME")
    return head
