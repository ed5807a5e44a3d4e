"""The log: for each entity, streams of requests, outcomes and events. It knows no game rules."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from lifecore.errors import BadInput, LifectlError
from lifecore.text import quote
from lifeservice.errors import NotFound, Refused, Unreachable
from lifeservice.store import keys, scripts
from lifeservice.store.connection.server import Server
from lifeservice.store.keys import Lane
from lifeservice.store.records import (
    BatchHeader,
    CommitBatch,
    Head,
    Json,
    Outcome,
    Receipt,
    Request,
    StoredEvent,
    StoredRequest,
    chain,
    to_json,
)

Entry = tuple[int, list[bytes]]
"""A stream entry's number, and its fields' names and values in turn."""

PAGE = 1000


def no_such_entity(name: str, kind: str = "pet or world") -> NotFound:
    return NotFound(
        f"There is no {kind} named {quote(name)}. "
        "To see what there is, run: lifectl pet list, or lifectl life list"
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
        # Making a dict of each entry would take a third of a replay's time.
        redis.set_response_callback("XRANGE", lambda reply, **_: reply)
        # Channels, unlike keys, are shared by all the databases of a server.
        self.channel = f"{keys.PREFIX}bell:{redis.get_connection_kwargs().get('db', 0)}"

    def check_format(self) -> None:
        if int(self.redis.get(keys.FORMAT) or scripts.FORMAT) > scripts.FORMAT:
            raise scripts.newer_store()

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
        if isinstance(result, LifectlError):
            raise result
        return result

    def append_many(self, requests: Sequence[Request]) -> list[Receipt | LifectlError]:
        calls = [
            (
                *(self.channel, each.id, each.fingerprint, each.name, each.kind, each.lane),
                *(each.new_uid or "", each.staged, "only" if each.only_new else ""),
                *("\n".join(each.commands), to_json(list(each.lines))),
            )
            for each in requests
        ]
        replies = scripts.run_many(self.redis, "append", calls)
        return [_appended(each, *reply) for each, reply in zip(requests, replies, strict=True)]

    def open_batch(self, id: str, header: BatchHeader) -> None:
        """Store a batch's header, unless its id is taken."""
        self.redis.hsetnx(keys.IDS, id, "{} batch {} {} {}".format(*header))

    def commit(self, head: Head, batches: Iterable[CommitBatch]) -> CommitBatch | None:
        """Write the batches that follow from `head`, and return the last.

        If another worker writes one first, stop there and return None. Each batch is taken from
        `batches`, and so can be decided, while the one before is stored.
        """
        batch: CommitBatch | None = None

        def calls() -> Iterator[scripts.Arguments]:
            nonlocal batch
            version, checksum, answered = head.version, head.checksum, dict(head.answered)
            for batch in batches:
                lines, checksum = _event_lines(checksum, batch.events)
                arguments: list[str | bytes | int] = [
                    *(self.channel, head.uid, version, answered["main"], answered["urgent"]),
                    *(batch.state, batch.state_version, to_json(batch.view)),
                    "" if batch.next_tick is None else batch.next_tick,
                    "busy" if batch.busy else "",
                    lines,
                ]
                version += len(batch.events)
                for lane, outcomes in batch.outcomes.items():
                    answered[lane] += len(outcomes)
                    arguments += (word for each in outcomes for word in (lane, each.encode()))
                yield arguments

        return batch if scripts.run_in_turn(self.redis, "commit", calls()) else None

    def report_progress(self, uid: str, version: int, progress: Json) -> bool:
        """Set `Head.progress` until the next commit. False if the entity has left `version`."""
        return bool(scripts.run(self.redis, "progress", (uid, version, to_json(progress))))

    def delete(self, head: Head) -> None:
        scripts.run(self.redis, "delete", (head.uid, head.name))

    # Finding entities

    def head(self, uid: str) -> Head | None:
        stored: Any = self.redis.hgetall(keys.part(uid, "head"))
        return Head.decode(uid, stored) if b"name" in stored else None

    def find(self, name: str) -> Head | None:
        uid: Any = self.redis.hget(keys.NAMES, name)
        return self.head(uid.decode()) if uid else None

    def uids(self) -> list[str]:
        """Every entity's, by name."""
        named: Any = dict(self.redis.hscan_iter(keys.NAMES, count=PAGE))
        return [uid.decode() for _, uid in sorted(named.items())]

    def heads(self) -> list[Head]:
        uids = self.uids()
        replies = self.redis.batch(
            lambda pipe: [pipe.hgetall(keys.part(uid, "head")) for uid in uids]
        )
        return [Head.decode(*found) for found in zip(uids, replies, strict=True) if found[1]]

    def due(self, until: int, limit: int = -1) -> list[str]:
        """Entities with a tick by `until`, or with pending requests, which are due at time 0."""
        uids: Any = self.redis.zrangebyscore(keys.DUE, 0, until, start=0, num=limit)
        return [uid.decode() for uid in uids]

    # Reading streams

    def receipt(self, id: str) -> Receipt | None:
        stored: Any = self.redis.hget(keys.IDS, id)
        return parse_receipt(stored) if stored else None

    def knows_id(self, id: str) -> bool:
        return bool(self.redis.hexists(keys.IDS, id))

    def batch_header(self, id: str) -> BatchHeader | None:
        stored: Any = self.redis.hget(keys.IDS, id)
        match (stored or b"").decode().split():
            case [fingerprint, "batch", parts, commands, default_name]:
                return BatchHeader(fingerprint, int(parts), int(commands), default_name)
        return None

    def has_stored(self, request: Request) -> bool:
        stored: Any = self.redis.hget(keys.IDS, request.id)
        return bool(stored and stored.startswith(request.fingerprint.encode()))

    def events(self, uid: str, after: int = 0, until: int | None = None) -> Iterator[StoredEvent]:
        entries = self.entries(keys.part(uid, "events"), after, until, PAGE)
        for version, (_, time, _, event, _, checksum) in entries:
            yield StoredEvent(version, int(time), event, int(checksum))

    def requests(
        self, uid: str, lane: Lane, after: int = 0, until: int | None = None
    ) -> Iterator[StoredRequest]:
        # Small pages, since one request can hold a thousand commands.
        for number, fields in self.entries(keys.commands(uid, lane), after, until, 16):
            id, time, commands, lines = fields[1::2]
            yield StoredRequest(
                number, id.decode(), int(time), commands.splitlines(), json.loads(lines)
            )

    def outcomes(
        self, uid: str, lane: Lane, after: int = 0, until: int | None = None
    ) -> Iterator[Outcome]:
        for _, (_, outcome) in self.entries(keys.outcomes(uid, lane), after, until, 100):
            yield Outcome.decode(outcome)

    def await_outcome(self, receipt: Receipt, seconds: float) -> Outcome | None:
        key = keys.outcomes(receipt.uid, receipt.lane)
        fields = self._await(key, receipt.number - 1, seconds)
        return Outcome.decode(fields[b"outcome"]) if fields else None

    def await_event(self, uid: str, after: int, seconds: float) -> bool:
        return self._await(keys.part(uid, "events"), after, seconds) is not None

    def _await(self, key: str, after: int, seconds: float) -> dict[bytes, bytes] | None:
        reply: Any = self.redis.xread({key: after}, count=1, block=max(int(seconds * 1000), 1))
        return reply[0][1][0][1] if reply else None

    def entries(self, key: str, after: int, until: int | None, page: int) -> Iterator[Entry]:
        while until is None or after < until:
            entries: Any = self.redis.xrange(key, after + 1, until or "+", count=page)
            for entry_id, fields in entries:
                after = int(entry_id.partition(b"-")[0])
                yield after, fields
            if len(entries) < page:
                return


def _event_lines(checksum: int, events: Sequence[tuple[int, bytes]]) -> tuple[bytes, int]:
    """One argument for them all, and the last checksum.

    redis-py packs arguments more slowly than Redis stores events.
    """
    lines = []
    for time, event in events:
        checksum = chain(checksum, time, event)
        lines.append(b"%d %d %b\n" % (time, checksum, event))
    return b"".join(lines), checksum


def parse_receipt(stored: bytes) -> Receipt | None:
    """Read a value of the ids hash. A batch's id has no receipt: its parts do."""
    match stored.decode().split():
        case [_, uid, "main" | "urgent" as lane, number]:
            return Receipt(uid, "main" if lane == "main" else "urgent", int(number))
    return None


def _appended(request: Request, status: bytes, detail: bytes) -> Receipt | LifectlError:
    if status == b"stored" and (receipt := parse_receipt(detail)):
        return receipt
    if status == b"missing":
        return no_such_entity(request.name, request.kind)
    if status == b"evicted":
        return evicted()
    if status != b"taken":
        return id_conflict(request.id)
    if request.new_uid:
        return Refused(f"A {detail.decode()} is already named {request.name}. Choose another name.")
    return wrong_kind(request.name, detail.decode(), request.kind)


def wrong_kind(name: str, kind: str, wanted: str) -> NotFound:
    return NotFound(f"{name} is a {kind}, not a {wanted}. Give the name of a {wanted}.")
