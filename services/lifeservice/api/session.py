"""A client's connection, and its view of the entities' heads."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from threading import RLock
from weakref import WeakSet

from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifeservice.api.connection import connect
from lifeservice.api.kinds import check_kind, client_side
from lifeservice.errors import Failed, Unreachable
from lifeservice.local.service import LocalService
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.waiting import OnProgress, Waiter
from lifeservice.settings import Settings
from lifeservice.store.log import FEW, no_such_entity, pages, wrong_kind
from lifeservice.store.migration import migrate
from lifeservice.store.receipts import Receipt
from lifeservice.store.records import Head, Json, Request, fresh_id
from lifeservice.store.stores import Notify, Stores
from lifeservice.store.subscriptions import Subscription


class Session:
    """Connects at its first use, and again after `close`. Threads may share it."""

    def __init__(self, settings: Settings, notify: Notify, on_migration: OnProgress | None) -> None:
        self.settings, self.notify, self._on_migration = settings, notify, on_migration
        self.subscriptions: WeakSet[Subscription] = WeakSet()
        self._stores: Stores | None = None
        self._is_migrated = False
        self._connecting = RLock()

    @property
    def stores(self) -> Stores:
        """The stores, with the log in the current format."""
        with self._connecting:
            stores = self.stores_as_found
            if not self._is_migrated:
                self.notify(
                    "Migrating the log to format 2. This is done once, and can be interrupted."
                )
                migrate(stores.log, self._on_migration or (lambda _: None))
                self._is_migrated = True
            return stores

    @property
    def stores_as_found(self) -> Stores:
        """The stores, for what works on a log of any released format."""
        with self._connecting:
            if self._stores is None:
                stores = connect(self.settings, self.notify)
                self._stores, self._is_migrated = stores, stores.log.is_migrated()
            return self._stores

    @property
    def is_connected(self) -> bool:
        return self._stores is not None and self._is_migrated

    def close(self) -> None:
        for subscription in list(self.subscriptions):
            subscription.release()
        stores, self._stores = self._stores, None
        if stores:
            stores.close()

    def want_plug_in(self, name: str) -> None:
        """See that the private service has a plug-in that is installed here."""
        if not self.settings.url and self.stores:
            LocalService(self.settings.home, self.notify).want_plug_in(name)

    def waiter(self, timeout: float | None = None, on_progress: OnProgress | None = None) -> Waiter:
        return Waiter(self.stores, self.notify, timeout, on_progress)

    def check_kind(self, kind: str | None) -> None:
        """Refuse a kind that is neither installed here nor in the store."""
        try:
            if kind is not None:
                check_kind(kind)
        except BadInput:
            if not self.stores.log.has_any(str(kind)):
                raise

    def find(self, name: str, kind: str | None = None) -> Head:
        """Return an entity's head as it is stored, without waiting for anything."""
        name = canonical_name(name)
        self.check_kind(kind)
        head = self.stores_as_found.log.find(name)
        if head is None or not head.exists:
            raise self.stores_as_found.log.not_found(name, kind)
        if kind and head.kind != kind:
            raise wrong_kind(name, head.kind, kind)
        return head

    def head(self, name: str, kind: str | None = None) -> Head:
        """Return an entity's head, once it has been created and has had the ticks that are due."""
        for head in self.up_to_date([self.find(name, kind)]):
            return head
        raise no_such_entity(name, kind or "entity")

    def heads(self, kind: str | None = None) -> Iterator[Head]:
        """Yield every entity's head, or those of a kind, by name and up to date."""
        self.check_kind(kind)
        for page in pages(self.stores.log.heads(kind)):
            yield from self.up_to_date(page)

    def up_to_date(self, heads: Sequence[Head]) -> list[Head]:
        """Return the heads once each entity has been created and has had the ticks that are due."""
        log, now = self.stores.log, self.stores.log.now()
        unborn = [head for head in heads if not head.version and head.pending]
        receipts = [Receipt(head.uid, "main", head.answered["main"] + 1) for head in unborn]
        late = [head for head in heads if head.next_tick is not None and head.next_tick <= now]
        # A server that takes no writes can still be read, as of its last commit.
        with suppress(Unreachable):
            ticks = log.append_many(
                [Request(fresh_id(), head.name, head.kind, ()) for head in late], len(late) > FEW
            )
            receipts += [tick for tick in ticks if isinstance(tick, Receipt)]
        waiter = self.waiter()
        for receipt in receipts:
            waiter.outcome(receipt)
        uids = [receipt.uid for receipt in receipts]
        fresh = dict.fromkeys(uids) | {head.uid: head for head in log.heads_of(uids)}
        latest = (fresh.get(head.uid, head) for head in heads)
        return [self._with_fresh_view(head) for head in latest if head and head.version]

    def view_at(self, head: Head, version: int) -> Json:
        """Return an entity's view at a version. The latest is cached, and a fold gives others."""
        if version == head.version:
            return self._with_fresh_view(head).view
        from lifeservice.runtime.fold import past_state

        state = past_state(self.stores.log, head, version)[1]
        return {} if state is None else simulation_for(head.kind).decider.view(state)

    def _with_fresh_view(self, head: Head) -> Head:
        """Fold an entity whose view was cached under another state version."""
        try:
            if head.state_version == client_side(head.kind).state_version or not head.version:
                return head
        except Failed:
            return head  # Without its simulation, the cached view is the best there is.
        from lifeservice.runtime.fold import past_state

        state = past_state(self.stores.log, head, head.version)[1]
        return replace(head, view=simulation_for(head.kind).decider.view(state))
