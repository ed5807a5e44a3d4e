"""A new entity with the same past as another."""

from datetime import datetime
from itertools import islice

from lifeservice.errors import NotFound
from lifeservice.runtime.fold import fold, read_event
from lifeservice.runtime.past.history import check_version, state_at
from lifeservice.runtime.registry import simulation_for
from lifeservice.store.log import PAGE, Log
from lifeservice.store.records import Head, Request
from lifeservice.store.staging import Staging
from lifeservice.store.stores import Stores


def stage_fork(log: Log, head: Head, version: int) -> Staging:
    """Copy the events up to the end of the decision at `version`, but for unfinished long work."""
    check_version(head, version)
    simulation = simulation_for(head.kind)
    decider, at_rest = simulation.decider, None
    for event, state in fold(head, log.events(head.uid, until=head.version)):
        if event.version > version and not simulation.ends_decision(
            at_rest, read_event(simulation, event.event)
        ):
            break
        if not decider.busy(state):
            last, at_rest = event, state
    staging = Staging(log)
    events = log.events(head.uid, until=last.version)
    while page := list(islice(events, PAGE)):
        staging.add_events(page)
    staging.copy_attachment(head.uid)
    state_version = simulation.state_version
    staging.set_fork(
        head.uid, last, decider.states.dump_json(at_rest), state_version, decider.view(at_rest)
    )
    if log.head(head.uid) is None:
        raise NotFound(f"{head.name} was deleted while it was being copied.")
    return staging


def fork_request(
    stores: Stores,
    parent: Head,
    name: str,
    at: int | datetime | None,
    generation: int | None,
    id: str,
) -> Request:
    """Stage a copy of the parent, and return the request that gives it its name."""
    version, intent = parent.version if at is None else at, f"fork {parent.uid} version {at}"
    if isinstance(version, datetime):
        # A time such as "2h ago" moves on between a try and its repeat.
        version, intent = (
            state_at(stores.log, parent, version).state["version"],
            f"fork {parent.uid} time",
        )
    if own_way := simulation_for(parent.kind).stage_fork:
        staging, then = own_way(stores, parent, version, generation)
        intent += f" generation {generation}"
    else:
        staging, then = stage_fork(stores.log, parent, version), []
    staged = staging.uid, staging.sizes
    return Request(id, name, parent.kind, then, "main", *staged, only_new=True, intent=intent)
