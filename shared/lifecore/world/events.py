"""What has happened to a world. This is the storage format: a field, once released, stays.

Cells are never in an event. Life is deterministic, so the origin and a generation give them, and
the digest tells whether they were computed rightly.
"""

from typing import Literal

from lifecore.decider import Frozen
from lifecore.life.credits import Credits
from lifecore.life.cycle import Cycle
from lifecore.world.facts import Definition, GenerationSummary, Reason


class Created(GenerationSummary, Definition, frozen=True):
    type: Literal["Created"] = "Created"
    v: Literal[1] = 1
    about: Credits = Credits()


class StepStarted(Frozen, frozen=True):
    type: Literal["StepStarted"] = "StepStarted"
    v: Literal[1] = 1
    generations: int
    until_stable: bool = False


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


Event = Created | StepStarted | StepCancelled | StepFinished
