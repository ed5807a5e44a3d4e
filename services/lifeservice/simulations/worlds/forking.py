"""Forking a world: where its past is cut, and what spares the copy from computing it all again."""

from typing import Any

from lifecore.world.layout import chunk_count
from lifeservice.runtime.fold import fold
from lifeservice.runtime.past.fork import stage_fork
from lifeservice.runtime.past.history import check_version
from lifeservice.simulations.worlds.commands import step_command
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints, index_fields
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
    for event, world in fold(head, stores.log.events(head.uid, until=version)):
        if generation is not None and world.now.generation > generation:
            break
        # A cancel that had overtaken its step would end the copy's own first step.
        if not world.running and world.last_cancelled <= world.steps:
            last, reached = event.version, world.now.generation
    goal = reached if generation is None else generation
    staging = stage_fork(stores.log, head, last)
    _copy_checkpoint(stores.log, head, staging, goal)
    return staging, [step_command(goal - reached)] if goal > reached else []


def _copy_checkpoint(log: Log, head: Head, staging: Staging, generation: int) -> None:
    """Give the copy the latest checkpoint at or before that generation."""
    checkpoints = Checkpoints(log, head.uid)
    for grid in [each for each in checkpoints.all() if each.generation <= generation][-1:]:
        assert grid.layout
        for name in (f"{grid.token}:{index}" for index in range(chunk_count(grid.layout))):
            chunk: Any = log.redis.hget(checkpoints.key, name)
            if chunk is None:
                return
            staging.put("cache", {name: chunk})
        without_search = grid.model_copy(update={"searched_from": None})
        staging.put("cache", index_fields([without_search]))
