"""The job that works through the due entities in bulk, a short turn at a time.

A command that is sent by itself has a job of its own. So it waits for one turn of this job at
most, however long the backlog is.
"""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from redis.exceptions import RedisError

from lifeservice.errors import Unreachable
from lifeservice.jobs import queues
from lifeservice.jobs.worker import current_worker
from lifeservice.runtime.blame import Claim
from lifeservice.runtime.command_handler import Handler, handle_commands
from lifeservice.store.due import PAGE_SIZE, REASONS, Due, DueEntity, Reason
from lifeservice.store.keys import PREFIX
from lifeservice.store.records import CommitBatch, Head, StoredRequest
from lifeservice.store.scripts import NotMigrated
from lifeservice.store.stores import Stores

logger = logging.getLogger(__name__)

_POLLS_A_TURN = 32  # With thousands of steps waiting, polling them all would starve the stepping.
_TURN_SECONDS = 0.05
_CRASH_SECONDS = 20  # For this long after a crash in bulk, entities are claimed one by one.
_CURSOR_SECONDS = 60


def handle_due(
    stores: Stores, reason: Reason, share: int = 0, shares: int = 1, size: int = PAGE_SIZE
) -> None:
    """Handle a page of the entities that are due for a reason, and enqueue the next turn."""
    if reason not in REASONS:
        return
    due, scratch = Due(stores.log.redis, stores.log.now()), stores.scratch
    size = _POLLS_A_TURN if reason == "busy" else size
    cursor = f"{PREFIX}cursor:{reason}:{share}"
    stored: Any = scratch.get(cursor)
    offset = int(stored or 0)
    with suppress(NotMigrated):
        page, is_last = due.page(reason, offset, size, share, shares)
        visited = _take_turn(stores, page, due.now)
        if is_last and len(visited) == len(page):
            if offset:
                scratch.unlink(cursor)
            return
        # Those that were settled have left the range. The rest wait for the next time round.
        scratch.set(
            cursor, offset + (due.still(reason, visited) if page else size), ex=_CURSOR_SECONDS
        )
        if reason != "busy":  # Long work is only watched over, at the supervisors' own pace.
            # A page is no larger than a turn can get through, or most of it would be read in vain.
            queues.enqueue_due(
                scratch, reason, [share], shares, min(2 * len(visited) + 8, PAGE_SIZE)
            )


def _take_turn(stores: Stores, page: Sequence[DueEntity], now: int) -> list[str]:
    """Handle entities until the turn is up, and return their uids. Small commits go together."""
    deadline, visited = time.monotonic() + _TURN_SECONDS, []
    commits: list[tuple[Head, CommitBatch]] = []
    with Claim(stores.scratch, "bulk", current_worker(), _CRASH_SECONDS) as claim:
        for head, requests in page:
            visited.append(head.uid)
            is_small = len(requests) == head.pending and not (head.busy or claim.follows_crash)
            if is_small and (batch := _next_batch(stores, head, claim, now, requests)):
                commits.append((head, batch))
            else:
                _handle_alone(stores, head.uid)
            if time.monotonic() > deadline:
                break
        stores.log.commit_each(commits)
    return visited


def _next_batch(
    stores: Stores, head: Head, claim: Claim, now: int, requests: list[StoredRequest]
) -> CommitBatch | None:
    """Return an entity's next commit, or None if it needs handling by itself."""
    try:
        handler = Handler(stores, head, claim, now, requests)
        return None if handler.has_long_work else next(handler.batches(), None)
    except (Unreachable, RedisError):
        raise
    except Exception:
        return None  # It will be met again, where it can be blamed.


def _handle_alone(stores: Stores, uid: str) -> None:
    try:
        handle_commands(stores, uid)
    except (Unreachable, RedisError):
        raise
    except Exception:
        logger.exception("Handling the entity %s failed", uid)
