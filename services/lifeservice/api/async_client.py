"""`Client` for asyncio. Each call runs the blocking one in a thread, which a cancel really ends."""

import asyncio
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from functools import partial, wraps
from itertools import islice
from pathlib import Path
from threading import Event
from time import monotonic
from typing import Any, Concatenate, ParamSpec, Self, TypeVar

from lifeservice.api.client import Client
from lifeservice.api.client.base import logger
from lifeservice.cancellation import cancelled
from lifeservice.runtime.waiting import OnProgress
from lifeservice.store.stores import Notify

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Threads are made as needed. Most of them only wait, so asyncio's own pool is far too small.
_threads = ThreadPoolExecutor(max_workers=4096, thread_name_prefix="lifectl")
_BATCH_SECONDS = 0.02


async def in_thread(call: Callable[[], Result], begun: list[Future[Any]] | None = None) -> Result:
    context, event = copy_context(), Event()
    context.run(cancelled.set, event)
    future = _threads.submit(context.run, call)
    if begun is not None:
        begun[:] = [future]
    try:
        return await asyncio.wrap_future(future)
    except asyncio.CancelledError:
        event.set()
        raise


def _awaited(
    method: Callable[Concatenate[Client, Arguments], Result],
) -> Callable[Concatenate["AsyncClient", Arguments], Coroutine[Any, Any, Result]]:
    @wraps(method)
    async def call(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> Result:
        return await in_thread(partial(method, self._client, *args, **kwargs))

    return call


def _take(items: Iterator[Result], most: int) -> tuple[list[Result], Exception | None]:
    """Return up to `most` items that come within a moment, and any error that ended them."""
    taken, deadline = [], monotonic() + _BATCH_SECONDS
    try:
        for item in islice(items, most):
            taken.append(item)
            if monotonic() > deadline:
                break
    except Exception as error:
        return taken, error
    return taken, None


def _iterated(
    method: Callable[Concatenate[Client, Arguments], Iterator[Result]],
    at_once: int = 512,
) -> Callable[Concatenate["AsyncClient", Arguments], AsyncGenerator[Result, None]]:
    @wraps(method)
    async def iterate(
        self: "AsyncClient", /, *args: Arguments.args, **kwargs: Arguments.kwargs
    ) -> AsyncGenerator[Result, None]:
        items = await in_thread(partial(method, self._client, *args, **kwargs))
        latest: list[Future[Any]] = []

        def close() -> None:
            wait(latest)  # A generator cannot be closed while a cancelled call is still inside it.
            if isinstance(items, Generator):
                items.close()

        try:
            # Changing threads for each item is slow, but one that follows must not wait for more.
            take = partial(_take, items, 1 if kwargs.get("follow") else at_once)
            while any(batch := await in_thread(take, latest)):
                for item in batch[0]:
                    yield item
                if batch[1]:
                    raise batch[1]
        finally:
            await asyncio.shield(asyncio.wrap_future(_threads.submit(close)))

    return iterate


class AsyncClient:
    """Has every method of `Client`, to await or, where that yields, to use with `async for`.

    Callbacks such as `notify` are called from other threads.
    """

    def __init__(
        self,
        url: str | None = None,
        *,
        scratch_url: str | None = None,
        home: str | Path | None = None,
        notify: Notify = logger.warning,
        on_migration: OnProgress | None = None,
    ) -> None:
        self._client = Client(
            url, scratch_url=scratch_url, home=home, notify=notify, on_migration=on_migration
        )

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    close = _awaited(Client.close)
    new_id = _awaited(Client.new_id)
    store = _awaited(Client.store)
    is_stored = _awaited(Client.is_stored)
    outcome = _awaited(Client.outcome)
    submit = _awaited(Client.submit)
    store_batch = _awaited(Client.store_batch)
    check_batch = _awaited(Client.check_batch)
    summary = _awaited(Client.summary)
    kinds = _awaited(Client.kinds)
    new = _awaited(Client.new)
    send = _awaited(Client.send)
    fork = _awaited(Client.fork)
    store_fork = _awaited(Client.store_fork)
    rename = _awaited(Client.rename)
    delete = _awaited(Client.delete)
    entity = _awaited(Client.entity)
    names = _awaited(Client.names)
    show = _awaited(Client.show)
    states = _awaited(Client.states)
    verify = _awaited(Client.verify)
    position = _awaited(Client.position)
    projection = _awaited(Client.projection)
    projections = _awaited(Client.projections)
    rebuild = _awaited(Client.rebuild)
    new_pet = _awaited(Client.new_pet)
    act = _awaited(Client.act)
    rebirth = _awaited(Client.rebirth)
    diary = _awaited(Client.diary)
    pet_stats = _awaited(Client.pet_stats)
    default_pet = _awaited(Client.default_pet)
    hint = _awaited(Client.hint)
    new_world = _awaited(Client.new_world)
    step = _awaited(Client.step)
    cancel = _awaited(Client.cancel)
    cells = _awaited(Client.cells)
    watch = _awaited(Client.watch)
    set_cells = _awaited(Client.set_cells)
    clear = _awaited(Client.clear)
    paste = _awaited(Client.paste)
    set_rule = _awaited(Client.set_rule)
    undo = _awaited(Client.undo)
    diff = _awaited(Client.diff)
    populations = _awaited(Client.populations)
    pattern = _awaited(Client.pattern)
    rules = _awaited(Client.rules)
    identify = _awaited(Client.identify)
    census = _awaited(Client.census)
    new_search = _awaited(Client.new_search)
    run_search = _awaited(Client.run_search)
    cancel_search = _awaited(Client.cancel_search)
    search_objects = _awaited(Client.search_objects)
    status = _awaited(Client.status)
    metrics = _awaited(Client.metrics)
    up = _awaited(Client.up)
    down = _awaited(Client.down)
    work = _awaited(Client.work)
    backup = _awaited(Client.backup)
    restore = _awaited(Client.restore)

    entities = _iterated(Client.entities)
    events = _iterated(Client.events)
    commands = _iterated(Client.commands)
    tail = _iterated(Client.tail, at_once=1)
    replay = _iterated(Client.replay)
    all_events = _iterated(Client.all_events)
    alerts = _iterated(Client.alerts, at_once=1)
    subscribe = _iterated(Client.subscribe, at_once=1)
