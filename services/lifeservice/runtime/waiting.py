"""Waiting for outcomes: as long as work advances, and never for ever."""

import time
from collections.abc import Callable

from lifeservice.errors import NotFound, TimedOut, Unreachable
from lifeservice.jobs import obstacles
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.store.receipts import Receipt
from lifeservice.store.records import Head, Json, Outcome
from lifeservice.store.stores import Notify, Stores

OnProgress = Callable[[Json], None]

STALL_SECONDS = 30
POLL_SECONDS = 0.2
_NOTICE_SECONDS = 3
_REMINDER_SECONDS = 1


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
        self._advanced_at = self._polled_at = time.monotonic()
        self._deadline = self._advanced_at + (float("inf") if timeout is None else timeout)
        self._last_seen: object = None
        self._told: set[str] = set()

    def outcome(self, receipt: Receipt) -> Outcome:
        """Block until the request is answered. Raise `TimedOut`, with the cause, if work stalls."""
        log = self._stores.log
        while True:
            seconds = min(POLL_SECONDS, self._deadline - time.monotonic())
            if outcome := log.await_outcome(receipt, seconds):
                self._advanced_at = time.monotonic()
                return outcome
            head = log.head(receipt.uid)
            if head is None:
                raise deleted()
            if head.progress and self._on_progress:
                self._on_progress(head.progress)
            if head.busy and time.monotonic() > self._polled_at + _REMINDER_SECONDS:
                self._polled_at = time.monotonic()
                log.notify(head.uid)  # Among thousands of busy entities, its turn would be rare.
            self._stores.revive()
            self._check(head)

    def _check(self, head: Head) -> None:
        now = time.monotonic()
        if now >= self._deadline:
            raise TimedOut(f"Timed out. {why_stalled(self._stores, head) or 'The work goes on.'}")
        if (seen := self._signs_of_work(head)) != self._last_seen:
            self._last_seen, self._advanced_at = seen, now
        stalled = now - self._advanced_at
        if stalled > STALL_SECONDS:
            advice = why_stalled(self._stores, head) or "To see the workers, run: lifectl status"
            raise TimedOut(f"Nothing has advanced for {STALL_SECONDS} s. {advice}")
        # The private service's workers may just be starting.
        if stalled > _NOTICE_SECONDS * (4 if self._stores.log.redis.revive else 1):
            why = why_stalled(self._stores, head)
            if why and why not in self._told:
                self._told.add(why)
                self._notify(why)

    def _signs_of_work(self, head: Head) -> object:
        """Return a value that changes while this entity's work, or work ahead of it, advances."""
        scratch, own = self._stores.scratch, (head.version, head.answered, head.progress)
        if obstacles.latest(scratch, head.uid):
            return own  # Other work may advance for ever without bringing this any nearer.
        if not head.busy:
            return own, self._stores.log.commit_count()
        steppers = live_workers(scratch, "slices")
        if any(worker.state != "idle" for worker in steppers):
            return time.monotonic()
        return own, [worker.jobs_done for worker in steppers]


def deleted() -> NotFound:
    return NotFound("The command's entity has been deleted.")


def why_stalled(stores: Stores, head: Head | None = None) -> str | None:
    """Return what holds up an entity's work, or all work, if that can be told."""
    try:
        stores.log.check_writable()
        if obstacle := obstacles.latest(stores.scratch, head.uid if head else ""):
            return obstacle
        queues = {queue for worker in live_workers(stores.scratch) for queue in worker.queues}
    except Unreachable as error:
        return error.message
    if "commands" not in queues:
        return (
            "No worker is running. Start one, with the same --url and --scratch-url: lifectl worker"
        )
    if head and head.busy and "slices" not in queues:
        return (
            "No step worker is in sight. Start one, with the same --url and --scratch-url: "
            "lifectl worker (or, for the private service: lifectl up --workers 1)"
        )
    return None
