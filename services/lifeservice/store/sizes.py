"""Finding the entities that take the most of the log server's memory.

An index of sizes would cost every commit a write. So the server estimates them when asked, a page
at a time, and only the leaders are measured.
"""

from collections import Counter
from pathlib import Path
from typing import Any, get_args

from redis.exceptions import ResponseError

from lifeservice.errors import Unreachable
from lifeservice.store import keys
from lifeservice.store.log import Log
from lifeservice.store.records import Head

_CANDIDATES_A_PLACE = 4


def largest(log: Log, count: int) -> list[tuple[Head, int | None]]:
    """Return the largest entities and their bytes, which are None if the server will not say."""
    uids = _candidates(log, count * _CANDIDATES_A_PLACE) if count else []
    heads = [head for head in log.heads_of(uids) if head.exists]
    try:
        measured = [(head, _measure(log, head.uid)) for head in heads]
    except (ResponseError, Unreachable):
        return [(head, None) for head in heads[:count]]
    return [*sorted(measured, key=lambda each: -each[1])[:count]]


def _candidates(log: Log, count: int) -> list[str]:
    script = (Path(__file__).with_name("lua") / "sizes.lua").read_text()
    leaders: list[tuple[bytes, int]] = []
    cursor = None
    while cursor != b"0":
        floor = leaders[-1][1] if len(leaders) == count else 0
        reply: Any = log.redis.eval(script, 0, cursor or 0, floor)
        cursor, found = reply[0], dict(zip(reply[1::2], reply[2::2], strict=True))
        leaders = Counter(dict(leaders) | found).most_common(count)
    return [uid.decode() for uid, _ in leaders]


def _measure(log: Log, uid: str) -> int:
    sizes = log.redis.batch(
        lambda pipe: [
            pipe.memory_usage(keys.part(uid, part), samples=100) for part in get_args(keys.Part)
        ]
    )
    return sum(filter(None, sizes))
