"""What can be asked of a world."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from lifecore.decider import Frozen
from lifecore.life.credits import Credits
from lifecore.life.cycle import Cycle
from lifecore.world.facts import Definition, GenerationSummary, Reason


class Create(GenerationSummary, Definition, frozen=True):
    type: Literal["Create"] = "Create"
    about: Credits = Credits()


class Step(Frozen, frozen=True):
    type: Literal["Step"] = "Step"
    generations: NonNegativeInt = 1
    until_stable: bool = False


class Cancel(Frozen, frozen=True):
    """End a step. It is named, counting from 1, so that a late cancel cannot hit a later one."""

    type: Literal["Cancel"] = "Cancel"
    step: PositiveInt


class Finish(GenerationSummary, frozen=True):
    """The workers' report on the running step."""

    type: Literal["Finish"] = "Finish"
    reason: Reason = "done"
    repeat: Cycle | None = None


Command = Create | Step | Cancel | Finish
