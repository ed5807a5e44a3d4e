"""A projection's documents, stored together with how far into the feed they reach.

There are two copies: the one that is served, and one that a rebuild is filling.
"""

import json
from collections.abc import Collection, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from lifeservice.store import keys, scripts
from lifeservice.store.connection.server import Server
from lifeservice.store.records import Json, to_json

Copy = Literal["served", "rebuilding"]


class Checkpoint(NamedTuple):
    """How far one copy has come."""

    version: int
    rewrites: int
    """How often its past had been rewritten when it was begun. See `Documents.rewrites`."""
    position: int = 0
    error: Json | None = None
    """The `position` and `message` of the record at which the fold raised."""

    def is_outdated(self, version: int, rewrites: int) -> bool:
        """Whether other code began it, or a delete, a rename or a request has come since."""
        return (self.version, self.rewrites) != (version, rewrites)


class Progress(NamedTuple):
    served: Checkpoint | None = None
    rebuilding: Checkpoint | None = None

    def is_behind(self, end: int) -> bool:
        """Whether a copy that has not stopped has yet to reach this position, or to be served."""
        served, rebuilding = self
        return bool(
            (rebuilding and not rebuilding.error)
            or (served and not served.error and served.position < end)
        )

    def encode(self) -> str:
        return to_json(self) if any(self) else ""

    @staticmethod
    def decode(stored: bytes | None) -> "Progress":
        return Progress(*(each and Checkpoint(*each) for each in json.loads(stored or "[]")))


class Documents:
    def __init__(self, redis: Server, name: str) -> None:
        self._redis, self._name = redis, name

    def progress(self) -> Progress:
        stored: Any = self._redis.hget(keys.PROJECTIONS, self._name)
        return Progress.decode(stored)

    def rewrites(self, kinds: Collection[str]) -> int:
        """Count the deletes and renames of these kinds, or of all, and the rebuilds asked for."""
        stored: Any = self._redis.hgetall(keys.REWRITES)
        own = {f"projection:{self._name}", *(f"kind:{kind}" for kind in kinds)}
        return sum(
            int(count)
            for field, count in stored.items()
            if field.decode() in own or (not kinds and field.startswith(b"kind:"))
        )

    def request_rebuild(self) -> None:
        self._redis.hincrby(keys.REWRITES, f"projection:{self._name}")

    def get(self, copy: Copy, wanted: Sequence[str]) -> dict[str, Any]:
        """Return those of the wanted documents that exist."""
        stored: Any = self._redis.hmget(self._key(copy), wanted) if wanted else []
        return {key: json.loads(text) for key, text in zip(wanted, stored, strict=True) if text}

    def served(self) -> dict[str, Any]:
        stored: Any = self._redis.hgetall(self._key("served"))
        return {key.decode(): json.loads(text) for key, text in sorted(stored.items())}

    def commit(
        self,
        old: Progress,
        new: Progress,
        copy: Copy,
        changes: Mapping[str, str],
        *,
        clear_first: bool = False,
        then_serve: bool = False,
    ) -> bool:
        """Write JSON documents, or remove those that are "", unless the progress is not `old`."""
        flags = "clear" * clear_first, "serve" * then_serve
        pairs = (each for pair in changes.items() for each in pair)
        arguments = (self._name, old.encode(), new.encode(), copy, *flags, *pairs)
        return bool(scripts.run(self._redis, "project", arguments))

    def drop(self) -> None:
        copies = self._key("served"), self._key("rebuilding")
        self._redis.batch(
            lambda pipe: (pipe.hdel(keys.PROJECTIONS, self._name), pipe.unlink(*copies)),
            atomic=True,
        )

    def _key(self, copy: Copy) -> str:
        return f"{keys.PREFIX}projection:{self._name}:{copy}"


def all_progress(redis: Server) -> dict[str, Progress]:
    stored: Any = redis.hgetall(keys.PROJECTIONS)
    return {name.decode(): Progress.decode(text) for name, text in stored.items()}
