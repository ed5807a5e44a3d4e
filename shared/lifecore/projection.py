"""A projection: a pure fold from the feed's records to keyed documents."""

from collections.abc import Callable, Collection
from dataclasses import KW_ONLY, dataclass
from typing import Any

Record = dict[str, Any]


@dataclass(frozen=True)
class Projection:
    """Documents are JSON values, and a record is a line of `lifectl events --json`."""

    key: Callable[[Record], str | None]
    """Names the document that a record changes, if any."""

    evolve: Callable[[Any, Record], Any]
    """Returns the document after a record. It is None before the first, and None removes it."""

    _: KW_ONLY
    kinds: Collection[str] = ()
    """The kinds whose records it reads. By default, all."""

    version: int = 1
    """Raise it when either function changes, and the documents are made again."""

    def __post_init__(self) -> None:
        if isinstance(self.kinds, str):
            raise TypeError(f'kinds must be a list, such as ["{self.kinds}"]')
