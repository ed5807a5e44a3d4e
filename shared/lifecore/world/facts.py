"""The values that a world's commands, events and state share. They are stored for ever."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt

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


class AttachedPattern(Frozen, frozen=True):
    """A pattern's cells. They are too many for an event, so they are attached to the entity."""

    type: Literal["pattern"] = "pattern"
    layout: Annotated[Layout, Field(discriminator="form")]


class Definition(Frozen, frozen=True):
    """All that decides a world's cells at every generation."""

    rule: Annotated[str, Field(pattern=r"^B[0-8]*/S[0-8]*$")]
    topology: Topology
    origin: Annotated[Soup | AttachedPattern, Field(discriminator="type")]
    seed: Seed | None = None
    reseed: bool = False


class GenerationSummary(Frozen, frozen=True):
    """What is recorded of one generation. Along an unbounded axis, a side is the live cells'."""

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

    def summary(self) -> "GenerationSummary":
        """Return just these fields of a command or an event."""
        return GenerationSummary(
            **{name: getattr(self, name) for name in GenerationSummary.model_fields}
        )


Reason = Literal["done", "stable", "cancelled", "failed"]
