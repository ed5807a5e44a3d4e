"""Where a world's computing has got to. All of it is scratch: it can vanish, and be made again."""

from typing import Literal, Self

from pydantic import Field

from lifecore.decider import Frozen
from lifecore.life.cells.geometry import NOWHERE, Box
from lifecore.life.cycle import Cycle
from lifecore.world.facts import GenerationSummary
from lifecore.world.layout import Layout
from lifecore.world.state import Running

_WARY_SECONDS = 10


class Grid(Frozen, frozen=True):
    """The cells of one generation, and where they are. A soup at its origin has no layout."""

    census: GenerationSummary
    place: Literal["origin", "checkpoint", "scratch"]
    token: str = ""
    layout: Layout | None = None
    recent: tuple[int, ...] = ()
    """The populations that reseeding remembers."""
    searched_from: int | None = None
    """Where the search for a cycle began, if one is stored with the cells."""
    bounds: Box | None = None
    tiles: int = 0
    """The number of bands in its overview, if it has one."""
    columns: tuple[int, ...] = ()
    """Where its chunks are cut into `blocks`, if plots wrote it."""
    stored_bytes: int = 0

    @property
    def generation(self) -> int:
        return self.census.generation

    @property
    def is_on_disk(self) -> bool:
        """Such cells may be old, so whoever reads them all checks their digest."""
        return self.place != "scratch" and self.layout is not None

    def leads_to(self, step: Running) -> bool:
        """Whether the step can go on from here. A search must see every generation of its step."""
        if step.until_stable and self.searched_from != step.start:
            return self.generation <= step.start
        return self.generation <= step.goal


class Ruling(Frozen, frozen=True):
    """What holds at the end of a round that was cut short and is being stepped again."""

    recent: tuple[int, ...]
    patch_due: bool
    repeat: Cycle | None


class Round(Frozen, frozen=True):
    """Work in parts, one job each. The grid's chunks are shared out at `cuts`.

    `slices` go exactly `generations` on. So do `plots`, which are also cut at the words in
    `columns`, and trade borders every `leg` generations. `whole` goes as far as it can in
    `seconds`, and `save` makes a checkpoint. `workers[i]` is whom part i would suit best.
    """

    task: Literal["whole", "slices", "plots", "save"]
    generations: int = 0
    seconds: float = 0
    cuts: tuple[int, ...] = (0, 0)
    columns: tuple[int, ...] = ()
    leg: int = 0
    workers: tuple[str, ...] = ()
    searching: bool = False
    ruling: Ruling | None = None

    @property
    def down(self) -> int:
        return len(self.cuts) - 1

    @property
    def across(self) -> int:
        return max(len(self.columns) - 1, 1)

    @property
    def parts(self) -> range:
        return range(self.down * self.across)

    def chunks(self, part: int) -> range:
        return range(self.cuts[part], self.cuts[part + 1])

    def plot(self, part: int) -> tuple[range, int]:
        """Its chunks and its column."""
        row, column = divmod(part, self.across)
        return self.chunks(row), column


class Done(Frozen, frozen=True):
    """The report on one part of a round. Populations, digests and sizes add up over the parts."""

    worker: str = ""
    generations: int = 0
    population: int = 0
    digest: int = 0
    source_digest: int = 0
    bounds: Box = NOWHERE
    has_tiles: bool = False
    layout: Layout | None = None
    recent: tuple[int, ...] = ()
    repeat: Cycle | None = None
    stored_bytes: int = 0
    updates: int = 0
    """Cells times generations, halos included."""
    stepping_seconds: float = 0
    seconds: float = 0


class _Revised(Frozen, frozen=True):
    def but(self, **changes: object) -> Self:
        return self.model_copy(update=changes)


class Pace(_Revised, frozen=True):
    """What earlier rounds measured, to size the next."""

    speeds: dict[str, float] = Field(default_factory=dict)
    """Cell updates a second, by worker."""
    overhead: float = 0
    """The seconds that a job spends on anything but stepping."""
    reach: int | None = None
    """The most generations worth running ahead, since reseeding last cut a round short."""
    unsaved: float = 0
    """The seconds of work since the last checkpoint."""
    stalls: int = 0
    """The rounds of plots that were given up since one last stood."""
    wary: float = 0
    """The seconds of other rounds to go before plots are tried again."""


class Ending(Frozen, frozen=True):
    repeat: Cycle | None = None
    failure: str | None = None


class Run(_Revised, frozen=True):
    """`grid` is the last whole round's. With no `round` and no `ending`, one must be planned.

    A run is only ever replaced whole, under a new token. The token fences the round's jobs, and
    names the grid that they write.
    """

    token: str = ""
    grid: Grid
    step: Running | None = None
    round: Round | None = None
    ending: Ending | None = None
    losses: int = 0
    """The jobs that were lost since any work last stood."""
    pace: Pace = Pace()
    landmark: GenerationSummary | None = None
    """An earlier generation to compare with, which shows when the world has come full circle."""

    def after_stall(self) -> "Run":
        """With its round of plots given up. Slices can do without any worker, so they take over."""
        stalls = self.pace.stalls + 1
        wary = _WARY_SECONDS * 2 ** min(stalls - 1, 6)
        return self.but(round=None, pace=self.pace.but(stalls=stalls, wary=wary))
