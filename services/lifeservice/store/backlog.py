"""How much work waits, from a bounded number of reads."""

from typing import Any, NamedTuple

from lifeservice.store import keys
from lifeservice.store.log import Log
from lifeservice.store.records import Head

MOST_READ = 1000
_PENDING = -(10**15)  # As in prelude.lua.


class Backlog(NamedTuple):
    waiting: list[Head]
    """The first entities with a request that a worker could take, oldest first."""
    running: list[Head]
    """The first entities that have long work and nothing else for a worker to take."""
    unread: int
    """How many more entities have a request pending."""
    waiting_seconds: float
    """The age of the oldest request that a worker could take."""
    oldest_seconds: float
    """The age of the oldest request that has not begun, also if it is queued behind long work."""

    @property
    def heads(self) -> list[Head]:
        return self.waiting + self.running

    @property
    def requests(self) -> int:
        """The number of pending requests. An entity that was not read counts as one."""
        return sum(head.pending for head in self.heads) + self.unread


def backlog(log: Log) -> Backlog:
    # Not a transaction, which a full server would refuse.
    count, scored, unscored = log.redis.batch(
        lambda pipe: (
            pipe.zcount(keys.DUE, "-inf", 0),
            pipe.zrangebyscore(keys.DUE, "-inf", "(0", 0, MOST_READ, withscores=True),
            pipe.zrangebyscore(keys.DUE, 0, 0, 0, MOST_READ),
        ),
    )
    waiting = log.heads_of([uid.decode() for uid, _ in scored])
    running = log.heads_of([uid.decode() for uid in unscored])
    now = log.now()
    first = min([now, *(score - _PENDING for _, score in scored)])
    oldest = min([first, *_times_of_queued(log, waiting + running)])
    is_cut = MOST_READ in (len(scored), len(unscored))
    unread = max(count - len(scored) - len(unscored), 0) if is_cut else 0
    return Backlog(waiting, running, unread, (now - first) / 1000, (now - oldest) / 1000)


def _times_of_queued(log: Log, heads: list[Head]) -> list[int]:
    """Return when each request that is next after some long work was stored."""
    queued = {
        keys.commands(head.uid, "main"): number
        for head in heads
        if head.busy and (number := head.answered["main"] + 2) <= head.appended["main"]
    }
    found: Any = log.redis.batch(
        lambda pipe: [pipe.xrange(key, number, number) for key, number in queued.items()]
    )
    return [int(fields[3]) for entries in found for _, fields in entries]
