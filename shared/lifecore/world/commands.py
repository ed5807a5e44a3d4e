"""What can be asked of a world."""

from typing import Literal

from pydantic import NonNegativeInt, PositiveInt

from lifecore.decider import Frozen
from lifecore.life.credits import Credits
from lifecore.life.cycle import Cycle
from lifecore.world.edits import AnyEdit
from lifecore.world.epochs import Place
from lifecore.world.facts import Definition, GenerationSummary, Reason, StoredRule, optional


class Create(GenerationSummary, Definition, frozen=True):
    type: Literal["Create"] = "Create"
    about: Credits = Credits()


class Step(Frozen, frozen=True):
    type: Literal["Step"] = "Step"
    generations: NonNegativeInt = 1
    until_stable: bool = False
    until_settled: bool = optional(False)


class Cancel(Frozen, frozen=True):
    """End a step. It is named, counting from 1, so that a late cancel cannot hit a later one."""

    type: Literal["Cancel"] = "Cancel"
    step: PositiveInt


class Finish(GenerationSummary, frozen=True):
    """The workers' report on the running step."""

    type: Literal["Finish"] = "Finish"
    reason: Reason = "done"
    repeat: Cycle | None = None


class Edit(Frozen, frozen=True):
    """`data` are the bytes that a paste names, in Base64. The service attaches them."""

    type: Literal["Edit"] = "Edit"
    edit: AnyEdit
    data: str = optional("")


class FinishEdit(GenerationSummary, frozen=True):
    """A worker's report on the cells that the edit left."""

    type: Literal["FinishEdit"] = "FinishEdit"


class FinishUndo(Frozen, frozen=True):
    """What the log says of the world as it was before its latest change."""

    type: Literal["FinishUndo"] = "FinishUndo"
    place: Place
    rule: StoredRule


class FailEdit(Frozen, frozen=True):
    type: Literal["FailEdit"] = "FailEdit"


Command = Create | Step | Cancel | Finish | Edit | FinishEdit | FinishUndo | FailEdit
