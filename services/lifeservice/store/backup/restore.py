"""Putting a backup into a store: checked first, staged out of sight, then named in one step."""

from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress

from lifecore.errors import BadInput, LifectlError
from lifecore.names import canonical_name
from lifeservice.errors import Refused
from lifeservice.store import scripts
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
from lifeservice.store.log import Log, evicted
from lifeservice.store.records import Head, chain
from lifeservice.store.staging import Staging


def check(records: Iterable[Record]) -> list[Head]:
    """Return the backup's entities, or raise ValueError with what is wrong."""
    stream = iter(records)
    header = next(stream, None)
    if not isinstance(header, Header):
        raise ValueError("it does not start as a backup does")
    if header.format > scripts.FORMAT:
        raise BadInput(f"This backup has the newer format {header.format}. Upgrade lifectl.")
    entities: list[_Totals] = []
    last: Record = header
    for last in stream:
        try:
            if isinstance(last, Entity):
                entities.append(_Totals(last))
            elif isinstance(last, Entries):
                entities[-1].add(last)
            elif isinstance(last, Chunk):
                last.data()
        except (LookupError, ValueError, BadInput):
            raise ValueError("a record is malformed or out of place") from None
    if not isinstance(last, End):
        raise ValueError("it is cut short")
    return [totals.finish() for totals in entities]


class _Totals:
    def __init__(self, entity: Entity) -> None:
        self._stored = entity.head
        self._head = Head.decode(
            entity.uid, {k.encode(): v.encode() for k, v in entity.head.items()}
        )
        self._lengths: Counter[str] = Counter()
        self._checksum = 0
        canonical_name(self._head.name)

    def add(self, entries: Entries) -> None:
        self._lengths[entries.stream] += len(entries.rows)
        for row in entries.rows:
            fields = dict(zip(entries.names, row, strict=True))
            if entries.stream == "events":
                self._checksum = chain(
                    self._checksum, int(fields["time"]), fields["event"].encode()
                )

    def finish(self) -> Head:
        lengths = Counter({part: int(self._stored.get(at, 0)) for part, at in COUNTERS.items()})
        if self._lengths != lengths or self._checksum != self._head.checksum:
            raise ValueError(f"the history of {self._head.name} is not the one that was recorded")
        return self._head


def restore(log: Log, heads: Sequence[Head], records: Iterable[Record]) -> None:
    """Restore records that `check` has passed, and for which it gave `heads`."""
    for head in heads:
        if log.find(head.name):
            raise _name_taken(head.name)
    # New uids, so that nothing left by an earlier life of these entities can reach them.
    staged, ids = {head.uid: Staging(log) for head in heads}, Staging(log)
    try:
        _stage(records, staged, ids)
    except BaseException:
        with suppress(LifectlError):
            for staging in (*staged.values(), ids):
                staging.discard()
        raise
    names = (word for head in heads for word in (head.name, *_key(staged[head.uid])))
    status, name = scripts.run(log.redis, "adopt", (*_key(ids), *names))
    if status == b"taken":
        raise _name_taken(name.decode())
    if status == b"evicted":
        raise evicted()


def _key(staging: Staging) -> tuple[str, str]:
    return staging.uid, staging.sizes


def _stage(records: Iterable[Record], staged: dict[str, Staging], ids: Staging) -> None:
    lengths: Counter[str] = Counter()
    for record in records:
        match record:
            case Entity():
                staging = staged[record.uid]
                staging.put("head", record.head)
                lengths.clear()
            case Entries():
                numbered = enumerate(record.rows, lengths[record.stream] + 1)
                staging.add_entries(record.stream, record.names, numbered)
                lengths[record.stream] += len(record.rows)
            case Chunk():
                staging.attach([(record.name, record.data())])
            case Ids() if record.receipts:
                ids.put("cache", {id: _moved(at, staged) for id, at in record.receipts.items()})


def _moved(receipt: str, staged: dict[str, Staging]) -> str:
    fingerprint, uid, rest = receipt.split(" ", 2)
    return f"{fingerprint} {staged[uid].uid if uid in staged else uid} {rest}"


def _name_taken(name: str) -> Refused:
    return Refused(
        f"{name} already exists here, and a restore never overwrites. Nothing was restored. "
        "Restore into an empty --home or another server, or delete it first."
    )
