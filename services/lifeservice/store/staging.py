"""Bulk data for an entity that does not exist yet.

It is written under a fresh uid and set to expire. The append that names the uid keeps it, so a
creation that is cut off or refused leaves nothing behind.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from operator import length_hint
from typing import Any, get_args

from lifeservice.store import keys, scripts
from lifeservice.store.log import Log
from lifeservice.store.records import Json, StoredEvent, fresh_id, to_json

EXPIRY_SECONDS = 3600
_BUFFERED_WRITES, _BUFFERED_BYTES = 1000, 1 << 20


class Writes:
    """Writes to staged keys. If `buffered`, many share a round trip and a sync of the disk."""

    def __init__(self, log: Log, *, buffered: bool = False) -> None:
        self._redis, self._most = log.redis, _BUFFERED_WRITES if buffered else 1
        self._entries: list[scripts.Arguments] = []
        self._fields: list[tuple[str, Mapping[Any, Any]]] = []
        self._bytes = 0

    def add_entries(self, arguments: scripts.Arguments) -> None:
        self._entries.append(arguments)
        self._count(arguments)

    def add_fields(self, key: str, fields: Mapping[Any, Any]) -> None:
        self._fields.append((key, fields))
        self._count(fields.values())

    def flush(self) -> None:
        entries, fields = self._entries, self._fields
        self._entries, self._fields, self._bytes = [], [], 0
        scripts.run_many(self._redis, "stage", entries)
        if fields:
            self._redis.batch(
                lambda pipe: [
                    (pipe.hset(key, mapping=mapping), pipe.expire(key, EXPIRY_SECONDS))
                    for key, mapping in fields
                ],
                atomic=True,
            )

    def _count(self, values: Iterable[object]) -> None:
        self._bytes += sum(map(length_hint, values))
        if len(self._entries) + len(self._fields) >= self._most or self._bytes >= _BUFFERED_BYTES:
            self.flush()


class Staging:
    def __init__(self, log: Log, writes: Writes | None = None) -> None:
        self.uid = fresh_id()
        self._log, self._writes = log, writes or Writes(log)
        self._lengths: dict[keys.Part, int] = {}
        self._fields: defaultdict[keys.Part, set[object]] = defaultdict(set)

    @property
    def sizes(self) -> str:
        """What each key should hold. Keys that expire can be evicted, so the server checks."""
        sizes = self._lengths | {part: len(names) for part, names in self._fields.items()}
        return " ".join(f"{part}={size}" for part, size in sizes.items())

    def add_events(self, events: Sequence[StoredEvent]) -> None:
        """Extend the events with another entity's. They name no cause: its commands are its own."""
        entries = ((f"{event.version}-0", event[1:]) for event in events)
        self.add_entries("events", ("time", "event", "checksum"), entries)

    def add_entries(
        self,
        part: keys.Part,
        names: Sequence[str],
        entries: Iterable[tuple[str, scripts.Arguments]],
    ) -> None:
        """Extend a stream. Each entry is its id, then a value for each of the names."""
        length = self._lengths.get(part, 0)
        arguments: list[str | bytes | int] = [
            self.uid,
            part,
            EXPIRY_SECONDS,
            2 * len(names),
            length,
        ]
        for id, values in entries:
            arguments.append(id)
            self._lengths[part] = length = length + 1
            for pair in zip(names, values, strict=True):
                arguments += pair
        self._writes.add_entries(arguments)

    def is_there(self) -> bool:
        return bool(self._log.redis.exists(keys.part(self.uid, "head")))

    def all_keys(self) -> list[str]:
        return [keys.part(self.uid, part) for part in get_args(keys.Part)]

    def discard(self) -> None:
        self._log.redis.unlink(*self.all_keys())

    def set_fork(
        self, parent: str, last: StoredEvent, state: bytes, state_version: int, view: Json
    ) -> None:
        """Give the copied events their head, and the record that the feed shows in their place."""
        caches = {"state": state, "state_version": state_version, "view": to_json(view)}
        origin = {"parent": parent, "forked_at": last.version}
        self.put("head", {"version": last.version, "checksum": last.checksum, **origin, **caches})
        forked = {"type": "Forked", "v": 1, "parent": parent, "at": last.version, "state": view}
        self.put("records", {1: to_json(forked)})

    def attach(self, chunks: Iterable[tuple[str, bytes]]) -> None:
        """Keep named chunks, of a few MiB at most, that the entity's events will refer to."""
        for name, chunk in chunks:
            self.put("attachment", {name: chunk})

    def copy_attachment(self, uid: str) -> None:
        chunks: Any = self._log.redis.hscan_iter(keys.part(uid, "attachment"), count=1)
        self.attach((name.decode(), chunk) for name, chunk in chunks)

    def put(self, part: keys.Part, fields: Mapping[Any, Any]) -> None:
        self._fields[part].update(fields)
        self._writes.add_fields(keys.part(self.uid, part), fields)
