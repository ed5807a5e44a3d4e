"""Frames of worlds for browsers: as many bytes as the window has pixels, whatever the world."""

import time
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box, Topology, Viewport, extent
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.names import canonical_name
from lifecore.world.overview import TILE
from lifeservice import AsyncClient, NotFound
from lifeservice.api.async_client import in_thread
from lifeservice.cancellation import check_cancelled
from lifeservice.settings import limits

if TYPE_CHECKING:
    from lifeservice.simulations.worlds.queries.watching import Watcher

PREVIEW_CELLS, PREVIEW_POPULATION = 1 << 20, 1 << 16
"""The largest grid, and the largest population off a grid, that is shown ahead of its steps."""

_KEPT_VIEWERS, _KEPT_SECONDS = 8, 60
_CELLS_UNDER_A_STEP = 1 << 24


@dataclass(frozen=True)
class FrameRequest:
    """A window. With no corner it is centred on the live cells, and with no scale it fits them."""

    columns: int
    rows: int
    scale: int | None
    corner: tuple[int, int] | None
    generation: int | None
    preview: bool

    def viewport(self, topology: Topology, live: Box, is_running: bool) -> Viewport:
        """Return the pixels of the window that can hold live cells."""
        scene = live if self.scale else extent(topology, live)
        needed = max(-(-scene.width // self.columns), -(-scene.height // self.rows), 1)
        scale = self.scale or 1 << (needed - 1).bit_length()
        window = Box.centred(self.columns * scale, self.rows * scale)
        if self.corner:
            window = Box(*self.corner, window.width, window.height)
        else:
            window = window.moved(scene.left + scene.width // 2, scene.top + scene.height // 2)
        seen = window.overlap(live)
        if is_running and topology.finite and seen.area > _CELLS_UNDER_A_STEP:
            scale = max(scale, TILE)  # The overview is read in place of the cells.
        if not seen.area:
            seen = Box(live.left, live.top, 1, 1)  # A frame has at least one pixel.
        # Pixels are counted from the grid's corner, so that they stay put as the window moves.
        left = seen.left - (seen.left - topology.box.left) % scale
        top = seen.top - (seen.top - topology.box.top) % scale
        columns, rows = -((left - seen.right) // scale), -((top - seen.bottom) // scale)
        return Viewport(left, top, columns, rows, scale)


@dataclass(frozen=True)
class Frame:
    facts: dict[str, Any]
    pixels: bytes


class Viewer:
    """Draws one world's frames. One thread at a time may use it."""

    def __init__(self, watcher: "Watcher") -> None:
        self._watcher = watcher
        self._preview: tuple[int, Engine] | None = None
        """An engine that is ahead of the world, and the version that it started from."""
        self.name, self.used_at = watcher.history.head.name, 0.0

    def frame(self, request: FrameRequest) -> Frame:
        watcher, wanted = self._watcher, request.generation
        topology = watcher.history.world.definition.topology

        def viewport(live: Box) -> Viewport:
            return request.viewport(topology, live, watcher.history.head.busy)

        if request.preview and wanted is not None:
            present = watcher.frame(Viewport(0, 0, 1, 1))
            if wanted > present.generation:
                board = self._ahead(wanted, present.state["version"], present.population)
                live = board.cells.bounds()
                view, population = viewport(live), board.cells.population()
                facts = self._facts(present.state, wanted, population, live)
                return _encoded(facts, view, board.cells.density_map(view))
        frame = watcher.frame(viewport, wanted)
        facts = self._facts(frame.state, frame.generation, frame.population, frame.bounds)
        return _encoded(facts, frame.viewport, frame.density_map)

    def _ahead(self, generation: int, version: int, population: int) -> Board:
        history = self._watcher.history
        if not _is_small(history.world.definition.topology, population):
            raise BadInput(f"{self.name} is too large to preview. Step it.")
        kept, self._preview = self._preview, None
        if kept and kept[0] == version and kept[1].generation <= generation:
            engine = kept[1]
        else:
            engine = open_engine(history.board(), limits(), 1, check_cancelled)
        engine.advance(generation - engine.generation)
        self._preview = version, engine
        return engine.board()

    def _facts(
        self, state: dict[str, Any], generation: int, population: int, live: Box
    ) -> dict[str, Any]:
        history = self._watcher.history
        topology = history.world.definition.topology
        return {
            **{key: state[key] for key in ("name", "version", "rule", "topology")},
            "states": state.get("states", 2),
            "generation": generation,
            "population": population,
            "first": history.first,
            "latest": history.latest,
            "running": history.head.busy,
            "can_preview": _is_small(topology, history.world.now.population),
            "grid": _as_list(topology.box),
            "bounds": _as_list(live),
        }


class Viewers:
    """Keeps a few idle viewers, whose boards make the next frame of their worlds quick."""

    def __init__(self, client: AsyncClient) -> None:
        self._client = client
        self._idle: list[Viewer] = []

    async def frame(self, name: str, request: FrameRequest) -> Frame:
        name = canonical_name(name)
        if viewer := self._take(name):
            with suppress(NotFound):  # The name may have passed to another world.
                frame = await self._draw(viewer, request)
                if frame.facts["name"] == name:
                    return frame
                self._idle.remove(viewer)
        return await self._draw(Viewer(await self._client.watch(name)), request)

    def _take(self, name: str) -> Viewer | None:
        recent = time.monotonic() - _KEPT_SECONDS
        self._idle = [viewer for viewer in self._idle if viewer.used_at > recent]
        for viewer in reversed(self._idle):
            if viewer.name == name:
                self._idle.remove(viewer)
                return viewer
        return None

    async def _draw(self, viewer: Viewer, request: FrameRequest) -> Frame:
        frame = await in_thread(lambda: viewer.frame(request))
        viewer.used_at = time.monotonic()
        self._idle = [*self._idle, viewer][-_KEPT_VIEWERS:]
        return frame


def _is_small(topology: Topology, population: int) -> bool:
    if topology.finite:
        return topology.box.area <= PREVIEW_CELLS
    return population <= PREVIEW_POPULATION


def _encoded(facts: dict[str, Any], view: Viewport, densities: Any) -> Frame:
    if view.scale == 1:
        encoding, pixels = "bits", np.packbits(densities > 0, axis=1)
    else:
        encoding, pixels = "densities", np.ceil(densities * 255).astype(np.uint8)
    window = {key: getattr(view, key) for key in ("left", "top", "columns", "rows", "scale")}
    return Frame(facts | window | {"encoding": encoding}, pixels.tobytes())


def _as_list(box: Box) -> list[int]:
    return [box.left, box.top, box.width, box.height]
