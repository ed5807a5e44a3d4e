"""Responses that go on: JSON lines, and server-sent events."""

import asyncio
import json
from collections.abc import AsyncGenerator
from contextlib import aclosing, suppress
from typing import Any

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from lifeservice import LifectlError
from lifeservice.web.context import Shared

JSON_LINES = "application/x-ndjson"
EVENT_STREAM = "text/event-stream"
LINES_RESPONSE: dict[int | str, dict[str, Any]] = {200: {"content": {JSON_LINES: {}}}}

_CHUNK_BYTES = 1 << 16
_KEEP_ALIVE_SECONDS = 10
_KEEP_ALIVE = b": open\n\n"


class Stream(StreamingResponse):
    """Holds one of the server's stream slots until the client leaves or the server stops."""

    def __init__(self, shared: Shared, chunks: AsyncGenerator[bytes, None], type: str) -> None:
        super().__init__(chunks, media_type=type, headers={"X-Accel-Buffering": "no"})
        self._shared, self._chunks = shared, chunks

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async with self._shared.streams.take(), aclosing(self._chunks):
            # Until the first chunk, an error can still be told by the status.
            first = await anext(self._chunks, b"")
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await _send_chunk(send, first)
            tasks = [self._send_rest(send), self.listen_for_disconnect(receive)]
            if self.media_type == EVENT_STREAM:
                tasks.append(self._keep_alive(send))
            running = [asyncio.create_task(task) for task in tasks]
            try:
                done, _ = await asyncio.wait(running, return_when=asyncio.FIRST_COMPLETED)
            finally:
                for task in running:
                    task.cancel()
                await asyncio.wait(running)
            done.pop().result()  # A failure breaks the connection, so a short list is never whole.
            await send({"type": "http.response.body"})

    async def _send_rest(self, send: Send) -> None:
        async for chunk in self._chunks:
            await _send_chunk(send, chunk)
            await asyncio.sleep(0)  # Sending need not yield, and the loop must see a reader leave.

    async def _keep_alive(self, send: Send) -> None:
        while not self._shared.stopped.done():
            await asyncio.wait([self._shared.stopped], timeout=_KEEP_ALIVE_SECONDS)
            await _send_chunk(send, _KEEP_ALIVE)


def json_lines(shared: Shared, values: AsyncGenerator[Any, None]) -> Stream:
    async def lines() -> AsyncGenerator[bytes, None]:
        chunk = bytearray()
        async with aclosing(values):
            async for value in values:
                chunk += json.dumps(value).encode() + b"\n"
                if len(chunk) >= _CHUNK_BYTES:
                    yield bytes(chunk)
                    chunk.clear()
        yield bytes(chunk)

    return Stream(shared, lines(), JSON_LINES)


def event_stream(shared: Shared, events: AsyncGenerator[bytes, None]) -> Stream:
    """Return a stream of events, which ends if the store fails. The client then reconnects."""

    async def opened() -> AsyncGenerator[bytes, None]:
        yield _KEEP_ALIVE
        with suppress(LifectlError):
            async with aclosing(events):
                async for event in events:
                    yield event

    return Stream(shared, opened(), EVENT_STREAM)


async def _send_chunk(send: Send, chunk: bytes) -> None:
    if chunk:
        await send({"type": "http.response.body", "body": chunk, "more_body": True})
