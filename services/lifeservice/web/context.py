"""What the routes share: the client, the caches, and the limits on work in progress."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request

from lifeservice import AsyncClient, Unreachable
from lifeservice.web import limits
from lifeservice.web.errors import TooLarge
from lifeservice.web.following import Follower
from lifeservice.web.limits import Slots
from lifeservice.web.viewers import Viewers

Result = TypeVar("Result")


class Shared:
    """All that one server holds. Any of it can be lost, so several servers can share a store."""

    def __init__(self, client: AsyncClient) -> None:
        self.client = client
        self.follower, self.viewers = Follower(client), Viewers(client)
        self.streams = Slots("open streams", limits.STREAMS)
        self.waits = Slots("requests that wait for a worker", limits.WAITS)
        self.computations = Slots("computations", limits.COMPUTATIONS, limits.QUEUED_COMPUTATIONS)
        self.stopped: asyncio.Future[None] = asyncio.Future()
        """Done when the server is stopping. Whatever still waits then ends."""


class Call:
    """One request's way to the client."""

    def __init__(self, request: Request) -> None:
        self.request = request
        self.shared: Shared = request.app.state.shared
        self.client = self.shared.client
        self.warnings: list[str] = []

    async def compute(self, work: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """Do work that takes this machine's cores, in turn and within the time limit."""
        try:
            async with asyncio.timeout(limits.COMPUTE_SECONDS), self.shared.computations.take():
                return await self._while_connected(work())
        except TimeoutError:
            raise TooLarge(
                f"That takes more than {limits.COMPUTE_SECONDS} s, the limit over HTTP. "
                "Ask for less, or use the command line.",
                stored=None,
            ) from None

    async def wait(self, work: Callable[[], Coroutine[Any, Any, Result]]) -> Result:
        """Make a call that waits for the workers."""
        async with self.shared.waits.take():
            return await self._while_connected(work())

    async def _while_connected(self, work: Coroutine[Any, Any, Result]) -> Result:
        task, watch = asyncio.create_task(work), asyncio.create_task(self._disconnection())
        try:
            await asyncio.wait(
                (task, watch, self.shared.stopped), return_when=asyncio.FIRST_COMPLETED
            )
            if task.done():
                return task.result()
            raise Unreachable("The server is stopping. Send the request again.", stored=None)
        finally:
            task.cancel()
            watch.cancel()

    async def _disconnection(self) -> None:
        while (await self.request.receive())["type"] != "http.disconnect":
            pass


async def _call(request: Request) -> Call:  # FastAPI would run a plain function in a thread.
    return Call(request)


CallDependency = Annotated[Call, Depends(_call)]
