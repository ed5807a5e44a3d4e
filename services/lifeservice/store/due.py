"""The entities that need a worker, by why they do.

They share one sorted set, in three ranges of its scores. Each range is worked through apart, so
that however long one is, it hides no other.
"""

from collections.abc import Sequence
from math import inf
from typing import Any, Literal, NamedTuple, get_args

from lifeservice.store import keys, scripts
from lifeservice.store.connection.server import Server
from lifeservice.store.records import Head, StoredRequest

Reason = Literal["backlog", "busy", "ticks"]
REASONS: tuple[Reason, ...] = get_args(Reason)
PAGE_SIZE = 200

_FEW_REQUESTS = 8
_PAGE_BYTES = 256 << 10


class DueEntity(NamedTuple):
    head: Head
    requests: list[StoredRequest]
    """Its pending requests on the main lane, if they are few. Else none."""


class Due:
    """What is due at the server's time `now`."""

    def __init__(self, redis: Server, now: int) -> None:
        self._redis, self.now = redis, now
        # In the backlog, the entity with the oldest request comes first.
        self._ranges = {"backlog": (-inf, -1), "busy": (0, 0), "ticks": (1, now)}

    def counts(self) -> dict[Reason, int]:
        replies = self._redis.batch(
            lambda pipe: [pipe.zcount(keys.DUE, *self._ranges[reason]) for reason in REASONS]
        )
        return dict(zip(REASONS, replies, strict=True))

    def page(
        self, reason: Reason, offset: int, size: int, share: int, shares: int
    ) -> tuple[list[DueEntity], bool]:
        """Return about `size` entities of one share of a range, and whether they are its last."""
        limits = offset, size, share, shares, _FEW_REQUESTS, _PAGE_BYTES
        rows, is_last = scripts.run(self._redis, "due", (*map(str, self._ranges[reason]), *limits))
        return [_entity(*row) for row in rows if row[1]], bool(is_last)

    def still(self, reason: Reason, uids: Sequence[str]) -> int:
        """Return how many of these entities are due for a reason."""
        scores: Any = self._redis.zmscore(keys.DUE, list(uids)) if uids else []
        lowest, highest = self._ranges[reason]
        return sum(score is not None and lowest <= score <= highest for score in scores)


def _entity(uid: bytes, fields: list[bytes], requests: Any) -> DueEntity:
    head = Head.decode(uid.decode(), dict(zip(fields[::2], fields[1::2], strict=True)))
    return DueEntity(head, [StoredRequest.decode(*entry) for entry in requests])
