"""The record of one stored generation, and how its cells are written.

The cells are chunks in the fields of a Redis hash. The command worker uses this, so it loads no
NumPy.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any, Literal

from pydantic import AliasChoices, Field

from lifecore.decider import Frozen
from lifecore.life.cells.geometry import NOWHERE, Box
from lifecore.world.epochs import Epoch
from lifecore.world.facts import Definition, GenerationSummary, optional
from lifecore.world.layout import Layout, Piece, Rows
from lifecore.world.state import Running, World
from lifeservice.jobs.board import LIFETIME_SECONDS
from lifeservice.store.connection.server import Server
from lifeservice.store.keys import PREFIX

CHUNKS_AT_ONCE = 4  # A server that is handed more keeps its other clients waiting.
SEGMENTS_AT_ONCE = 32


class StoredGrid(Frozen, frozen=True):
    """The cells of one generation, and where they are. A soup at its origin has no layout.

    The checkpoint index and the run both store these fields: raise their versions with any change.
    """

    summary: GenerationSummary = Field(
        validation_alias=AliasChoices("summary", "census"), serialization_alias="census"
    )
    place: Literal["origin", "checkpoint", "scratch"]
    token: str = ""
    """The fencing token of the round that wrote it, which names its chunks."""
    layout: Layout | None = None
    recent: tuple[int, ...] = ()
    """The populations that reseeding remembers."""
    searched_from: int | None = None
    """Where the search for a cycle began, if one is stored with the cells."""
    bounds: Box | None = None
    tiles: int = 0
    """The number of bands in its overview, if it has one."""
    columns: tuple[int, ...] = ()
    """The words at which each chunk is cut into compressed segments, if blocks wrote it."""
    stored_bytes: int = 0
    epoch: str = optional("")
    edits: int = optional(0)
    """For the start of an epoch, the number of edits that lead to it."""

    @property
    def generation(self) -> int:
        return self.summary.generation

    @property
    def is_on_disk(self) -> bool:
        """Whether the log server holds the cells. Whoever reads them all checks their digest."""
        return self.place != "scratch" and self.layout is not None

    @property
    def is_replayed(self) -> bool:
        """Whether it is the start of an edited epoch, which no server holds and a replay gives."""
        return self.place == "origin" and bool(self.epoch)

    def leads_to(self, step: Running) -> bool:
        """Whether the step can go on from here. A search must see every generation of its step."""
        if self.epoch != step.epoch:
            return False
        if is_search(step) and self.searched_from != step.start:
            return self.generation <= step.start
        return self.generation <= step.goal


class Statistics(Frozen, frozen=True):
    """What is counted of one piece of a grid. Populations and digests add up over the pieces."""

    population: int = 0
    digest: int = 0
    bounds: Box = NOWHERE
    has_tiles: bool = False


def is_search(step: Running) -> bool:
    """Whether the step may end before its goal, at a generation that must be looked for."""
    return step.until_stable or step.until_settled


def origin(world: World, epoch: Epoch | None = None) -> StoredGrid:
    """Return the start of an epoch, by default the present one. The log can always give it."""
    epoch, source = epoch or world.epoch, world.definition.origin
    layout = source.layout if source.type == "pattern" and not epoch.id else None
    return StoredGrid(summary=epoch.start, place="origin", layout=layout, epoch=epoch.id)


def held_box(grid: StoredGrid, definition: Definition) -> Box:
    """Return the box that a grid's bitmap covers, stored or made by a soup. Else it is empty."""
    if isinstance(grid.layout, Rows):
        return grid.layout.box
    source = definition.origin
    return (
        source.box if grid.layout is None and source.type == "soup" and not grid.epoch else NOWHERE
    )


def scratch_key(uid: str, token: str) -> str:
    return f"{PREFIX}world:{uid}:grid:{token}"


def segment_name(chunk: int, column: int) -> str:
    return f"{chunk}.{column}"


def column_box(layout: Rows, columns: Sequence[int], chunks: range, column: int) -> Box:
    """Return the cells of those chunks in one column. `columns` are the words at the edges."""
    grid, rows = layout.box, layout.rows_in(chunks)
    left, right = 64 * columns[column], min(64 * columns[column + 1], grid.width)
    return Box(grid.left + left, grid.top + rows.start, right - left, len(rows))


def numbered(chunks: Iterable[Piece], first: int = 0) -> dict[str, Piece]:
    """Return the chunks by their fields' names."""
    return {str(index): chunk for index, chunk in enumerate(chunks, first)}


def batches(
    fields: Iterable[tuple[str, Piece]], size: int = CHUNKS_AT_ONCE
) -> Iterator[dict[str, Piece]]:
    fields = iter(fields)
    while batch := dict(islice(fields, size)):
        yield batch


def write_fields(
    scratch: Server, key: str, fields: Iterable[tuple[str, Piece]], at_once: int = CHUNKS_AT_ONCE
) -> None:
    """Add fields to a grid in scratch. It expires unless a run goes on using it."""

    def write(batch: Mapping[Any, Any]) -> None:
        scratch.batch(
            lambda pipe: (pipe.hset(key, mapping=batch), pipe.expire(key, LIFETIME_SECONDS))
        )

    for batch in batches(fields, at_once):
        write(batch)
