"""Trying an edit in the client, so that one which only the cells can refuse leaves no trace.

The worker judges it again, since other commands may come first.
"""

from time import monotonic

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.engines.choice import open_engine
from lifecore.life.stopping import CheckStop, never_stop
from lifecore.world.edits import Paste, SetRule
from lifecore.world.patches import edited, patch_for
from lifeservice.errors import Refused
from lifeservice.settings import limits
from lifeservice.simulations.worlds.queries.history import History
from lifeservice.simulations.worlds.storage.replay import advanced, unpacked
from lifeservice.store.records import Head
from lifeservice.store.stores import Stores

ADVANCE_SECONDS = 30


def advanced_in_time(board: Board, generation: int, check_stop: CheckStop = never_stop) -> Board:
    """Advance a pattern that is to be pasted. An edit cannot be cancelled, so this has a limit."""
    deadline = float("inf")

    def check() -> None:
        nonlocal deadline
        check_stop()
        deadline = min(deadline, monotonic() + ADVANCE_SECONDS)  # Compiling is not counted.
        if monotonic() > deadline:
            raise BadInput(
                f"Advancing the pattern took over {ADVANCE_SECONDS} s, which is the limit. "
                "Advance it with lifectl life run -o FILE, and paste that file."
            )

    return advanced(open_engine(board, limits(), check_stop=check), generation)


def rehearse(stores: Stores, head: Head, edit: Paste | SetRule, frame: bytes = b"") -> None:
    """Raise `Refused` if the world as it is now cannot take the edit."""
    history = History(stores, head)
    definition = history.world.definition
    if isinstance(edit, Paste) and (
        definition.topology.name == "plane" or edit.clip.highest_state >= definition.states
    ):
        return  # It fits anywhere, or else the decider refuses it.
    try:
        patch = patch_for(edit, definition, lambda clip: unpacked(clip, frame), advanced_in_time)
        if isinstance(edit, SetRule) and edit.states < definition.states:
            edited(history.board(), patch, definition.under(edit))
    except BadInput as error:
        raise Refused(error.message) from None
