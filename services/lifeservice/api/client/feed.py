"""The client's methods for the feed and its projections."""

from collections.abc import Generator
from functools import cache
from typing import Any

from lifecore.names import canonical_name
from lifecore.quantities import as_count
from lifeservice.api import kinds, projections
from lifeservice.api.client.base import BaseClient, timeout_seconds
from lifeservice.api.filters import Names, Time, feed_filter
from lifeservice.api.projections import ProjectionView
from lifeservice.runtime.feed import FeedReader
from lifeservice.runtime.waiting import OnProgress
from lifeservice.store.records import Json
from lifeservice.store.subscriptions import Subscription


class FeedMethods(BaseClient):
    def position(self) -> int:
        """Return the feed's last position, which is at or after that of every outcome so far."""
        return self.stores.log.feed.end()

    def all_events(
        self,
        after: int = 0,
        *,
        kind: Names = None,
        type: Names = None,
        name: str | None = None,
        since: Time = None,
        until: Time = None,
        follow: bool = False,
    ) -> Generator[Json, None, None]:
        """Yield the records after a position, in commit order. `follow` waits for new ones."""
        after = as_count(after, "after") or 0
        reader = self._feed_reader(kind, type, name, since, until)
        return reader.read(after, self.stores.log.feed.check_position(after), follow)

    def subscribe(
        self,
        name: str,
        *,
        after: int | None = None,
        kind: Names = None,
        type: Names = None,
        entity: str | None = None,
        since: Time = None,
        until: Time = None,
        follow: bool = True,
    ) -> Generator[Json, None, None]:
        """Yield the records after a named place, which `after` moves: in order, at least once.

        A record counts as taken when the next is asked for. One reader at a time is active.
        """
        name, after = canonical_name(name), as_count(after, "after")
        reader, log = self._feed_reader(kind, type, entity, since, until), self.stores.log
        log.feed.check_position(after or 0)
        self._session.subscriptions.add(subscription := Subscription(log.redis, name))
        return reader.subscribe(subscription, after, follow)

    def _feed_reader(self, *filters: Any) -> FeedReader:
        wanted = feed_filter(self._session, *filters)
        return FeedReader(self.stores, wanted, cache(kinds.upcasters), self._session.notify)

    def projections(self) -> list[Json]:
        """Return how far each projection has come, and why any has stopped."""
        return projections.listing(self._session)

    def projection(
        self,
        name: str,
        key: str | None = None,
        *,
        position: int | None = None,
        timeout: float | None = None,
    ) -> ProjectionView:
        """Return a projection's documents, or just one, once it has counted up to `position`."""
        return projections.read(
            self._session, name, key, as_count(position, "position"), timeout_seconds(timeout)
        )

    def rebuild(
        self,
        name: str,
        *,
        wait: bool = True,
        timeout: float | None = None,
        on_progress: OnProgress | None = None,
    ) -> Json:
        """Have a projection folded again from the start. The old documents are served meanwhile."""
        return projections.rebuild(self._session, name, wait, timeout_seconds(timeout), on_progress)
