"""The log: for each entity, streams of requests, outcomes and events. It knows no game rules."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from difflib import get_close_matches
from itertools import groupby, islice, starmap
from operator import itemgetter
from typing import Any, TypeVar
from zlib import crc32

from lifecore.errors import BadInput, LifectlError
from lifecore.text import quote
from lifeservice.errors import Conflict, NotFound, Refused, Unreachable
from lifeservice.store import keys, scripts
from lifeservice.store.connection.server import Server
from lifeservice.store.feed import Feed
from lifeservice.store.keys import Lane
from lifeservice.store.receipts import BatchHeader, Receipt, decode, id_hash
from lifeservice.store.records import (
    CommitBatch,
    Head,
    Json,
    Outcome,
    Request,
    StoredEvent,
    StoredRequest,
    to_json,
)

Item = TypeVar("Item")
Entry = tuple[bytes, list[bytes]]
"""A stream entry's id, and its fields' names and values in turn."""

PAGE = 1000
BACKLOG_NOTICE, PROJECTIONS_NOTICE = "backlog", "projections"
"""What a notification says when it names no entity."""
FEW = 16
"""More requests than this, sent at once, are left to be handled in bulk."""
_NAMES_SCANNED = 5000
_LAST_SEQUENCE = 2**64 - 1


def no_such_entity(name: str, kind: str = "entity", nearest: str | None = None) -> NotFound:
    guess = f" Did you mean {nearest}?" if nearest else ""
    return NotFound(
        f"There is no {kind} named {quote(name)}.{guess} To see what there is, run: lifectl list"
    )


def id_conflict(id: str) -> BadInput:
    return BadInput(f"The id {quote(id)} was used for something else. Choose another.", id=id)


def evicted() -> Unreachable:
    return Unreachable(
        "Part of what was sent ahead is gone from the server, so nothing was stored. Either "
        "eviction took it: set maxmemory-policy to noeviction. Or sending took over an hour."
    )


class Log:
    def __init__(self, redis: Server) -> None:
        self.redis = redis
        self.feed = Feed(redis.confirmed)
        # Making a dict of each entry would take a third of a replay's time.
        redis.set_response_callback("XRANGE", lambda reply, **_: reply)
        # Channels, unlike keys, are shared by all the databases of a server.
        self.channel = f"{keys.PREFIX}notifications:{redis.get_connection_kwargs().get('db', 0)}"

    def is_migrated(self) -> bool:
        """Return whether the store has the current format. Raise if it has a newer one."""
        stored: Any = self.redis.mget(keys.FORMAT, keys.MIGRATION)
        if (format := int(stored[0] or scripts.FORMAT)) > scripts.FORMAT:
            raise scripts.newer_store()
        return format == scripts.FORMAT and stored[1] is None

    def check_writable(self) -> None:
        """Raise `Unreachable`, with the cause, if the server would refuse a write now."""
        scripts.run(self.redis, "probe", ())

    def commit_count(self) -> int:
        return int(self.redis.get(keys.COMMITS) or 0)

    def now(self) -> int:
        seconds, microseconds = self.redis.time()
        return seconds * 1000 + microseconds // 1000

    # Writing

    def append(self, request: Request) -> Receipt:
        """Store a request. Repeating it changes nothing and returns the same receipt."""
        (result,) = self.append_many([request])
        if isinstance(result, NotFound) and not self.find(request.name):
            raise self.not_found(request.name, request.kind)
        if isinstance(result, LifectlError):
            raise result
        return result

    def append_many(
        self, requests: Sequence[Request], in_bulk: bool = False
    ) -> list[Receipt | LifectlError]:
        """Store requests in order. Unless `in_bulk`, each one's entity gets a job of its own."""
        if not requests:
            return []
        arguments = "" if in_bulk else self.channel, json.dumps(list(map(_append_fields, requests)))
        replies = scripts.run(self.redis.confirmed, "append", arguments)
        if in_bulk:
            self.notify(BACKLOG_NOTICE)
        return [self._appended(each, *reply) for each, reply in zip(requests, replies, strict=True)]

    def open_batch(self, id: str, header: BatchHeader) -> None:
        """Store a batch's header, unless its id is taken."""
        self.redis.hsetnx(keys.RECEIPTS, id_hash(id), header.encode())

    def commit(self, head: Head, batches: Iterable[CommitBatch]) -> CommitBatch | None:
        """Write the batches that follow from `head`, and return the last.

        If another worker writes one first, stop there and return None. Each batch is taken from
        `batches`, and so can be decided, while the one before is stored.
        """
        batch: CommitBatch | None = None

        def calls() -> Iterator[scripts.Arguments]:
            nonlocal batch
            before = head
            for batch in batches:
                arguments, checksum = _commit_arguments(before, batch)
                answered = {
                    lane: count + len(batch.outcomes.get(lane, ()))
                    for lane, count in before.answered.items()
                }
                before = replace(
                    before,
                    version=before.version + len(batch.events),
                    checksum=checksum,
                    answered=answered,
                )
                yield self.channel, *arguments

        return batch if scripts.run_in_turn(self.redis, "commit", calls()) else None

    def commit_each(self, commits: Iterable[tuple[Head, CommitBatch]]) -> None:
        """Write a batch for each of many entities, in one sync of the disk. Any may lose a race."""
        if arguments := [each for commit in commits for each in _commit_arguments(*commit)[0]]:
            scripts.run(self.redis, "commit", (self.channel, *arguments))

    def notify(self, subject: str) -> None:
        """Have the supervisors look at something now. It only saves time, so it may fail."""
        with suppress(Unreachable):
            self.redis.publish(self.channel, subject)

    def report_progress(self, uid: str, version: int, progress: Json) -> bool:
        """Set `Head.progress` until the next commit. False if the entity has left `version`."""
        return bool(scripts.run(self.redis, "progress", (uid, version, to_json(progress))))

    def delete(self, head: Head) -> None:
        scripts.run(self.redis.confirmed, "delete", [head.uid])

    def rename(self, head: Head, new_name: str) -> None:
        status, kind = scripts.run(self.redis.confirmed, "rename", (head.uid, new_name))
        if status == b"missing":
            raise no_such_entity(head.name)
        if status == b"taken":
            raise _name_taken(kind.decode(), new_name)

    # Finding entities

    def head(self, uid: str) -> Head | None:
        stored: Any = self.redis.hgetall(keys.part(uid, "head"))
        return Head.decode(uid, stored) if b"name" in stored else None

    def find(self, name: str) -> Head | None:
        uid: Any = self.redis.hget(keys.NAMES, name)
        return self.head(uid.decode()) if uid else None

    def heads(self, kind: str | None = None) -> Iterator[Head]:
        """Yield every entity's head, or those of a kind, by name. They are read in pages."""
        named: Any = self.redis.hgetall(keys.NAMES)
        uids = [uid for _, uid in sorted(named.items())]
        if kind is not None:
            of_kind: Any = self.redis.zrange(keys.kind(kind), 0, -1)
            uids = list(filter(set(of_kind).__contains__, uids))
        for start in range(0, len(uids), PAGE):
            yield from self.heads_of([uid.decode() for uid in uids[start : start + PAGE]])

    def heads_of(self, uids: Sequence[str]) -> list[Head]:
        """Return the heads of those of these entities that exist, in one round trip."""
        replies = self.redis.batch(
            lambda pipe: [pipe.hgetall(keys.part(uid, "head")) for uid in uids]
        )
        found = zip(uids, replies, strict=True)
        return [Head.decode(uid, stored) for uid, stored in found if b"name" in stored]

    def names(self, kind: str | None = None, prefix: str = "") -> list[str]:
        """Return names that begin with `prefix`, in order: all of them, or the first thousands."""
        match = re.sub(r"\W", r"\\\g<0>", prefix) + "*"
        found = self.redis.hscan_iter(keys.NAMES, match, count=_NAMES_SCANNED)
        uids: Any = dict(islice(found, _NAMES_SCANNED))
        if kind is not None and uids:
            scores: Any = self.redis.zmscore(keys.kind(kind), list(uids.values()))
            uids = [name for name, score in zip(uids, scores, strict=True) if score is not None]
        return sorted(name.decode() for name in uids)

    def not_found(self, name: str, kind: str | None = None) -> NotFound:
        """Return the error for a name that is free, with the one that it may be a slip for."""
        others = {other.lower(): other for other in self.names(kind) if other != name}
        nearest = get_close_matches(name.lower(), others, n=1)
        return no_such_entity(name, kind or "entity", others[nearest[0]] if nearest else None)

    def kinds_by_name(self, names: Sequence[str]) -> dict[str, str]:
        """Return the kind of each of these names that is taken."""
        kinds: dict[str, str] = {}
        for start in range(0, len(names), PAGE):
            uids: Any = self.redis.hmget(keys.NAMES, names[start : start + PAGE])
            heads = self.heads_of([uid.decode() for uid in uids if uid])
            kinds |= {head.name: head.kind for head in heads if head.exists}
        return kinds

    def has_any(self, kind: str) -> bool:
        return bool(self.redis.exists(keys.kind(kind)))

    def unended(self, kind: str, limit: int = -1) -> list[str]:
        """Return the uids of a kind that `mark_ended` has not been told of."""
        uids: Any = self.redis.zrangebyscore(keys.kind(kind), 0, 0, start=0, num=limit)
        return [uid.decode() for uid in uids]

    def mark_ended(self, kind: str, ends: Iterable[tuple[Head, int]]) -> None:
        """Note the time at which each of these entities ended. Its next event undoes that."""
        if fields := [each for head, time in ends for each in (head.uid, head.version, time)]:
            scripts.run(self.redis, "end", (keys.kind(kind), *fields))

    def last_ended(self, kind: str) -> str | None:
        uids: Any = self.redis.zrevrangebyscore(keys.kind(kind), "+inf", "(0", start=0, num=1)
        return uids[0].decode() if uids else None

    def name_of(self, uid: str | None) -> str | None:
        name: Any = uid and self.redis.hget(keys.part(uid, "head"), "name")
        return name.decode() if name else None

    def former_names(self, uid: str) -> list[str]:
        stored: Any = self.redis.hvals(keys.part(uid, "records"))
        records = (json.loads(each.partition(b" ")[2]) for each in stored)
        return [record["from"] for record in records if record["type"] == "Renamed"]

    def due(self, until: int, limit: int = -1) -> list[str]:
        """Return the entities with pending requests, then those with a tick by `until`."""
        uids: Any = self.redis.zrangebyscore(keys.DUE, "-inf", until, start=0, num=limit)
        return [uid.decode() for uid in uids]

    # Command ids

    def receipt(self, id: str) -> Receipt | None:
        return self.receipts([id])[0]

    def receipts(self, ids: Sequence[str]) -> list[Receipt | None]:
        stored: Any = (
            self.redis.confirmed.hmget(keys.RECEIPTS, list(map(id_hash, ids))) if ids else []
        )
        return [each if isinstance(each, Receipt) else None for each in map(decode, stored)]

    def batch_header(self, id: str) -> BatchHeader | None:
        found = decode(self._stored_under(id))
        return found if isinstance(found, BatchHeader) else None

    def knows_id(self, id: str) -> bool:
        return self._stored_under(id) is not None

    def has_stored(self, request: Request) -> bool:
        stored = self._stored_under(request.id)
        return stored is not None and self._is_repeat(request, stored)

    def _stored_under(self, id: str) -> bytes | None:
        stored: Any = self.redis.confirmed.hget(keys.RECEIPTS, id_hash(id))
        return bytes(stored) if stored else None

    def _is_repeat(self, request: Request, stored: bytes) -> bool:
        """Whether a request is the one behind a receipt, which may be from before a rename."""
        names, receipt = [request.name], decode(stored)
        if isinstance(receipt, Receipt) and (head := self.head(receipt.uid)):
            names += self.former_names(head.uid) if head.name == request.name else []
        return any(
            stored.startswith(replace(request, name=name).fingerprint.encode()) for name in names
        )

    def _appended(self, request: Request, status: bytes, detail: bytes) -> Receipt | LifectlError:
        match status:
            case b"missing":
                return no_such_entity(request.name, request.kind)
            case b"evicted":
                return evicted()
            case b"taken" if request.new_uid:
                return _name_taken(detail.decode(), request.name, request.expected_version)
            case b"taken":
                return wrong_kind(request.name, detail.decode(), request.kind)
        receipt = decode(detail)
        if isinstance(receipt, Receipt) and (
            status == b"stored" or self._is_repeat(request, detail)
        ):
            return receipt
        return id_conflict(request.id)

    # Reading streams

    def events(self, uid: str, after: int = 0, until: int | None = None) -> Iterator[StoredEvent]:
        entries = self.entries(keys.part(uid, "events"), after, until, PAGE)
        for id, (_, time, _, event, _, checksum) in entries:
            yield StoredEvent(int(id.partition(b"-")[0]), int(time), event, int(checksum))

    def event_texts(self, uid: str, until: int) -> Iterator[list[bytes]]:
        """Yield just the JSON of the events up to a version, in pages."""
        return ([fields[3] for _, fields in page] for page in self._pages_ahead(uid, until))

    def _pages_ahead(self, uid: str, until: int) -> Iterator[list[Entry]]:
        """Yield pages of events. The server reads each while the caller works on the last."""
        key = keys.part(uid, "events")
        spans = [(first, min(first + PAGE - 1, until)) for first in range(1, until + 1, PAGE)]
        page: Any = None
        for span, following in zip(spans, [*spans[1:], None], strict=False):
            page = page or self.redis.xrange(key, *span)
            if following is None:
                yield page
                return
            with self.redis.sent_ahead("XRANGE", key, *following) as receive:
                yield page
                page = receive()

    def requests(
        self, uid: str, lane: Lane, after: int = 0, until: int | None = None
    ) -> Iterator[StoredRequest]:
        # Small pages, since one request can hold a thousand commands.
        return starmap(
            StoredRequest.decode, self.entries(keys.commands(uid, lane), after, until, 16)
        )

    def outcomes(
        self, uid: str, lane: Lane, after: int = 0, until: int | None = None
    ) -> Iterator[Outcome]:
        for _, (_, outcome) in self.entries(keys.outcomes(uid, lane), after, until, 100):
            yield Outcome.decode(outcome)

    def outcomes_of(self, receipts: Sequence[Receipt]) -> list[Outcome | None]:
        """Return each request's outcome, if it has one yet, in one round trip."""
        rows = json.dumps(
            [(keys.outcomes(uid, lane), str(number)) for uid, lane, number in receipts]
        )
        replies = scripts.run(self.redis.confirmed, "outcomes", [rows])
        return [Outcome.decode(each) if each else None for each in replies]

    def await_outcome(self, receipt: Receipt, seconds: float) -> Outcome | None:
        key = keys.outcomes(receipt.uid, receipt.lane)
        fields = self._await(key, receipt.number - 1, seconds)
        if fields and self.redis.confirmed is not self.redis:
            return self.outcomes_of([receipt])[0]
        return Outcome.decode(fields[b"outcome"]) if fields else None

    def await_event(self, uid: str, after: int, seconds: float) -> bool:
        return self._await(keys.part(uid, "events"), after, seconds) is not None

    def _await(self, key: str, after: int, seconds: float) -> dict[bytes, bytes] | None:
        start, block = f"{after}-{_LAST_SEQUENCE}", max(int(seconds * 1000), 1)
        reply: Any = self.redis.xread({key: start}, count=1, block=block)
        return reply[0][1][0][1] if reply else None

    def entries(self, key: str, after: int, until: int | None, page: int) -> Iterator[Entry]:
        while until is None or after < until:
            entries: Any = self.redis.xrange(key, after + 1, until or "+", count=page)
            yield from entries
            if len(entries) < page:
                return
            after = int(entries[-1][0].partition(b"-")[0])


def _append_fields(request: Request) -> Sequence[str]:
    expected = "" if request.expected_version is None else str(request.expected_version)
    return (
        *(request.id, id_hash(request.id), request.fingerprint),
        *(request.name, request.kind, request.lane),
        *(request.new_uid or "", request.staged, "only" * request.only_new),
        *("\n".join(request.commands), to_json(list(request.lines)), expected, request.metadata),
    )


def _commit_arguments(head: Head, batch: CommitBatch) -> tuple[list[bytes], int]:
    """Return one entity's arguments for commit.lua, and the checksum that it will then have."""
    events, checksum = _event_lines(head.checksum, batch.events)
    as_read = f"{head.version} {head.checksum} {head.answered['main']} {head.answered['urgent']}"
    decided = [f"{lane} {each.number} {each.time} {each.id}\n" for lane, each in batch.decided]
    answers = [
        f"{lane} {each.encode()}\n" for lane in batch.outcomes for each in batch.outcomes[lane]
    ]
    counts = [f"{head.kind}:{outcome}={count} " for outcome, count in batch.counts.items() if count]
    next_tick = "" if batch.next_tick is None else str(batch.next_tick)
    return [
        *map(str.encode, (head.uid, as_read, "".join(decided))),
        events,
        *map(str.encode, ("".join(answers), "".join(counts))),
        batch.state,
        *map(
            str.encode,
            (str(batch.state_version), to_json(batch.view), next_tick, "busy" * batch.busy),
        ),
    ], checksum


def _event_lines(checksum: int, events: Sequence[tuple[int, int, bytes]]) -> tuple[bytes, int]:
    """Return one argument for all the events, and the last checksum.

    redis-py packs arguments more slowly than Redis stores events.
    """
    lines = []
    for (time, cause), run in groupby(events, itemgetter(0, 1)):
        lines.append(b"@%d %d\n" % (time, cause))
        stamp = b"%d " % time
        for _, _, event in run:
            checksum = crc32(stamp + event, checksum)  # As `chain`, without the call.
            lines.append(b"%d %b\n" % (checksum, event))
    return b"".join(lines), checksum


def _name_taken(kind: str, name: str, expected_version: int | None = None) -> Refused:
    error = Refused if expected_version is None else Conflict
    return error(f"A {kind} is already named {name}. Choose another name.")


def wrong_kind(name: str, kind: str, wanted: str) -> NotFound:
    return NotFound(f"{name} is a {kind}, not a {wanted}. Give the name of a {wanted}.")


def pages(items: Iterable[Item], size: int = PAGE) -> Iterator[list[Item]]:
    remaining = iter(items)
    while page := list(islice(remaining, size)):
        yield page
