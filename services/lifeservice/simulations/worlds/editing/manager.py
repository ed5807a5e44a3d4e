"""The process manager of a world: it sees an edit through, and hands a step to `StepManager`.

This runs in the command worker, so it loads no NumPy.
"""

from base64 import b64decode

from lifecore.world.commands import Edit, FailEdit, Finish, FinishEdit, FinishUndo
from lifecore.world.edits import Change, Paste, Undo
from lifecore.world.state import World
from lifeservice.jobs import obstacles
from lifeservice.jobs.board import SERVER_ERRORS
from lifeservice.jobs.heartbeats import SLICES, live_workers
from lifeservice.runtime.fold import past_state
from lifeservice.runtime.simulation import Completion
from lifeservice.simulations.worlds.editing.board import EditBoard, EditRun
from lifeservice.simulations.worlds.stepping.manager import StepManager
from lifeservice.simulations.worlds.storage import clips
from lifeservice.store.log import Log
from lifeservice.store.records import Head, Rejection
from lifeservice.store.stores import Stores

_MOST_DEATHS = 9
_DEADLY = (
    f"The edit's worker died {_MOST_DEATHS} times running, so nothing was changed. "
    "It may need more memory than the workers have. The workers' log has the details."
)


class WorldManager:
    """The `ProcessManager` of worlds."""

    def __init__(self) -> None:
        self._steps = StepManager()

    def poll(self, stores: Stores, head: Head, state: World) -> Completion | None:
        if state.editing is None:
            return self._steps.poll(stores, head, state)
        if isinstance(state.editing, Undo):
            before: World = past_state(stores.log, head, state.previous)[1]
            return Completion(
                FinishUndo(place=before.place(), rule=before.definition.stored_rule())
            )
        try:
            return _poll(stores, head, state, state.editing)
        except SERVER_ERRORS as error:
            obstacles.report_server_error(stores.scratch, error, head.uid)
            raise

    def abandon(self, head: Head, state: World) -> Finish | FailEdit:
        return FailEdit() if state.editing else self._steps.abandon(head, state)


def _poll(stores: Stores, head: Head, world: World, edit: Change) -> Completion | None:
    board, wanted = EditBoard(stores.scratch, head.uid), EditRun.of(world, edit)
    state = board.read()
    if state is None or not state.run.is_same_edit(wanted):
        if isinstance(edit, Paste):
            _attach_clip(stores.log, head)
        if started := board.replace(state.run if state else None, wanted):
            board.requeue(started, 1)
        return None
    for result in state.results().values():
        if result.summary:
            return Completion(FinishEdit(**dict(result.summary)))
        return Completion(FailEdit(), Rejection(0, result.status, result.message))
    if repaired := board.repair(state, live_workers(stores.scratch, SLICES)):
        if repaired.deaths() >= _MOST_DEATHS:
            return Completion(FailEdit(), Rejection(0, "failed", _DEADLY))
        if repaired.free():
            board.requeue(repaired, 1)
    return None


def _attach_clip(log: Log, head: Head) -> None:
    """Attach the bytes that came with the command that is being carried out."""
    answered = head.answered["main"]
    for request in log.requests(head.uid, "main", answered, answered + 1):
        clips.attach(log, head.uid, b64decode(Edit.model_validate_json(request.commands[0]).data))
