"""Writing a grid: its chunks are the fields of a Redis hash, sent a few at a time."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import islice
from typing import Any

from lifecore.world.packing import Piece
from lifeservice.simulations.worlds.storage.ledger import LIFETIME_SECONDS
from lifeservice.store.server import Server

CHUNKS_AT_ONCE = 4  # A server that is handed more keeps its other clients waiting.


def batches(
    fields: Iterable[tuple[str, Piece]], size: int = CHUNKS_AT_ONCE
) -> Iterator[dict[str, Piece]]:
    fields = iter(fields)
    while batch := dict(islice(fields, size)):
        yield batch


def numbered(chunks: Iterable[Piece], first: int = 0) -> dict[str, Piece]:
    return {str(index): chunk for index, chunk in enumerate(chunks, first)}


def write_fields(
    scratch: Server, key: str, fields: Iterable[tuple[str, Piece]], at_once: int = CHUNKS_AT_ONCE
) -> None:
    """Add to a grid in scratch. It expires unless a run goes on using it."""

    def write(batch: Mapping[Any, Any]) -> None:
        scratch.batch(
            lambda pipe: (pipe.hset(key, mapping=batch), pipe.expire(key, LIFETIME_SECONDS))
        )

    for batch in batches(fields, at_once):
        write(batch)
