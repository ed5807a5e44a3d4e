"""Waiting for outcomes: as long as work advances, and never for ever."""

import time
from collections.abc import Callable
from typing import Any

from lifeservice.errors import NotFound, TimedOut
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.store import keys
from lifeservice.store.records import Head, Json, Outcome, Receipt
from lifeservice.store.stores import Notify, Stores

OnProgress = Callable[[Json], None]

STALL_SECONDS = 30
_LOOK_SECONDS = 0.2
_NOTICE_SECONDS = 3


class Waiter:
    """One wait, which may span many outcomes. `on_progress` is given `Head.progress`."""

    def __init__(
        self,
        stores: Stores,
        notify: Notify,
        timeout: float | None = None,
        on_progress: OnProgress | None = None,
    ) -> None:
        self._stores, self._notify, self._on_progress = stores, notify, on_progress
        self._advanced_at = time.monotonic()
        self._deadline = self._advanced_at + (float("inf") if timeout is None else timeout)
        self._last_seen: object = None
        self._has_told = False

    def outcome(self, receipt: Receipt) -> Outcome:
        log = self._stores.log
        while True:
            seconds = min(_LOOK_SECONDS, self._deadline - time.monotonic())
            if outcome := log.await_outcome(receipt, seconds):
                self._advanced_at = time.monotonic()
                return outcome
            head = log.head(receipt.uid)
            if head is None:
                raise NotFound("The command's pet or world has been deleted.")
            if head.progress and self._on_progress:
                self._on_progress(head.progress)
            self._stores.revive()
            self._check(head)

    def _check(self, head: Head) -> None:
        now = time.monotonic()
        if now >= self._deadline:
            raise TimedOut(f"Timed out. {self._hindrance(head) or 'The work goes on.'}")
        if (seen := self._signs_of_work(head)) != self._last_seen:
            self._last_seen, self._advanced_at = seen, now
        stalled = now - self._advanced_at
        if stalled > STALL_SECONDS:
            why = self._hindrance(head) or "To see why, run: lifectl status"
            raise TimedOut(f"Nothing has advanced for {STALL_SECONDS} s. {why}")
        # The private service's workers may just be starting.
        grace = _NOTICE_SECONDS * (4 if self._stores.log.redis.revive else 1)
        if stalled > grace and not self._has_told and (advice := self._hindrance(head)):
            self._has_told = True
            self._notify(advice)

    def _signs_of_work(self, head: Head) -> object:
        """A value that changes while this entity's work, or work ahead of it, advances."""
        if not head.busy:
            return head.version, head.answered, self._stores.log.redis.get(keys.COMMITS)
        steppers = live_workers(self._stores.scratch, "slices")
        if any(worker.state != "idle" for worker in steppers):
            return time.monotonic()
        return head.version, head.progress, [worker.jobs_done for worker in steppers]

    def _hindrance(self, head: Head) -> str | None:
        log = self._stores.log
        listeners: Any = log.redis.pubsub_numsub(log.channel)
        if not listeners[0][1]:
            return "No worker is running. Start one, with the same --url: lifectl worker"
        if head.busy and not live_workers(self._stores.scratch, "slices"):
            return (
                "No step worker is in sight. Start one, with the same --url and --scratch-url: "
                "lifectl worker (or, for the private service: lifectl up --workers 1)"
            )
        return None
