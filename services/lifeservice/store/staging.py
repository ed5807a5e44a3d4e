"""Bulk data for an entity that does not exist yet.

It is written under a fresh uid and set to expire. The append that names the uid keeps it, so a
creation that is cut off or refused leaves nothing behind.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, get_args

from lifeservice.store import keys, scripts
from lifeservice.store.log import Log
from lifeservice.store.records import Json, StoredEvent, fresh_id, to_json

EXPIRY_SECONDS = 3600


class Staging:
    def __init__(self, log: Log) -> None:
        self.uid = fresh_id()
        self._log = log
        self._lengths: dict[keys.Part, int] = {}
        self._fields: defaultdict[keys.Part, set[object]] = defaultdict(set)

    @property
    def sizes(self) -> str:
        """What each key should hold. Keys that expire can be evicted, so the server checks."""
        sizes = self._lengths | {part: len(names) for part, names in self._fields.items()}
        return " ".join(f"{part}={size}" for part, size in sizes.items())

    def add_events(self, events: Sequence[StoredEvent]) -> None:
        self.add_entries("events", ("time", "event", "checksum"), ((e[0], e[1:]) for e in events))

    def add_entries(
        self,
        part: keys.Part,
        names: Sequence[str],
        entries: Iterable[tuple[int, scripts.Arguments]],
    ) -> None:
        """Extend a stream. Each entry is its number, then a value for each of the names."""
        arguments: list[str | bytes | int] = [self.uid, part, EXPIRY_SECONDS, 2 * len(names)]
        for number, values in entries:
            arguments.append(number)
            self._lengths[part] = number
            for pair in zip(names, values, strict=True):
                arguments += pair
        scripts.run(self._log.redis, "stage", arguments)

    def discard(self) -> None:
        self._log.redis.unlink(*(keys.part(self.uid, part) for part in get_args(keys.Part)))

    def set_head(self, last: StoredEvent, state: bytes, state_version: int, view: Json) -> None:
        caches = {"state": state, "state_version": state_version, "view": to_json(view)}
        self.put("head", {"version": last.version, "checksum": last.checksum, **caches})

    def attach(self, chunks: Iterable[tuple[str, bytes]]) -> None:
        """Keep named chunks, of a few MiB at most, that the entity's events will refer to."""
        for name, chunk in chunks:
            self.put("attachment", {name: chunk})

    def copy_attachment(self, uid: str) -> None:
        chunks: Any = self._log.redis.hscan_iter(keys.part(uid, "attachment"), count=1)
        self.attach((name.decode(), chunk) for name, chunk in chunks)

    def put(self, part: keys.Part, fields: Mapping[Any, Any]) -> None:
        key = keys.part(self.uid, part)
        self._fields[part].update(fields)
        self._log.redis.batch(
            lambda pipe: (pipe.hset(key, mapping=fields), pipe.expire(key, EXPIRY_SECONDS)),
            atomic=True,
        )
