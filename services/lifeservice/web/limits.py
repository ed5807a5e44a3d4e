"""How much one request may ask for, and how many requests of a sort may be open."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from lifeservice.web.errors import TooLarge, TooMany

BODY_BYTES = 8 << 20
BATCH_COMMANDS = 10_000
FRAME_PIXELS = 1 << 22
EXPORT_BYTES = 64 << 20
NEW_CELLS = 1 << 28
CAPS = {"max_cells": NEW_CELLS, "max_live_cells": 1 << 25, "max_file_bytes": 64 << 20}
"""Bounds on the settings that `Limits` names. A compressed file can hold more than a body."""
STEP_CELL_UPDATES = 10**15
"""A finite grid's cells times a step's generations."""
RUN_SOUPS = 10**8
LATEST_EVENTS = 10_000
SAMPLES = 10_000
STREAMS = 256
WAITS = 256
COMPUTATIONS, QUEUED_COMPUTATIONS = 4, 60
COMPUTE_SECONDS = 30
WAIT_SECONDS = 300


def check_size(figure: int, limit: int, what: str, advice: str) -> None:
    """Refuse a figure over its limit. `what` reads like "The number of pixels"."""
    if figure > limit:
        raise TooLarge(f"{what} is too large: the limit over HTTP is {limit:,}. {advice}")


class Slots:
    """Lets some requests run at once and some more queue, and refuses the rest."""

    def __init__(self, what: str, running: int, queued: int = 0) -> None:
        self._what, self._most = what, running + queued
        self._running = asyncio.Semaphore(running)
        self._taken = 0

    @asynccontextmanager
    async def take(self) -> AsyncIterator[None]:
        if self._taken >= self._most:
            raise TooMany(f"The limit of {self._most} {self._what} is reached. Try again soon.")
        self._taken += 1
        try:
            async with self._running:
                yield
        finally:
            self._taken -= 1
