"""A round that makes a checkpoint: each task compresses a share of the grid to the log server."""

import logging
from itertools import chain

from lifecore.world import packing
from lifeservice.jobs.board import SERVER_ERRORS
from lifeservice.simulations.worlds.stepping.decompositions.base import (
    Decomposition,
    RunningTask,
    WorkerCache,
)
from lifeservice.simulations.worlds.stepping.rounds import Save, TaskResult
from lifeservice.simulations.worlds.stepping.run import Saved
from lifeservice.simulations.worlds.stepping.run_store import RunState
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.grid import batches

logger = logging.getLogger(__name__)


class Saving(Decomposition[Save]):
    def run_task(self, task: int, cache: WorkerCache) -> RunningTask:
        """Store one share. A server's error skips the checkpoint, so that the step can go on."""
        yield from ()
        checkpoints, token = Checkpoints(self.stores.log, self.uid), self.run.token
        source, chunks = self.source(cache), self.round.chunks(task)
        search = ["search"] if not task and self.run.grid.searched_from is not None else []
        names = (f"{token}:{name}" for name in (*chunks, *search))
        frames = map(packing.compress, chain(source.chunks(chunks), source.fields(search)))
        size = 0
        try:
            for batch in batches(zip(names, frames, strict=True)):
                if not self.runs.is_current(token):
                    return TaskResult()  # A new step wants this worker.
                if not (task or size):
                    checkpoints.remove_orphans(spare=token)
                checkpoints.write(batch)
                size += sum(map(len, batch.values()))
        except SERVER_ERRORS as error:
            logger.warning("A checkpoint was skipped: %s", error)
            return TaskResult()
        return TaskResult(stored_bytes=size)

    def combine(self, state: RunState) -> Saved:
        """List the checkpoint, if every share was stored."""
        grid, sizes = self.run.grid, [result.stored_bytes for result in state.results().values()]
        if all(sizes) or not (grid.layout and grid.layout.size):
            moved = {"place": "checkpoint", "token": self.run.token, "stored_bytes": sum(sizes)}
            saved = grid.model_copy(update=moved | {"tiles": 0, "columns": ()})
            Checkpoints(self.stores.log, self.uid).add(saved, self.world.first.generation)
        return Saved()
