"""The values that a world's commands, events and state share. They are stored for ever."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt

from lifecore.decider import Frozen
from lifecore.life.cells.digest import as_hex
from lifecore.life.cells.geometry import Box, Topology
from lifecore.world.layout import Layout

Seed = Annotated[int, Field(ge=0, lt=2**64)]


class Soup(Frozen, frozen=True):
    """Random cells, which the world's seed makes again."""

    type: Literal["soup"] = "soup"
    box: Box
    density: Annotated[float, Field(ge=0, le=1)]


class Drawing(Frozen, frozen=True):
    """A pattern's cells. They are too many for an event, so they are attached to the entity."""

    type: Literal["pattern"] = "pattern"
    layout: Annotated[Layout, Field(discriminator="form")]


class Definition(Frozen, frozen=True):
    """All that decides a world's cells at every generation."""

    rule: Annotated[str, Field(pattern=r"^B[0-8]*/S[0-8]*$")]
    topology: Topology
    origin: Annotated[Soup | Drawing, Field(discriminator="type")]
    seed: Seed | None = None
    reseed: bool = False


class Credits(Frozen, frozen=True):
    """What a pattern's file said about it, kept for export."""

    name: str = ""
    author: str = ""
    notes: tuple[str, ...] = ()


class Census(Frozen, frozen=True):
    """What is recorded of one generation. Along an endless axis, a side is the live cells'."""

    generation: int
    population: NonNegativeInt
    digest: Annotated[str, Field(pattern=r"^[0-9a-f]{16}$")]
    width: NonNegativeInt
    height: NonNegativeInt

    @classmethod
    def of(
        cls, topology: Topology, generation: int, population: int, digest: int, bounds: Box
    ) -> Self:
        return cls(
            generation=generation,
            population=population,
            digest=as_hex(digest),
            width=topology.width or bounds.width,
            height=topology.height or bounds.height,
        )

    def census(self) -> "Census":
        """Just these fields of a command or an event."""
        return Census(**{name: getattr(self, name) for name in Census.model_fields})


class Repeat(Frozen, frozen=True):
    """The world equals itself `period` generations earlier, moved by (dx, dy)."""

    period: PositiveInt
    dx: int = 0
    dy: int = 0


Reason = Literal["done", "stable", "cancelled", "failed"]
