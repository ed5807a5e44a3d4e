"""A named place in the feed, which one reader at a time holds by a lease."""

import threading
import time
from contextlib import suppress
from contextvars import Context
from typing import Any

from lifecore.errors import LifectlError
from lifeservice.store import keys, scripts
from lifeservice.store.connection.server import Server
from lifeservice.store.records import fresh_id

LEASE_SECONDS = 3
_RENEW_SECONDS = 0.5


class Subscription:
    """One reader's hold on a subscription. A thread renews it, so a slow reader keeps it."""

    def __init__(self, redis: Server, name: str) -> None:
        self.position = 0
        """The last position that the reader is done with. It is saved with each renewal."""
        self._redis, self.name, self._reader = redis, name, fresh_id()
        self._held_until = 0.0
        self._released = threading.Event()
        self._renewing: threading.Thread | None = None

    @property
    def is_held(self) -> bool:
        """Whether no other reader can have taken over, even if this process was frozen."""
        return time.monotonic() < self._held_until

    def acquire(self, move_to: int | None = None) -> bool:
        """Try to become the reader. `position` is then the subscription's place."""
        self._stop_renewing()
        self.position = self.position if move_to is None else move_to
        if (saved := self._save(LEASE_SECONDS, may_go_back=move_to is not None)) < 0:
            return False
        self.position, self._released = saved, threading.Event()
        self._renewing = threading.Thread(target=self._renew, daemon=True)
        self._renewing.start()
        return True

    def release(self) -> None:
        """Save the place, and let another reader take over at once."""
        if self._renewing:
            self._stop_renewing()
            with suppress(LifectlError):  # Then the lease runs out, and some records come again.
                Context().run(self._save, 0)  # A cancelled call must still get this through.

    def _renew(self) -> None:
        # A lease that has lapsed is not renewed: another reader may have moved the place since.
        while not self._released.wait(_RENEW_SECONDS) and self.is_held:
            with suppress(LifectlError):
                self._save(LEASE_SECONDS)

    def _stop_renewing(self) -> None:
        self._released.set()
        renewing, self._renewing = self._renewing, None
        if renewing:
            renewing.join()

    def _save(self, seconds: int, may_go_back: bool = False) -> int:
        asked_at = time.monotonic()
        arguments = self.name, self._reader, 1000 * seconds, self.position, "back" * may_go_back
        saved: int = scripts.run(self._redis, "subscribe", arguments)
        self._held_until = 0 if saved < 0 else asked_at + seconds
        return saved


def places(redis: Server) -> dict[str, int]:
    """Return each subscription's position, by name."""
    stored: Any = redis.hgetall(keys.SUBSCRIPTIONS)
    return {name.decode(): int(position) for name, position in sorted(stored.items())}
