"""Whether commands are being carried out, and if not, why not."""

import time
from contextlib import suppress

from redis.exceptions import RedisError

from lifeservice.errors import Unreachable
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.runtime.waiting import STALL_SECONDS, why_stalled
from lifeservice.store.backlog import Backlog
from lifeservice.store.connection.checks import check_server
from lifeservice.store.log import Log
from lifeservice.store.stores import Stores

_MOST_EXAMINED = 10
_WATCH_SECONDS = 2
_POLL_SECONDS = 0.05


def obstacle(stores: Stores, backlog: Backlog) -> str | None:
    """Return the first reason that work is not moving."""
    if not stores.log.is_migrated():
        return "This log is in format 1, so commands wait. To migrate it, run: lifectl list"
    examined = (*backlog.waiting[:_MOST_EXAMINED], *backlog.running[:_MOST_EXAMINED], None)
    try:
        return (
            check_server(stores.log.redis).write_refusal
            or _silent_workers(stores)
            or next(filter(None, (why_stalled(stores, head) for head in examined)), None)
            or _stalled_backlog(stores.log, backlog)
        )
    except Unreachable as error:
        return error.message


def _silent_workers(stores: Stores) -> str | None:
    """Tell of supervisors that listen to the log, if no command worker has a heartbeat here."""
    if live_workers(stores.scratch, "commands"):
        return None
    with suppress(Unreachable, RedisError):
        # A server's refusal, or workers that keep dying, would explain more.
        is_unexplained = (why_stalled(stores) or "").startswith("No worker")
        if is_unexplained and stores.log.redis.pubsub_channels(
            f"{stores.log.channel}:supervisor:*"
        ):
            return (
                f"No worker has a heartbeat on {stores.scratch.label}, though some are connected "
                "to the log. They are starting, or frozen, or use another scratch server. "
                "Restart them, with the same --url and --scratch-url: lifectl worker"
            )
    return None


def _stalled_backlog(log: Log, backlog: Backlog) -> str | None:
    """Tell of an old request, unless commits show that the workers are only behind."""
    if backlog.waiting_seconds <= STALL_SECONDS:
        return None
    commits, deadline = log.commit_count(), time.monotonic() + _WATCH_SECONDS
    while time.monotonic() < deadline:
        time.sleep(_POLL_SECONDS)
        if log.commit_count() != commits:
            return None
    return (
        f"A request has waited {backlog.waiting_seconds:,.0f} s, and the workers commit nothing. "
        "See their log, and restart them."
    )
