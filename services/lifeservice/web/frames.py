"""Frames for browsers: as many bytes as the window has pixels, whatever the size of the world."""

import gzip
import json
from dataclasses import asdict, astuple, dataclass
from hashlib import blake2b

import numpy as np
from fastapi import Response
from numpy.typing import NDArray
from starlette.datastructures import Headers

from lifecore.life.board import Board
from lifecore.life.cells.geometry import Box, Topology, Viewport, extent
from lifecore.life.pictures.palette import THEMES, density_colours, state_colours
from lifecore.life.rules.rule import Rule
from lifecore.world.overview import TILE
from lifeservice.web.models import Json

FRAME_TYPE = "application/octet-stream"

_CELLS_UNDER_A_STEP = 1 << 24
_WORTH_COMPRESSING = 1 << 16


@dataclass(frozen=True)
class Window:
    """What is wanted. With no corner it is centred on the live cells, and with no scale it fits."""

    columns: int
    rows: int
    scale: int | None = None
    corner: tuple[int, int] | None = None

    def viewport(self, topology: Topology, live: Box, is_stepping: bool = False) -> Viewport:
        """Return the pixels of the window that can hold live cells."""
        scene = live if self.scale else extent(topology, live)
        needed = max(-(-scene.width // self.columns), -(-scene.height // self.rows), 1)
        scale = self.scale or 1 << (needed - 1).bit_length()
        width, height = self.columns * scale, self.rows * scale
        centred = scene.left + (scene.width - width) // 2, scene.top + (scene.height - height) // 2
        seen = Box(*(self.corner or centred), width, height).overlap(live)
        if is_stepping and topology.finite and seen.area > _CELLS_UNDER_A_STEP:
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
    """One generation in a viewport. `states` is given if a pixel is a cell of many states."""

    generation: int
    population: int
    bounds: Box
    rule: Rule
    topology: Topology
    viewport: Viewport
    densities: NDArray[np.float32]
    states: NDArray[np.uint8] | None

    @staticmethod
    def of(board: Board, window: Window) -> "Frame":
        cells, bounds = board.cells, board.cells.bounds()
        view = window.viewport(board.topology, bounds)
        states = cells.states(view.box) if view.scale == 1 and board.rule.states > 2 else None
        about = board.generation, cells.population(), bounds, board.rule, board.topology
        return Frame(*about, view, cells.density_map(view), states)

    def response(self, request: Headers, more_facts: Json) -> Response:
        """Return the pixels with their description in a header, or 304 if the client has them."""
        facts = json.dumps(self._facts() | more_facts)
        tag = f'W/"{blake2b(facts.encode(), digest_size=12).hexdigest()}"'
        headers = {"Lifectl-Frame": facts, "ETag": tag}
        if more_facts and request.get("if-none-match") == tag:
            return Response(None, 304, headers)
        body = self._pixels().tobytes()
        if len(body) > _WORTH_COMPRESSING and "gzip" in request.get("accept-encoding", ""):
            body, headers["Content-Encoding"] = gzip.compress(body, compresslevel=1), "gzip"
        return Response(body, 200, headers, FRAME_TYPE)

    def _facts(self) -> Json:
        two_states = "bits" if self.viewport.scale == 1 else "densities"
        return asdict(self.viewport) | {
            "encoding": two_states if self.states is None else "states",
            "generation": self.generation,
            "population": self.population,
            "rule": str(self.rule),
            "states": self.rule.states,
            "topology": self.topology.name,
            "grid": astuple(self.topology.box),
            "bounds": astuple(self.bounds),
        }

    def _pixels(self) -> NDArray[np.uint8]:
        if self.states is not None:
            return self.states
        if self.viewport.scale == 1:
            return np.packbits(self.densities > 0, axis=1)
        return np.ceil(self.densities * 255).astype(np.uint8)


def palettes(rule: Rule) -> Json:
    """Return, for each theme, the colours of the rule's states and of the 256 densities."""
    return {
        name: {"states": state_colours(rule, theme), "densities": density_colours(theme)}
        for name, theme in THEMES.items()
    }
