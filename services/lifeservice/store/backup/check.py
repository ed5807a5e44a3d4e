"""Checking a whole backup before any of it is restored."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifeservice.store import scripts
from lifeservice.store.backup.records import (
    COUNTERS,
    Chunk,
    End,
    Entity,
    Entries,
    FeedEnd,
    FeedEntries,
    Header,
    Record,
)
from lifeservice.store.records import Head, chain


class Contents(NamedTuple):
    format: int
    heads: list[Head]
    records: int


def check(records: Iterable[Record]) -> Contents:
    """Return what the backup holds, or raise ValueError with what is wrong."""
    stream = iter(records)
    header = next(stream, None)
    if not isinstance(header, Header):
        raise ValueError("it does not start as a backup does")
    if header.format > scripts.FORMAT:
        raise BadInput(f"This backup has the newer format {header.format}. Upgrade lifectl.")
    entities: dict[str, _Totals] = {}
    last: Record = header
    current, position, count = "", 0, 1
    for last in stream:
        count += 1
        try:
            match last:
                case Entity(uid=current):
                    entities[current] = _Totals(last)
                case Entries():
                    entities[current].add(last)
                case Chunk():
                    last.data()
                case FeedEntries():
                    for end, uid, first, size in last.rows:
                        _require(end - max(size, 1) >= position)
                        _require(
                            entities[uid].publish(first, size) if first else uid in last.deleted
                        )
                        position = end
                case FeedEnd():
                    _require(max([position, *last.subscriptions.values()]) <= last.position)
        except (LookupError, ValueError, BadInput):
            raise ValueError("a record is malformed or out of place") from None
    if not isinstance(last, End):
        raise ValueError("it is cut short")
    heads = [totals.finish(has_feed=header.format > 1) for totals in entities.values()]
    return Contents(header.format, heads, count)


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


class _Totals:
    """What an entity's records add up to."""

    def __init__(self, entity: Entity) -> None:
        self._stored, self._records = entity.head, len(entity.records or ())
        self._head = Head.from_text(entity.uid, entity.head)
        self._lengths: Counter[str] = Counter()
        self._checksum, self._published = 0, self._head.forked_at
        canonical_name(self._head.name)

    def add(self, entries: Entries) -> None:
        _require(len(entries.causes or entries.rows) == len(entries.rows))
        self._lengths[entries.stream] += len(entries.rows)
        for row in entries.rows:
            fields = dict(zip(entries.names, row, strict=True))
            if entries.stream == "events":
                self._checksum = chain(
                    self._checksum, int(fields["time"]), fields["event"].encode()
                )

    def publish(self, first: int, size: int) -> bool:
        """Count an entry of the feed, and return whether it is the one that should come next."""
        is_next = first == self._published + 1 if size else first <= self._records
        self._published += size
        return is_next

    def finish(self, has_feed: bool) -> Head:
        lengths = Counter({part: int(self._stored.get(at, 0)) for part, at in COUNTERS.items()})
        is_published = self._published == self._head.version or not has_feed
        if self._lengths != lengths or self._checksum != self._head.checksum or not is_published:
            raise ValueError(f"the history of {self._head.name} is not the one that was recorded")
        return self._head
