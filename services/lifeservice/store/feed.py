"""The feed: every event in the store, in the order of their commits.

An entry names an entity and a range of its versions, and its id is the last of their positions. So
a commit costs one entry however many events it has, and a deleted entity's events just vanish.
"""

import json
import sys
from collections.abc import Collection, Generator, Iterator
from typing import Any, NamedTuple

from lifecore.errors import BadInput
from lifeservice.errors import Failed
from lifeservice.store import keys, scripts
from lifeservice.store.connection.server import Server
from lifeservice.store.records import Json

PAGE = 2000
# The server does nothing else while it reads a page, so pages of large records are shorter.
_PAGE_BYTES, _FIRST_PAGE = 400_000, 250

Run = tuple[int, str, str | None, str, int | None, int, str | None, Json, list[Json]]
"""Consecutive records of one entity, time and cause, as read.lua describes them."""


class Selection(NamedTuple):
    """Whose records to read. An empty field allows all."""

    uid: str = ""
    kinds: Collection[str] = ()


class Page(NamedTuple):
    runs: list[Run]
    end: int
    """The last position that it covers, whether or not that record was selected."""


class Feed:
    def __init__(self, redis: Server) -> None:
        self._redis = redis

    def end(self) -> int:
        """Return the last position that has been given."""
        return int(self._redis.get(keys.POSITION) or 0)

    def check_position(self, position: int) -> int:
        """Refuse a position that the feed has not reached, and return the feed's end."""
        if not 0 <= position <= (end := self.end()):
            raise BadInput(
                f"The feed has no position {position}. Choose one from 0 to its end, {end}. "
                "A position from another store means nothing here."
            )
        return end

    def pages(
        self, after: int, last: int, selection: Selection, limit: int = sys.maxsize
    ) -> Generator[Page, None, None]:
        """Yield the records from one position to another, in at most `limit` pages."""
        return self._read("feed", after, last, selection, limit)

    def history(self, uid: str, last: int) -> Iterator[Page]:
        """Yield one entity's events, in the same form. Their positions are not looked up."""
        return self._read("entity", 0, last, Selection(uid), sys.maxsize)

    def latest_uids(self, after: int, limit: int) -> list[str]:
        """Return whom the last few entries after a position are for, in their order."""
        entries: Any = self._redis.xrevrange(keys.FEED, "+", after + 1, count=limit)
        return [next(iter(fields.values())).decode() for _, fields in reversed(entries)]

    def await_more(self, after: int, seconds: float) -> int:
        """Block until the feed passes a position or the time is up, and return its end."""
        self._redis.xread({keys.FEED: after}, count=1, block=max(int(seconds * 1000), 1))
        return self.end()

    def _read(
        self, source: str, after: int, last: int, selection: Selection, limit: int
    ) -> Generator[Page, None, None]:
        """Yield pages. The server reads each while the caller works on the one before."""
        kinds = f" {' '.join(selection.kinds)} " if selection.kinds else ""
        size, wanted, reply = min(_FIRST_PAGE, PAGE), (selection.uid, kinds), None
        for left in reversed(range(limit if after < last else 0)):
            call = source, after, last, size, *wanted
            after, text = reply or scripts.run(self._redis, "read", call)
            if after >= last or not left:
                yield _page(text, after)
                return
            size = min(size * _PAGE_BYTES // len(text) + 1, PAGE)
            call = source, after, last, size, *wanted
            with scripts.sent_ahead(self._redis, "read", call) as receive:
                yield _page(text, after)
                reply = receive()


def _page(text: bytes, end: int) -> Page:
    try:
        return Page(json.loads(text), end)
    except ValueError:
        raise Failed(scripts.DAMAGED) from None
