"""Putting a backup into a store: staged out of sight, then named in one step.

A store whose feed is empty becomes the backup's own, with its uids, positions and subscriptions.
In any other, the entities get new uids, and new positions after the last.
"""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import repeat

from lifecore.errors import LifectlError
from lifeservice.errors import Refused, Unreachable
from lifeservice.store import receipts, scripts
from lifeservice.store.backup.check import Contents
from lifeservice.store.backup.records import (
    Chunk,
    Entity,
    Entries,
    FeedEnd,
    FeedEntries,
    Ids,
    Record,
)
from lifeservice.store.log import Log, evicted, pages
from lifeservice.store.migration import order_by_time
from lifeservice.store.staging import Staging, Writes


def restore(
    log: Log, contents: Contents, records: Iterable[Record], notify: Callable[[str], None]
) -> None:
    """Restore records that `check` has passed, and for which it gave `contents`."""
    taken = log.kinds_by_name([head.name for head in contents.heads])
    if taken:
        raise _name_taken(min(taken))
    restoring = _Restore(log, contents)
    try:
        restoring.stage(records)
        restoring.adopt()
    except BaseException:
        with suppress(LifectlError):
            restoring.discard()
        raise
    if restoring.left_out:
        notify(
            "This store was not empty, so the events have new positions, and these subscriptions "
            f"were left out: {', '.join(restoring.left_out)}."
        )


class _Restore:
    def __init__(self, log: Log, contents: Contents) -> None:
        self.left_out: list[str] = []
        self._log, self._contents = log, contents
        self._as_it_was = log.feed.end() == 0 and contents.format > 1
        self._writes = Writes(log, buffered=True)
        self._staged = {head.uid: Staging(log, self._writes) for head in contents.heads}
        self._uids = {old: old if self._as_it_was else new.uid for old, new in self._staged.items()}
        # adopt.lua says which of its parts holds what.
        self._shared = Staging(log, self._writes)
        self._last_position = 0

    def stage(self, records: Iterable[Record]) -> None:
        is_format_1 = self._contents.format == 1
        uids_by_name = {head.name: head.uid for head in self._contents.heads}
        times: defaultdict[str, array[int]] = defaultdict(lambda: array("q"))
        lengths: Counter[str] = Counter()
        self._shared.put("head", {"restoring": 1})
        self._writes.flush()  # `discard` looks for it.
        for record in records:
            match record:
                case Entity(uid=uid):
                    self._stage_entity(record)
                    lengths.clear()
                case Entries():
                    numbered = enumerate(
                        zip(record.causes or repeat(0), record.rows, strict=False),
                        lengths[record.stream] + 1,
                    )
                    entries = ((f"{number}-{cause}", row) for number, (cause, row) in numbered)
                    self._staged[uid].add_entries(record.stream, record.names, entries)
                    lengths[record.stream] += len(record.rows)
                    if is_format_1 and record.stream == "events":
                        times[uid].extend(
                            int(row[record.names.index("time")]) for row in record.rows
                        )
                case Chunk():
                    self._staged[uid].attach([(record.name, record.data())])
                case Ids(receipts=stored) if stored:
                    stored = receipts.from_format_1(stored, uids_by_name) if is_format_1 else stored
                    self._shared.put("cache", {id: self._moved(at) for id, at in stored.items()})
                case FeedEntries():
                    self._stage_feed([row for row in record.rows if row[2] or self._as_it_was])
                    if record.deleted and self._as_it_was:
                        self._shared.put("records", record.deleted)
                case FeedEnd():
                    self._stage_end(record)
        for entries_by_time in pages(order_by_time(times)):
            self._stage_feed(entries_by_time)
        self._writes.flush()

    def adopt(self) -> None:
        arguments = [
            self._shared.uid,
            self._shared.sizes,
            "yes" * self._as_it_was,
            str(self._last_position),
        ]
        for head in self._contents.heads:
            staging = self._staged[head.uid]
            arguments += head.name, staging.uid, staging.sizes, self._uids[head.uid]
        status, name = scripts.run(self._log.redis.confirmed, "adopt", arguments)
        if status == b"taken":
            raise _name_taken(name.decode())
        if status == b"evicted":
            raise evicted()
        if status == b"changed":
            raise Unreachable(
                "The store was written to meanwhile, so nothing was restored. Run it again."
            )

    def discard(self) -> None:
        """Remove what was staged, unless it has been adopted after all."""
        if self._shared.is_there():
            for page in pages((self._shared, *self._staged.values())):
                self._log.redis.unlink(*(key for staging in page for key in staging.all_keys()))

    def _stage_entity(self, entity: Entity) -> None:
        staging, head, records = (
            self._staged[entity.uid],
            dict(entity.head),
            list(entity.records or ()),
        )
        if parent := head.get("parent"):
            head["parent"] = self._uids.get(parent, parent)
            records[0] = records[0].replace(parent, head["parent"], 1)
        staging.put("head", head)
        if records:
            staging.put("records", dict(enumerate(records, 1)))

    def _stage_feed(self, rows: Sequence[tuple[int, str, int, int]]) -> None:
        entries = (
            (f"{end}-0", (self._uids.get(uid, uid), first, size)) for end, uid, first, size in rows
        )
        if rows:
            self._shared.add_entries("events", ("uid", "first", "size"), entries)
            self._last_position = rows[-1][0]

    def _stage_end(self, end: FeedEnd) -> None:
        if not self._as_it_was:
            self.left_out = sorted(end.subscriptions)
            return
        self._last_position = end.position
        if end.subscriptions:
            self._shared.put("attachment", end.subscriptions)

    def _moved(self, receipt: str) -> str:
        return " ".join(self._uids.get(word, word) for word in receipt.split())


def _name_taken(name: str) -> Refused:
    return Refused(
        f"{name} already exists here, and a restore never overwrites. Nothing was restored. "
        "Restore into an empty --home or another server, or delete it first."
    )
