"""Reading out the whole log while it is in use.

All heads are read by one script. Streams only grow, so reading each up to the length in its head
gives the store exactly as it was at that moment.
"""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import chain, groupby, islice
from typing import Any, NamedTuple

from redis.client import Pipeline

from lifeservice.errors import Failed
from lifeservice.store import keys, receipts, scripts
from lifeservice.store.backup.records import (
    COUNTERS,
    Chunk,
    End,
    Entity,
    Entries,
    FeedEnd,
    FeedEntries,
    Header,
    Ids,
    Record,
)
from lifeservice.store.log import PAGE, Entry, Log, pages
from lifeservice.store.records import Head

_ENTRIES_A_RECORD = 200
_ENTRIES_A_TRIP = 1000


class _Start(NamedTuple):
    """What the first read brings of an entity. For most, that is all there is."""

    records: list[bytes | None]
    entries: dict[str, list[Entry]]
    has_attachment: bool
    exists: bool


class Backup:
    """The store at one moment, in the format that it has."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._is_gone = cache(lambda uid: log.head(uid) is None)
        self._format, position, subscriptions, entities = scripts.run(log.redis, "heads", ())
        self._end = FeedEnd(position=int(position), subscriptions=_as_dict(subscriptions))
        self._stored = {uid.decode(): (_as_dict(head), count) for uid, head, count in entities}
        self.heads = {uid: Head.from_text(uid, head) for uid, (head, _) in self._stored.items()}

    def records(self) -> Iterator[Record]:
        yield Header(format=self._format)
        for uids in self._groups():
            for uid, start in zip(uids, self._starts(uids), strict=True):
                yield from self._entity(uid, start)
        key = keys.FORMAT_1_IDS if self._format == 1 else keys.RECEIPTS
        ids: Any = self._log.redis.hscan_iter(key, count=PAGE)
        for page in pages(ids):
            kept = {id.decode(): value.decode() for id, value in page if self._was_stored(value)}
            yield Ids(receipts=kept)
        if self._format > 1:
            yield from self._feed()
        elif self._log.is_migrated():
            raise Failed("The log was migrated during the backup. Run the backup again.")
        yield End()

    def _lengths(self, uid: str) -> dict[keys.Part, int]:
        """Return the length of each of an entity's streams that is not empty."""
        head = self._stored[uid][0]
        return {stream: size for stream, at in COUNTERS.items() if (size := int(head.get(at, 0)))}

    def _groups(self) -> Iterator[list[str]]:
        """Yield the uids, as many at a time as one round trip should start."""
        group, entries = [], 0
        for uid in self._stored:
            group.append(uid)
            entries += sum(min(size, _ENTRIES_A_RECORD) for size in self._lengths(uid).values())
            if entries >= _ENTRIES_A_TRIP:
                yield group
                group, entries = [], 0
        yield group

    def _starts(self, uids: Sequence[str]) -> Iterator[_Start]:
        def ask(pipe: Pipeline) -> None:
            for uid in uids:
                if count := self._stored[uid][1]:
                    pipe.hmget(keys.part(uid, "records"), [str(n + 1) for n in range(count)])
                for stream, length in self._lengths(uid).items():
                    pipe.xrange(keys.part(uid, stream), 1, min(length, _ENTRIES_A_RECORD))
                pipe.exists(keys.part(uid, "attachment"))
                pipe.exists(keys.part(uid, "head"))

        replies = iter(self._log.redis.batch(ask))
        for uid in uids:
            records = next(replies) if self._stored[uid][1] else []
            entries: dict[str, list[Entry]] = {each: next(replies) for each in self._lengths(uid)}
            yield _Start(records, entries, next(replies), next(replies))

    def _entity(self, uid: str, start: _Start) -> Iterator[Record]:
        head, lengths = self._stored[uid][0], self._lengths(uid)
        lasting = {
            name: value for name, value in head.items() if name not in ("progress", "snapshot")
        }
        records = [each.decode() for each in start.records if each]
        yield Entity(uid=uid, head=lasting, records=records or None)
        missing = sum(lengths.values())
        is_long = start.has_attachment or max(lengths.values(), default=0) > _ENTRIES_A_RECORD
        for stream in COUNTERS:
            key, length = keys.part(uid, stream), lengths.get(stream, 0)
            rest = self._log.entries(key, _ENTRIES_A_RECORD, length, _ENTRIES_A_RECORD)
            entries = chain(start.entries.get(stream, ()), rest)
            for names, alike in groupby(entries, key=lambda entry: entry[1][::2]):
                while page := list(islice(alike, _ENTRIES_A_RECORD)):
                    missing -= len(page)
                    causes = [int(id.partition(b"-")[2]) for id, _ in page]
                    yield Entries(
                        stream=stream,
                        names=tuple(map(bytes.decode, names)),
                        rows=[[value.decode() for value in fields[1::2]] for _, fields in page],
                        causes=causes if any(causes) else None,
                    )
        chunks: Any = self._log.redis.hscan_iter(keys.part(uid, "attachment"), count=1)
        for name, data in chunks if start.has_attachment else ():
            yield Chunk.of(name.decode(), data)
        if not start.exists or (is_long and self._log.head(uid) is None):
            raise Failed(f"{head['name']} was deleted during the backup. Run the backup again.")
        if missing:
            raise Failed(
                f"Part of the history of {head['name']} is missing, so no backup was written. "
                "To see where, run: lifectl replay --verify"
            )

    def _feed(self) -> Iterator[Record]:
        """Yield the feed, without the entries of deleted entities but for their deletions."""
        for page in pages(self._log.entries(keys.FEED, 0, self._end.position, PAGE)):
            rows = [
                (int(id.partition(b"-")[0]), uid.decode(), int(first), int(size))
                for id, (_, uid, _, first, _, size) in page
                if uid.decode() in self.heads or first == b"0"
            ]
            gone = [uid for _, uid, first, _ in rows if not first]
            found: Any = self._log.redis.hmget(keys.DELETED, gone) if gone else []
            yield FeedEntries(
                rows=rows, deleted=dict(zip(gone, map(bytes.decode, found), strict=True))
            )
        yield self._end

    def _was_stored(self, value: bytes) -> bool:
        """Whether an id is older than the backup. A later one must be free to be sent again."""
        receipt = receipts.decode(value)
        if not isinstance(receipt, receipts.Receipt):
            return True
        if head := self.heads.get(receipt.uid):
            return receipt.number <= head.appended[receipt.lane]
        return self._is_gone(receipt.uid)


def _as_dict(pairs: Sequence[bytes]) -> dict[str, Any]:
    return dict(zip(map(bytes.decode, pairs[::2]), map(bytes.decode, pairs[1::2]), strict=True))
