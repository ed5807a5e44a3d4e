"""Cached states of an entity's past, from which a fold can start. Any of them can be dropped."""

from bisect import bisect_right
from contextlib import suppress
from typing import Any, NamedTuple

from lifeservice.errors import Unreachable
from lifeservice.store import keys, scripts
from lifeservice.store.connection.server import Server


class StoredState(NamedTuple):
    version: int
    time: int
    """No event up to `version` is later than this."""
    state_version: int
    state: bytes


class Snapshots:
    def __init__(self, redis: Server, uid: str) -> None:
        self._redis, self._uid, self._key = redis, uid, keys.part(uid, "snapshots")

    def by_version(self, version: int) -> StoredState | None:
        """Return the latest at or before a version."""
        return _first(self._redis.zrevrangebyscore(self._key, version, 0, start=0, num=1))

    def by_time(self, time: int) -> StoredState | None:
        """Return a late one, all of whose events are at or before a time."""

        def nth(index: int) -> StoredState | None:
            return _first(self._redis.zrange(self._key, index, index))

        def is_later(index: int) -> bool:
            return (found := nth(index)) is None or found.time > time

        count: Any = self._redis.zcard(self._key)
        index = bisect_right(range(count), False, key=is_later)
        found = nth(index - 1) if index else None
        return found if found and found.time <= time else None

    def add(self, snapshot: StoredState) -> None:
        """Keep a snapshot, if the server takes it."""
        with suppress(Unreachable):
            text = b"%d %d %d %b" % snapshot
            scripts.run(self._redis, "snapshot", (self._uid, snapshot.version, text))


def _first(members: Any) -> StoredState | None:
    for member in members:
        version, time, state_version, state = member.split(b" ", 3)
        return StoredState(int(version), int(time), int(state_version), state)
    return None
