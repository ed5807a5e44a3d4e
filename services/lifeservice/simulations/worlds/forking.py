"""Forking a world: where its past is cut, and what spares the copy from computing it all again."""

from itertools import islice
from typing import Any

from lifecore.world.layout import chunk_count
from lifecore.world.state import World
from lifeservice.runtime.fold import fold, past_state
from lifeservice.runtime.past.fork import stage_fork
from lifeservice.runtime.past.history import check_version
from lifeservice.simulations.worlds.commands import step_command
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints, index_fields
from lifeservice.simulations.worlds.storage.lineage import Lineage
from lifeservice.store.log import Log
from lifeservice.store.records import Head
from lifeservice.store.staging import Staging
from lifeservice.store.stores import Stores


def stage_world_fork(
    stores: Stores, head: Head, version: int, generation: int | None
) -> tuple[Staging, list[str]]:
    """Stage the copy's past. Return it, with the step that takes it on to `generation`, if any."""
    check_version(head, version)
    if generation is not None:
        # Only this check needs NumPy.
        from lifeservice.simulations.worlds.queries.history import History

        History(stores, head).check(generation)
    world = _cut(stores.log, head, version, generation)
    reached = world.now.generation
    goal = reached if generation is None else generation
    staging = stage_fork(stores.log, head, world.version)
    _copy_checkpoint(stores.log, head, staging, world, goal)
    # A cancel that overtook its step and an edit too cannot be cut off. An empty step takes it.
    must_step = goal > reached or world.last_cancelled > world.steps
    return staging, [step_command(goal - reached)] if must_step else []


def _cut(log: Log, head: Head, version: int, generation: int | None) -> World:
    """Return the last state at rest by that version, undone until it is not past the generation."""
    at_rest: dict[int, tuple[int, int, int]] = {}
    was_busy, last = True, 0
    for event, world in fold(head, log.events(head.uid, until=version)):
        if not world.busy:
            # Else it is a cancel that overtook its step, and would end the copy's own first.
            last = event.version if was_busy else last
            at_rest[event.version] = last, world.now.generation, world.previous
        was_busy = world.busy
    cut, reached, previous = at_rest[last]
    while generation is not None and reached > generation:
        cut, reached, previous = at_rest[previous]
    state: World = past_state(log, head, cut)[1]
    return state


def _copy_checkpoint(log: Log, head: Head, staging: Staging, world: World, goal: int) -> None:
    """Give the copy the latest checkpoint on its way to that generation."""
    checkpoints = Checkpoints(log, head.uid)
    newest_first = checkpoints.all()[::-1]
    places = Lineage(log, head.uid, world).back_from(world.epoch, goal) if newest_first else ()
    on_the_way = (
        grid
        for epoch, last in places
        for grid in newest_first
        if grid.epoch == epoch.id and grid.generation <= last
    )
    for grid in islice(on_the_way, 1):
        assert grid.layout
        for name in (f"{grid.token}:{index}" for index in range(chunk_count(grid.layout))):
            chunk: Any = log.redis.hget(checkpoints.key, name)
            if chunk is None:
                return
            staging.put("cache", {name: chunk})
        without_search = grid.model_copy(update={"searched_from": None})
        staging.put("cache", index_fields([without_search]))
