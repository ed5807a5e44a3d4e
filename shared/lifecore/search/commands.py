"""What can be asked of a search."""

from typing import Literal

from pydantic import PositiveInt

from lifecore.decider import Frozen
from lifecore.search.facts import Definition, Reason
from lifecore.search.tally import Tally


class Create(Definition, frozen=True):
    type: Literal["Create"] = "Create"


class Run(Frozen, frozen=True):
    """Take that many more soups: by default `DEFAULT_SOUPS`, or all the patterns that are left."""

    type: Literal["Run"] = "Run"
    soups: PositiveInt | None = None


class Cancel(Frozen, frozen=True):
    """End a run. It is named, counting from 1, so that a late cancel cannot hit a later one."""

    type: Literal["Cancel"] = "Cancel"
    run: PositiveInt


class Report(Frozen, frozen=True):
    """The workers' tally of the next soups, if they have one, and why the run is over, if it is."""

    type: Literal["Report"] = "Report"
    tally: Tally | None = None
    reason: Reason | None = None


Command = Create | Run | Cancel | Report
