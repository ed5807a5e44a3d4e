"""Reading out the whole log while it is in use.

All heads are read by one script. Streams only grow, so reading each up to the length in its head
gives the store exactly as it was at that moment.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby, islice
from typing import Any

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
from lifeservice.store.log import PAGE, Log, pages
from lifeservice.store.records import Head

_ENTRIES_A_RECORD = 200


class Backup:
    """The store at one moment, in the format that it has."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._format, position, subscriptions, entities = scripts.run(log.redis, "heads", ())
        self._end = FeedEnd(position=int(position), subscriptions=_as_dict(subscriptions))
        self._stored = {uid.decode(): (_as_dict(head), count) for uid, head, count in entities}
        self.heads = {uid: Head.from_text(uid, head) for uid, (head, _) in self._stored.items()}

    def records(self) -> Iterator[Record]:
        yield Header(format=self._format)
        for uid, (head, record_count) in self._stored.items():
            yield from self._entity(uid, head, record_count)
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

    def _entity(self, uid: str, head: dict[str, str], record_count: int) -> Iterator[Record]:
        lasting = {
            name: value for name, value in head.items() if name not in ("progress", "snapshot")
        }
        numbers = [str(number + 1) for number in range(record_count)]
        records: Any = self._log.redis.hmget(keys.part(uid, "records"), numbers) if numbers else ()
        yield Entity(
            uid=uid, head=lasting, records=[each.decode() for each in records if each] or None
        )
        missing = 0
        for stream, counter in COUNTERS.items():
            length = int(head.get(counter, 0))
            missing += length
            entries = self._log.entries(keys.part(uid, stream), 0, length, _ENTRIES_A_RECORD)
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
        for name, data in chunks:
            yield Chunk.of(name.decode(), data)
        if self._log.head(uid) is None:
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
        return self._log.head(receipt.uid) is None


def _as_dict(pairs: Sequence[bytes]) -> dict[str, Any]:
    return dict(zip(map(bytes.decode, pairs[::2]), map(bytes.decode, pairs[1::2]), strict=True))
