"""What has happened to a search. This is the storage format: a field, once released, stays."""

from typing import Literal

from lifecore.decider import Frozen
from lifecore.search.facts import Definition, Reason
from lifecore.search.tally import Tally


class Created(Definition, frozen=True):
    type: Literal["Created"] = "Created"
    v: Literal[1] = 1


class RunStarted(Frozen, frozen=True):
    type: Literal["RunStarted"] = "RunStarted"
    v: Literal[1] = 1
    soups: int


class Tallied(Tally, frozen=True):
    """The next soups held these objects. It has only the samples and lifespans that are news."""

    type: Literal["Tallied"] = "Tallied"
    v: Literal[1] = 1


class RunCancelled(Frozen, frozen=True):
    """That run is to end as soon as it can. It may not have started yet."""

    type: Literal["RunCancelled"] = "RunCancelled"
    v: Literal[1] = 1
    run: int


class RunFinished(Frozen, frozen=True):
    type: Literal["RunFinished"] = "RunFinished"
    v: Literal[1] = 1
    reason: Reason = "done"


Event = Created | RunStarted | Tallied | RunCancelled | RunFinished
