"""Reading the feed as plain JSON records: once, following it, or as a named subscription."""

import time
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from lifeservice.cancellation import Closed
from lifeservice.errors import Refused, Unreachable
from lifeservice.runtime.snapshot import iso_time
from lifeservice.runtime.upcasting import Upcasters, upcast
from lifeservice.runtime.waiting import POLL_SECONDS
from lifeservice.store.connection.faults import may_pass
from lifeservice.store.feed import Page, Run, Selection
from lifeservice.store.log import Log
from lifeservice.store.records import Head, Json
from lifeservice.store.stores import Notify, Stores
from lifeservice.store.subscriptions import LEASE_SECONDS, Subscription

UpcastersOf = Callable[[str], Upcasters]


class Filter(NamedTuple):
    """Which records are wanted. Times are milliseconds: from `since`, and up to `until`."""

    selection: Selection = Selection()
    types: Collection[str] = ()
    since: float = float("-inf")
    until: float = float("inf")


def records(runs: Iterable[Run], wanted: Filter, upcasters_of: UpcastersOf) -> Iterator[Json]:
    """Yield the wanted records of a page, with old events lifted to their current schema."""
    _, types, since, until = wanted
    last_time, shown_time = None, ""
    for position, uid, name, kind, version, at, command_id, metadata, events in runs:
        if not since <= at <= until:
            continue
        if at != last_time:
            last_time, shown_time = at, iso_time(at)
        upcasters = version and upcasters_of(kind)
        # Copying this is quicker than making each record anew.
        shared = {
            "position": position,
            "name": name,
            "uid": uid,
            "kind": kind,
            "version": version,
            "type": None,
            "v": None,
            "time": shown_time,
            "data": None,
            # A batch's parts have its id, a tab and their number.
            "command_id": command_id and command_id.partition("\t")[0],
            "metadata": None,
        }
        for offset, data in enumerate(events):
            if upcasters:
                data = upcast(upcasters, data)
            if types and data["type"] not in types:
                continue
            record: Json = shared.copy()
            if offset and version:
                record["position"], record["version"] = position + offset, version + offset
            record["type"], record["v"] = data.pop("type"), data.pop("v", 1)
            record["data"], record["metadata"] = data, metadata.copy()
            yield record


def entity_events(
    log: Log, head: Head, wanted: Filter, upcasters_of: UpcastersOf
) -> Iterator[Json]:
    """Yield one entity's events, as the feed shows them but for where they stand in it."""
    parent = log.name_of(head.parent)
    for page in log.feed.history(head.uid, head.version):
        for record in records(page.runs, wanted, upcasters_of):
            del record["position"], record["name"], record["uid"], record["kind"]
            record["parent"] = parent if record["version"] <= head.forked_at else None
            yield record


class FeedReader:
    def __init__(
        self, stores: Stores, wanted: Filter, upcasters_of: UpcastersOf, notify: Notify
    ) -> None:
        self._stores, self._feed, self._notify = stores, stores.log.feed, notify
        self._wanted, self._upcasters_of = wanted, upcasters_of

    def read(self, after: int, end: int, follow: bool) -> Generator[Json, None, None]:
        """Yield the records after a position: up to `end`, and then each new one if following."""
        with suppress(Closed):
            for page in self._pages(after, end, follow):
                yield from records(page.runs, self._wanted, self._upcasters_of)

    def subscribe(
        self, subscription: Subscription, move_to: int | None, follow: bool
    ) -> Generator[Json, None, None]:
        """Yield the records after a subscription's place. Asking for one acknowledges the last."""
        try:
            with suppress(Closed):
                while True:
                    self._acquire(subscription, move_to, follow)
                    move_to = None
                    yield from self._while_held(subscription, follow)
                    if subscription.is_held:
                        return
        finally:
            subscription.release()

    def _while_held(self, subscription: Subscription, follow: bool) -> Iterator[Json]:
        for page in self._pages(subscription.position, self._feed.end(), follow):
            for record in records(page.runs, self._wanted, self._upcasters_of):
                if not subscription.is_held:
                    return
                position = record["position"]
                yield record
                subscription.position = position
            if not subscription.is_held:
                return
            subscription.position = page.end

    def _acquire(self, subscription: Subscription, move_to: int | None, follow: bool) -> None:
        """Wait until the last reader has gone. One that died keeps its lease a little longer."""
        name = subscription.name
        deadline: float | None = time.monotonic() + LEASE_SECONDS + 1
        while not subscription.acquire(move_to):
            if deadline and time.monotonic() > deadline:
                if not follow:
                    raise Refused(
                        f"The subscription {name} has another reader. End that one, follow "
                        "the subscription to take over when it ends, or name another one."
                    )
                self._notify(f"The subscription {name} has another reader. Waiting to take over.")
                deadline = None
            time.sleep(POLL_SECONDS)

    def _pages(self, after: int, end: int, follow: bool) -> Iterator[Page]:
        """Yield pages up to `end`. If following, go on, with an empty one after each idle wait."""
        is_waiting = False
        while True:
            try:
                for page in self._feed.pages(after, end, self._wanted.selection):
                    yield page
                    after = page.end
                if not follow:
                    return
                after = max(after, end)
                if (end := self._feed.await_more(after, POLL_SECONDS)) <= after:
                    self._stores.revive()
                    self._feed.check_position(after)  # A store that was replaced would be skipped.
                    yield Page([], after)
                is_waiting = False
            except Unreachable as error:
                if not (follow and may_pass(error)):
                    raise
                if not is_waiting:
                    self._notify(f"{error} Still following.")
                is_waiting = True
                time.sleep(POLL_SECONDS)
