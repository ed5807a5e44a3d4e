"""One reader of the feed, shared by all the event streams that have caught up with it."""

import asyncio
import json
from collections import deque
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from dataclasses import dataclass
from itertools import cycle
from typing import Any

from fastapi.sse import format_sse_event

from lifeservice import AsyncClient, LifectlError

Record = dict[str, Any]

_KEPT_RECORDS = 1024
_FOLLOWED_RECORDS = 64


@dataclass(frozen=True)
class Selection:
    """Which records a stream wants. An empty part selects all."""

    kinds: tuple[str, ...] = ()
    types: tuple[str, ...] = ()
    uid: str | None = None

    def holds(self, record: Record) -> bool:
        return (
            (not self.kinds or record["kind"] in self.kinds)
            and (not self.types or record["type"] in self.types)
            and self.uid in (None, record["uid"])
        )


def server_sent_event(record: Record) -> bytes:
    return format_sse_event(data_str=json.dumps(record), id=str(record["position"]))


async def first(
    limit: int | None, records: AsyncGenerator[Record, None]
) -> AsyncGenerator[Record, None]:
    """Yield up to `limit` records, or all, and then close their source."""
    async with aclosing(records):
        while limit != 0 and (record := await anext(records, None)):
            yield record
            limit = limit and limit - 1


class Follower:
    """Keeps the latest records while any stream is open. It never waits for a stream."""

    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._kept: deque[tuple[Record, bytes]] = deque()
        self._floor = 0
        """Every record after this position is kept."""
        self._streams = 0
        self._task: asyncio.Task[None] | None = None
        self._changed = asyncio.Event()

    async def follow(self, after: int, wanted: Selection) -> AsyncGenerator[bytes, None]:
        """Yield the wanted records after a position, as server-sent events, until the feed fails.

        A stream that falls behind the kept records reads the log until it has caught up.
        """
        if self._task is None or self._task.done():
            self._kept, self._floor = deque(), after
            self._task = asyncio.create_task(self._read(after))
        task = self._task
        self._streams += 1
        try:
            while not task.done():
                if after < (floor := self._floor):
                    async with aclosing(self._client.all_events(after)) as records:
                        async for record in records:
                            after = record["position"]
                            if wanted.holds(record):
                                yield server_sent_event(record)
                    after = max(after, floor)
                elif self._kept and self._kept[-1][0]["position"] > after:
                    events = self._kept_after(after, wanted)
                    after = self._kept[-1][0]["position"]
                    yield events
                else:
                    await self._changed.wait()
        finally:
            self._streams -= 1
            if not self._streams and self._task:
                self._task.cancel()
                self._task = None

    def _kept_after(self, position: int, wanted: Selection) -> bytes:
        events = []
        for record, event in reversed(self._kept):
            if record["position"] <= position:
                break
            if wanted.holds(record):
                events.append(event)
        return b"".join(reversed(events))

    async def _read(self, after: int) -> None:
        try:
            with suppress(LifectlError):  # The streams end, and hear the cause as they reconnect.
                # Following fetches a record at a time, so a plain read catches up with a burst.
                for limit, follow in cycle([(_FOLLOWED_RECORDS, True), (None, False)]):
                    records = first(limit, self._client.all_events(after, follow=follow))
                    async with aclosing(records):
                        async for record in records:
                            after = record["position"]
                            self._keep(record)
        finally:
            self._wake()

    def _keep(self, record: Record) -> None:
        self._kept.append((record, server_sent_event(record)))
        if len(self._kept) > _KEPT_RECORDS:
            self._floor = self._kept.popleft()[0]["position"]
        self._wake()

    def _wake(self) -> None:
        self._changed.set()
        self._changed = asyncio.Event()
