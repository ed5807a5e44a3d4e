"""Readers of worlds' frames, kept between requests because their boards make the next one quick."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import Box, Viewport
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.names import canonical_name
from lifeservice import AsyncClient, NotFound
from lifeservice.api.async_client import in_thread
from lifeservice.cancellation import check_cancelled
from lifeservice.settings import limits
from lifeservice.web.frames import Frame, Window
from lifeservice.web.models import Json

if TYPE_CHECKING:
    from lifeservice.simulations.worlds.queries.watching import Watcher

PREVIEW_CELLS, PREVIEW_POPULATION = 1 << 20, 1 << 16
"""The largest grid, and the largest population off a grid, that is shown ahead of its steps."""

_KEPT_VIEWERS, _KEPT_SECONDS = 8, 60


@dataclass(frozen=True)
class Moment:
    """A generation, or None for the latest. A preview may be one that is not yet reached."""

    generation: int | None
    preview: bool


class Viewer:
    """Draws one world's frames. One thread at a time may use it."""

    def __init__(self, watcher: "Watcher") -> None:
        self._watcher = watcher
        self._preview: tuple[int, Engine] | None = None
        """An engine that is ahead of the world, and the version that it started from."""

    @property
    def name(self) -> str:
        return self._watcher.history.head.name

    def frame(self, window: Window, moment: Moment) -> tuple[Frame, Json]:
        """Return a frame, and the facts about its world that a frame does not have."""
        watcher = self._watcher
        if moment.preview and moment.generation is not None:
            present = watcher.frame(Viewport(0, 0, 1, 1))
            if moment.generation > present.generation:
                ahead = Frame.of(self._engine_at(moment.generation).board(), window)
                return ahead, self._facts(present.running)

        def viewport(live: Box) -> Viewport:
            world = watcher.history.world
            return window.viewport(world.definition.topology, live, bool(world.running))

        seen = watcher.frame(viewport, moment.generation)
        about = seen.generation, seen.population, seen.bounds, seen.rule, seen.topology
        frame = Frame(*about, seen.viewport, seen.density_map, seen.states)
        return frame, self._facts(seen.running)

    def _engine_at(self, generation: int) -> Engine:
        history = self._watcher.history
        if not self._is_small():
            raise BadInput(f"{self.name} is too large to show ahead of its steps. Step it.")
        kept, self._preview = self._preview, None
        if kept and kept[0] == history.head.version and kept[1].generation <= generation:
            engine = kept[1]
        else:
            engine = open_engine(history.board(), limits(), 1, check_cancelled)
        engine.advance(generation - engine.generation)
        self._preview = history.head.version, engine
        return engine

    def _is_small(self) -> bool:
        world = self._watcher.history.world
        if (topology := world.definition.topology).finite:
            return topology.box.area <= PREVIEW_CELLS
        return world.now.population <= PREVIEW_POPULATION

    def _facts(self, is_running: bool) -> Json:
        history = self._watcher.history
        return {
            "uid": history.head.uid,
            "version": history.head.version,
            "first": history.first,
            "latest": history.latest,
            "running": is_running,
            "can_preview": self._is_small(),
        }


class Viewers:
    """A pool of idle viewers. A request takes one to itself, so a slow one holds up no other."""

    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._idle: list[Viewer] = []
        self._expiry: asyncio.TimerHandle | None = None

    async def frame(self, name: str, window: Window, moment: Moment) -> tuple[Frame, Json]:
        name = canonical_name(name)
        if viewer := self._take(name):
            # Its world may have been deleted or renamed, and the name given to another.
            with suppress(NotFound):
                drawn = await self._draw(viewer, window, moment)
                if viewer.name == name:
                    return drawn
        return await self._draw(Viewer(await self._client.watch(name)), window, moment)

    def _take(self, name: str) -> Viewer | None:
        for viewer in reversed(self._idle):
            if viewer.name == name:
                self._idle.remove(viewer)
                return viewer
        return None

    async def _draw(self, viewer: Viewer, window: Window, moment: Moment) -> tuple[Frame, Json]:
        drawn = await in_thread(lambda: viewer.frame(window, moment))
        self._idle[:] = [*self._idle, viewer][-_KEPT_VIEWERS:]
        if self._expiry:
            self._expiry.cancel()
        self._expiry = asyncio.get_running_loop().call_later(_KEPT_SECONDS, self._idle.clear)
        return drawn
