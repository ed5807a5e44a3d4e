"""A client's connection, and its view of the entities' heads."""

from contextlib import suppress
from dataclasses import replace
from threading import Lock

from lifecore.names import canonical_name
from lifeservice.api.connection import connect
from lifeservice.api.kinds import client_side
from lifeservice.errors import Failed, Unreachable
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.waiting import OnProgress, Waiter
from lifeservice.settings import Settings
from lifeservice.store.log import no_such_entity, wrong_kind
from lifeservice.store.records import Head, Receipt, Request, fresh_id
from lifeservice.store.stores import Notify, Stores


class Session:
    """Connects at its first use, and again after `close`. Threads may share it."""

    def __init__(self, settings: Settings, notify: Notify) -> None:
        self.settings, self.notify = settings, notify
        self._stores: Stores | None = None
        self._connecting = Lock()

    @property
    def stores(self) -> Stores:
        with self._connecting:
            self._stores = self._stores or connect(self.settings, self.notify)
            return self._stores

    @property
    def is_connected(self) -> bool:
        return self._stores is not None

    def close(self) -> None:
        stores, self._stores = self._stores, None
        if stores:
            stores.close()

    def waiter(self, timeout: float | None = None, on_progress: OnProgress | None = None) -> Waiter:
        return Waiter(self.stores, self.notify, timeout, on_progress)

    def find(self, name: str, kind: str | None = None) -> Head:
        """Return an entity's head as it is stored, without waiting for anything."""
        name = canonical_name(name)
        head = self.stores.log.find(name)
        if head is None or not head.exists:
            raise no_such_entity(name, kind or "pet or world")
        if kind and head.kind != kind:
            raise wrong_kind(name, head.kind, kind)
        return head

    def head(self, name: str, kind: str | None = None) -> Head:
        """Return an entity's head, once it has been created and has had the ticks that are due."""
        for head in self._up_to_date([self.find(name, kind)]):
            return head
        raise no_such_entity(name, kind or "pet or world")

    def heads(self, kind: str | None = None) -> list[Head]:
        heads = [head for head in self.stores.log.heads() if kind in (None, head.kind)]
        return self._up_to_date(heads)

    def _up_to_date(self, heads: list[Head]) -> list[Head]:
        log, now = self.stores.log, self.stores.log.now()
        unborn = [head for head in heads if not head.version and head.pending]
        receipts = [Receipt(head.uid, "main", head.answered["main"] + 1) for head in unborn]
        late = [head for head in heads if head.next_tick is not None and head.next_tick <= now]
        # A server that takes no writes can still be read, as of its last commit.
        with suppress(Unreachable):
            ticks = log.append_many(
                [Request(fresh_id(), head.name, head.kind, ()) for head in late]
            )
            receipts += [tick for tick in ticks if isinstance(tick, Receipt)]
        waiter = self.waiter()
        for receipt in receipts:
            waiter.outcome(receipt)
        fresh = {receipt.uid: log.head(receipt.uid) for receipt in receipts}
        latest = (fresh.get(head.uid, head) for head in heads)
        return [self._with_fresh_view(head) for head in latest if head and head.version]

    def _with_fresh_view(self, head: Head) -> Head:
        """Fold an entity whose view was cached under another state version."""
        try:
            if head.state_version == client_side(head.kind).state_version:
                return head
        except Failed:
            return head  # Without its simulation, the cached view is the best there is.
        from lifeservice.runtime.fold import current_state

        state = current_state(self.stores.log, head)
        return replace(head, view=simulation_for(head.kind).decider.view(state))
