"""The values that a search's commands, events and state share. They are stored for ever."""

from typing import Annotated, Literal

from pydantic import Field, PositiveInt

from lifecore.decider import Frozen


class Soups(Frozen, frozen=True):
    """Soup n is made from the seed that is the root followed by n in decimal."""

    type: Literal["soups"] = "soups"
    symmetry: str
    root: str


class Patterns(Frozen, frozen=True):
    """Patterns that are searched in place of soups. They are attached to the entity, in pages."""

    type: Literal["patterns"] = "patterns"
    count: PositiveInt
    page_size: PositiveInt
    digest: str


class Definition(Frozen, frozen=True):
    """All that decides what a search finds in each soup."""

    rule: str
    source: Annotated[Soups | Patterns, Field(discriminator="type")]


Reason = Literal["done", "cancelled", "failed"]
