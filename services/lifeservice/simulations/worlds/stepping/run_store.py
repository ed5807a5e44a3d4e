"""A world's run on its task board, with the scratch keys that live and die with it."""

from lifeservice.jobs.board import BoardState, TaskBoard
from lifeservice.simulations.worlds.stepping.rounds import TaskResult
from lifeservice.simulations.worlds.stepping.run import VERSION, Run
from lifeservice.simulations.worlds.storage.grid import scratch_key
from lifeservice.store.connection.server import Server
from lifeservice.store.keys import PREFIX

JOB = "slice"

_WATCH_SECONDS = 3

RunState = BoardState[Run, TaskResult]


class RunStore(TaskBoard[Run, TaskResult]):
    """One world's task board."""

    def __init__(self, scratch: Server, uid: str) -> None:
        super().__init__(scratch, JOB, uid, VERSION, Run, TaskResult)
        self._prefix = f"{PREFIX}world:{uid}:"

    def grid_key(self, token: str) -> str:
        return scratch_key(self._uid, token)

    def mailbox(self, token: str, generation: int, task: int) -> str:
        """Return the key of the list that brings a block its halo, that far into a round."""
        return f"{self._prefix}mail:{token}:{generation}:{task}"

    def move(self, old: Run | None, new: Run, affinity: str | None = None) -> RunState | None:
        """Replace the run, and drop the grids that only the old one needed."""
        unused = {old.token, old.grid.token} - {new.grid.token} if old else set()
        keep, drop = [self.grid_key(new.grid.token)], [*map(self.grid_key, unused)]
        return self.replace(old, new, affinity=affinity, keep=keep, drop=drop)

    def discard_grid(self, token: str) -> None:
        """Remove what a late task wrote, unless the run uses that grid after all."""
        run = self.run()
        if run is None or token not in (run.token, run.grid.token):
            self._scratch.unlink(self.grid_key(token))

    def discard_unversioned_run(self) -> None:
        """Remove a run of version 1, whose workers would otherwise go on to its goal."""
        self._scratch.unlink(self._prefix + "run")

    def forget(self) -> None:
        """Remove the run and its grids."""
        run = self.run()
        self.clear()
        self.discard_unversioned_run()
        if run:
            self._scratch.unlink(*map(self.grid_key, (run.token, run.grid.token)))

    def mark_watched(self) -> None:
        """Ask for short rounds for the next few seconds, so that a viewer has frames to show."""
        self._scratch.set(self._prefix + "watched", 1, ex=_WATCH_SECONDS)

    def is_watched(self) -> bool:
        return bool(self._scratch.exists(self._prefix + "watched"))
