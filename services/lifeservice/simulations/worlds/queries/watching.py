"""Frames for viewers. They only read, so there can be any number, and no worker waits for one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box, Viewport
from lifecore.world import overview
from lifecore.world.boards import rule_of, summary_of
from lifecore.world.facts import GenerationSummary
from lifecore.world.layout import Rows
from lifeservice.errors import NotFound
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds.queries.history import History, stepped
from lifeservice.simulations.worlds.stepping.planning import is_large
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.simulations.worlds.storage.statistics import add_up, bands, count_band
from lifeservice.store.records import Head, Json
from lifeservice.store.stores import Stores

DensityMap = NDArray[np.float32]

IN_MEMORY_CELLS = 1 << 29
"""A past grid that is larger is computed a band at a time, if a stored one is near enough."""
_BAND_GENERATIONS = 512
_STEPS_BACK = 64  # A board this far back is kept, so that the next steps back are quick.
_TRIES = 3


@dataclass(frozen=True)
class WorldFrame:
    """One generation as a viewport shows it.

    `state` is the World JSON. `density_map` is the live share of each pixel of `viewport`.
    """

    generation: int
    population: int
    bounds: Box
    running: bool
    state: Json
    viewport: Viewport
    density_map: DensityMap


@dataclass(frozen=True)
class _Drawable:
    """One generation, ready to give the density map of any viewport."""

    summary: GenerationSummary
    bounds: Box
    density_map: Callable[[Viewport], DensityMap]


class Watcher:
    """Looks at one world, from `Client.head(name, "world")`. One thread at a time may use it.

    Call `frame` as often as frames are wanted: while nothing changes it moves a few hundred bytes.
    A pixel of 64 cells or more on a large grid comes from its overview, and is exact if the view's
    corner is a multiple of 64 cells from the grid's.
    """

    def __init__(self, stores: Stores, head: Head, on_progress: OnProgress | None = None) -> None:
        self._stores, self._on_progress = stores, on_progress
        self.history = History(stores, head, on_progress)
        """As of the last frame. Its `first` and `latest` are the generations that can be seen."""
        self._drawable: _Drawable | None = None
        self._recent: Board | None = None
        self._drawn: tuple[_Drawable, Viewport, DensityMap] | None = None

    def frame(
        self, viewport: Viewport | Callable[[Box], Viewport], generation: int | None = None
    ) -> WorldFrame:
        """Return the latest generation or an earlier one. A function is given the live bounds."""
        for _ in range(_TRIES):
            try:
                return self._frame(viewport, generation, recompute=False)
            except GridLost:
                self._drawable = None  # A running step has gone on, and dropped that grid.
        return self._frame(viewport, generation, recompute=True)

    def _frame(
        self, viewport: Viewport | Callable[[Box], Viewport], wanted: int | None, recompute: bool
    ) -> WorldFrame:
        uid, name = self.history.head.uid, self.history.head.name
        head = self._stores.log.head(uid)
        if head is None:
            raise NotFound(f"{name} has been deleted.")
        # The head's progress changes a few times a second: often enough for a large grid's rounds.
        is_quick = head.busy and not is_large(self.history.world.definition.topology)
        if self._drawable is None or is_quick or head != self.history.head or wanted is not None:
            self.history = History(self._stores, head, self._on_progress)
            if head.busy:
                RunStore(self._stores.scratch, uid).mark_watched()
        history = self.history
        generation = history.check(wanted)
        if self._drawable is None or self._drawable.summary.generation != generation:
            self._drawable = self._load(generation, recompute)
        drawable = self._drawable
        view = viewport(drawable.bounds) if callable(viewport) else viewport
        if not (self._drawn and self._drawn[0] is drawable and self._drawn[1] == view):
            self._drawn = drawable, view, drawable.density_map(view)
        population, state = drawable.summary.population, history.state(drawable.summary)
        return WorldFrame(
            generation, population, drawable.bounds, head.busy, state, view, self._drawn[2]
        )

    def _load(self, generation: int, recompute: bool) -> _Drawable:
        """Load a generation. Without `recompute`, one that has just left scratch is `GridLost`."""
        if recompute:
            return _in_memory(self.history.board(generation))
        source = self.history.from_nearest(generation, lambda reader: reader)
        grid, definition = source.grid, self.history.world.definition
        gap = generation - grid.generation
        if not gap and grid.tiles and grid.bounds:
            return _from_scratch(source)
        if not gap and grid.place == "scratch":
            return _in_memory(source.board(), grid.summary)
        in_bands = gap <= _BAND_GENERATIONS and not (gap and definition.reseed)
        if definition.topology.box.area > IN_MEMORY_CELLS and in_bands:
            return self._in_bands(source, generation)
        recent = self._recent
        if not (recent and grid.generation <= recent.generation <= generation):
            recent = self.history.from_nearest(generation, GridReader.board)
        near = max(generation - _STEPS_BACK, recent.generation)
        self._recent = stepped(recent, near, self._on_progress)
        return _in_memory(stepped(self._recent, generation))

    def _in_bands(self, source: GridReader, generation: int) -> _Drawable:
        from lifecore.life.engines.finite.slices import SliceStepper, rows_needed

        definition, gap = self.history.world.definition, generation - source.grid.generation
        topology, box = definition.topology, definition.topology.box
        stepper = SliceStepper(rule_of(definition), topology)

        def band(rows: range) -> Bitmap:
            spans = rows_needed(topology, rows, gap)
            pieces = (piece for span in spans for piece in source.pieces(span))
            return stepper.advance(rows, gap, pieces)[0]

        def near(seen: Box) -> Bitmap:
            seen = box.overlap(seen)
            rows = range(seen.top - box.top, seen.bottom - box.top)
            return band(rows) if seen.area else Bitmap.empty(box.band(range(0)))

        counts = [count_band(band(rows), box, 0) for rows in bands(box)]
        tiles = [overview.Tiles.from_bytes(fields["tiles:0"]) for _, fields in counts]
        summary, bounds = add_up([statistics for statistics, _ in counts], topology, generation)
        return _with_overview(summary, bounds, box, lambda: tiles, near)


def _in_memory(board: Board, summary: GenerationSummary | None = None) -> _Drawable:
    return _Drawable(summary or summary_of(board), board.cells.bounds(), board.cells.density_map)


def _from_scratch(source: GridReader) -> _Drawable:
    grid = source.grid
    assert grid.bounds and isinstance(grid.layout, Rows)
    box = grid.layout.box

    @cache
    def tiles() -> list[overview.Tiles]:
        fields = source.fields(f"tiles:{index}" for index in range(grid.tiles))
        return [overview.Tiles.from_bytes(data) for data in fields]

    return _with_overview(grid.summary, grid.bounds, box, tiles, source.crop)


def _with_overview(
    summary: GenerationSummary,
    bounds: Box,
    box: Box,
    tiles: Callable[[], list[overview.Tiles]],
    near: Callable[[Box], Bitmap],
) -> _Drawable:
    def density_map(view: Viewport) -> DensityMap:
        if view.scale >= overview.TILE:
            return overview.density_map(tiles(), box, view)
        return near(view.box).density_map(view)

    return _Drawable(summary, bounds, density_map)
