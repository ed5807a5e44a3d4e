"""The values that a world's commands, events and state share. They are stored for ever."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeInt

from lifecore.decider import Frozen
from lifecore.life.cells.digest import as_hex
from lifecore.life.cells.geometry import Box, Topology
from lifecore.world.layout import Layout

Seed = Annotated[int, Field(ge=0, lt=2**64)]


def optional(default: Any) -> Any:
    """Return a field that the JSON leaves out at its default, so that older texts stay the same."""
    return Field(default, exclude_if=lambda value: value == default)


class Soup(Frozen, frozen=True):
    """Random cells, which the world's seed makes again."""

    type: Literal["soup"] = "soup"
    box: Box
    density: Annotated[float, Field(ge=0, le=1)]


class AttachedPattern(Frozen, frozen=True):
    """A pattern's cells. They are too many for an event, so they are attached to the entity."""

    type: Literal["pattern"] = "pattern"
    layout: Annotated[Layout, Field(discriminator="form")]


class StoredRule(Frozen, frozen=True):
    """A rule's canonical text and, if the text is only a name, its whole table."""

    rule: Annotated[str, Field(min_length=1)]
    states: Annotated[int, Field(ge=2, le=256)] = optional(2)
    table: str | None = optional(None)

    @property
    def planes(self) -> int:
        """How many bits a cell takes."""
        return (self.states - 1).bit_length()

    def stored_rule(self) -> "StoredRule":
        """Return just these fields of a definition or an edit."""
        return StoredRule(rule=self.rule, states=self.states, table=self.table)


class Definition(StoredRule, frozen=True):
    """All that decides a world's cells at every generation, until it is edited."""

    topology: Topology
    origin: Annotated[Soup | AttachedPattern, Field(discriminator="type")]
    seed: Seed | None = None
    reseed: bool = False

    def under(self, rule: StoredRule) -> Self:
        """Return the definition with another rule."""
        return self.model_copy(update=dict(rule.stored_rule()))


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


Reason = Literal["done", "stable", "settled", "cancelled", "failed"]
