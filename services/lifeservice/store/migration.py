"""Migrating a store from format 1: building its feed, and hashing its command ids.

The first step locks the old release out, so the history stands still. The rest only add keys, the
same ones whoever runs them. So any number of clients can migrate at once, one that is killed is
followed by the next, and a migration that does not fit is taken back by removing those keys.
"""

import heapq
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import accumulate, chain, count, groupby, repeat
from typing import Any, NamedTuple

from redis.exceptions import OutOfMemoryError

from lifeservice.errors import Unreachable
from lifeservice.store import keys, receipts, scripts
from lifeservice.store.log import PAGE, Log, pages
from lifeservice.store.records import Json


class FeedEntry(NamedTuple):
    last_position: int
    uid: str
    first: int
    size: int


class _Superseded(Exception):
    """Another client has finished this attempt or taken it back, or a delete has restarted it."""


def migrate(log: Log, on_progress: Callable[[Json], None]) -> None:
    """Bring the store to the current format, or raise and leave it in format 1."""
    try:
        while attempt := scripts.run(log.redis, "migrate", ("begin", log.now())):
            try:
                _attempt(log, attempt, on_progress)
            except _Superseded:
                continue
    except Unreachable as error:
        if not isinstance(error.__cause__, OutOfMemoryError):
            raise
        scripts.run(log.redis, "unmigrate", sorted({head.kind for head in log.heads()}))
        raise Unreachable(
            f"The server at {log.redis.label} is out of memory, so its log could not be migrated "
            "and is still in format 1. Raise its maxmemory, or delete something: status, backup, "
            "delete and release 1.0 still work."
        ) from error


def order_by_time(times: Mapping[str, Iterable[int]]) -> Iterator[FeedEntry]:
    """Yield a feed for events that have none, given each uid's event times.

    They go in time order, except that each entity's own order is kept.
    """
    streams = (
        zip(accumulate(its_times, max), repeat(uid), count(1)) for uid, its_times in times.items()
    )
    position = 0
    for uid, events in groupby(heapq.merge(*streams), key=lambda event: event[1]):
        for run in pages(events):
            position += len(run)
            yield FeedEntry(position, uid, run[0][2], len(run))


def _attempt(log: Log, attempt: int, on_progress: Callable[[Json], None]) -> None:
    def step(name: str, rows: Iterable[Iterable[Any]] = ()) -> None:
        if scripts.run(log.redis, "migrate", (name, attempt, *chain(*rows))) != attempt:
            raise _Superseded

    def advance(amount: int) -> None:
        progress["done"] += amount
        on_progress(progress)

    entities = [(head.uid, head.kind, head.name, head.version) for head in log.heads()]
    ids: Any = log.redis.hlen(keys.FORMAT_1_IDS)
    progress = {"done": 0, "total": 2 * sum(each[3] for each in entities) + ids}

    times = {uid: array("q") for uid, *_ in entities}
    for uid, _, _, version in entities:
        for events in pages(log.events(uid, until=version)):
            times[uid].extend(event.time for event in events)
            advance(len(events))
    for entries in pages(order_by_time(times)):
        step("feed", entries)
        advance(sum(entry.size for entry in entries))

    uids = {name: uid for uid, _, name, _ in entities}
    stored: Any = log.redis.hscan_iter(keys.FORMAT_1_IDS, count=PAGE)
    for page in pages(stored):
        old = {id.decode(): receipt.decode() for id, receipt in page}
        step("receipts", receipts.from_format_1(old, uids).items())
        advance(len(page))
    for some in pages(entities):
        step("index", (each[:2] for each in some))
    step("finish")
