"""Reading out the whole log while it is in use.

All heads are read in one transaction. Streams only grow, so reading each up to the length in its
head gives the store exactly as it was at that moment.
"""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

from lifeservice.errors import Failed
from lifeservice.store import keys, scripts
from lifeservice.store.backup.records import (
    COUNTERS,
    Chunk,
    End,
    Entity,
    Entries,
    Header,
    Ids,
    Record,
)
from lifeservice.store.log import PAGE, Log, parse_receipt
from lifeservice.store.records import Head

_ENTRIES_A_RECORD = 200


class Backup:
    def __init__(self, log: Log) -> None:
        self._log = log
        uids = log.uids()
        replies = log.redis.batch(
            lambda pipe: [pipe.hgetall(keys.part(uid, "head")) for uid in uids], atomic=True
        )
        self._stored = {uid: stored for uid, stored in zip(uids, replies, strict=True) if stored}
        self.heads = {uid: Head.decode(uid, stored) for uid, stored in self._stored.items()}

    def records(self) -> Iterator[Record]:
        yield Header(format=scripts.FORMAT)
        for uid, stored in self._stored.items():
            yield from self._entity(uid, stored)
        ids: Any = self._log.redis.hscan_iter(keys.IDS, count=PAGE)
        while page := list(islice(ids, PAGE)):
            kept = {id.decode(): value.decode() for id, value in page if self._was_stored(value)}
            yield Ids(receipts=kept)
        yield End()

    def _entity(self, uid: str, stored: Mapping[bytes, bytes]) -> Iterator[Record]:
        head = {name.decode(): value.decode() for name, value in stored.items()}
        head.pop("progress", None)
        yield Entity(uid=uid, head=head)
        missing = 0
        for stream, counter in COUNTERS.items():
            length = int(head.get(counter, 0))
            missing += length
            entries = self._log.entries(keys.part(uid, stream), 0, length, _ENTRIES_A_RECORD)
            while page := [fields for _, fields in islice(entries, _ENTRIES_A_RECORD)]:
                missing -= len(page)
                rows = [[value.decode() for value in fields[1::2]] for fields in page]
                yield Entries(
                    stream=stream, names=tuple(map(bytes.decode, page[0][::2])), rows=rows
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

    def _was_stored(self, value: bytes) -> bool:
        """Whether an id is older than the backup. A later one must be free to be sent again."""
        receipt = parse_receipt(value)
        if receipt is None:
            return True
        if head := self.heads.get(receipt.uid):
            return receipt.number <= head.appended[receipt.lane]
        return self._log.head(receipt.uid) is None
