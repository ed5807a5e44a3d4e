"""The kinds of round, and what their tasks report. These are records; `decompositions` runs them.

A round takes one stored grid to the next, in tasks that different workers can do.
"""

from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field

from lifecore.decider import Frozen
from lifecore.life.cells.geometry import Box
from lifecore.life.cycle import Cycle
from lifecore.world.layout import Layout
from lifeservice.jobs.board import BaseResult
from lifeservice.simulations.worlds.storage.grid import Statistics


class Record(Frozen, frozen=True):
    def but(self, **changes: object) -> Self:
        """Return a copy with those fields changed."""
        return self.model_copy(update=changes)


class BaseRound(Record, frozen=True):
    """The grid's chunks are shared out at `cuts`, and `workers[i]` is whom task i suits best."""

    cuts: tuple[int, ...] = (0, 0)
    workers: tuple[str, ...] = ()
    generations: int = 0
    searching: bool = False
    """Whether it looks for the first generation that repeats an earlier one, or has settled."""

    lockstep: ClassVar[bool] = False
    """Whether the tasks must all run at once, each on its own worker, so none can be redone."""

    @property
    def tasks(self) -> range:
        return range(len(self.cuts) - 1)

    def chunks(self, task: int) -> range:
        return range(self.cuts[task], self.cuts[task + 1])


class Whole(BaseRound, frozen=True):
    """One engine steps the whole world for about `seconds`, and `generations` at most."""

    kind: Literal["whole"] = "whole"
    seconds: float = 0


class Slices(BaseRound, frozen=True):
    """Each task steps a full-width band, inside halos that last all of the `generations`."""

    kind: Literal["slices"] = "slices"
    is_rerun: bool = False
    """Whether it replaces a round that ran past a reseeding or a repeat."""
    patch_due: bool = False
    """Whether reseeding adds cells to its last generation."""
    box: Box | None = None
    """On the plane, the box that is sliced. No cell can leave it within the round."""


class Blocks(BaseRound, frozen=True):
    """Each task steps a rectangle, and exchanges halos every `interval` generations.

    The bands are also cut at the words in `columns`. Tasks are numbered row by row.
    """

    kind: Literal["blocks"] = "blocks"
    columns: tuple[int, ...]
    interval: int

    lockstep: ClassVar[bool] = True

    @property
    def down(self) -> int:
        return len(self.cuts) - 1

    @property
    def across(self) -> int:
        return len(self.columns) - 1

    @property
    def tasks(self) -> range:
        return range(self.down * self.across)

    def chunks(self, task: int) -> range:
        return super().chunks(task // self.across)

    def column(self, task: int) -> int:
        return task % self.across


class Save(BaseRound, frozen=True):
    """Each task compresses a share of the grid into a checkpoint."""

    kind: Literal["save"] = "save"


Round = Annotated[Whole | Slices | Blocks | Save, Field(discriminator="kind")]


class TaskResult(BaseResult, frozen=True):
    """What one task of a round reports. Each kind of round fills in the fields that it needs."""

    statistics: Statistics = Statistics()
    generations: int = 0
    updates: int = 0
    """Cells times generations, halos included."""
    stepping_seconds: float = 0
    source_digest: int = 0
    """The digest of the rows that a slice started from, if they came from disk."""
    layout: Layout | None = None
    recent: tuple[int, ...] = ()
    cycle: Cycle | None = None
    settled: bool = False
    stored_bytes: int = 0
