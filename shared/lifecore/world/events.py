"""What has happened to a world. This is the storage format: a field, once released, stays.

A grid is never in an event. Life is deterministic, so the origin, the edits and a generation give
it, and the digest tells whether it was computed rightly.
"""

from typing import Literal

from lifecore.decider import Frozen
from lifecore.life.credits import Credits
from lifecore.life.cycle import Cycle
from lifecore.world.edits import AnyEdit
from lifecore.world.epochs import Epoch, Place
from lifecore.world.facts import Definition, GenerationSummary, Reason, StoredRule, optional


class Created(GenerationSummary, Definition, frozen=True):
    type: Literal["Created"] = "Created"
    v: Literal[1] = 1
    about: Credits = Credits()


class StepStarted(Frozen, frozen=True):
    type: Literal["StepStarted"] = "StepStarted"
    v: Literal[1] = 1
    generations: int
    until_stable: bool = False
    until_settled: bool = optional(False)


class StepCancelled(Frozen, frozen=True):
    """That step is to end as soon as it can. It may not have started yet."""

    type: Literal["StepCancelled"] = "StepCancelled"
    v: Literal[1] = 1
    step: int


class StepFinished(GenerationSummary, frozen=True):
    type: Literal["StepFinished"] = "StepFinished"
    v: Literal[1] = 1
    reason: Reason = "done"
    repeat: Cycle | None = None


class EditStarted(Frozen, frozen=True):
    type: Literal["EditStarted"] = "EditStarted"
    v: Literal[1] = 1
    edit: AnyEdit


class EditFinished(GenerationSummary, frozen=True):
    """The edit left these cells, and opened an epoch."""

    type: Literal["EditFinished"] = "EditFinished"
    v: Literal[1] = 1
    epoch: Epoch


class EditFailed(Frozen, frozen=True):
    """The edit changed nothing. Its sender is told why."""

    type: Literal["EditFailed"] = "EditFailed"
    v: Literal[1] = 1


class Undone(GenerationSummary, frozen=True):
    """The world is back at `place`, and under `rule` if that differs."""

    type: Literal["Undone"] = "Undone"
    v: Literal[1] = 1
    undid: Literal["edit", "step"]
    place: Place
    rule: StoredRule | None = optional(None)


Event = (
    Created
    | StepStarted
    | StepCancelled
    | StepFinished
    | EditStarted
    | EditFinished
    | EditFailed
    | Undone
)
