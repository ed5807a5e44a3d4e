"""Frames for viewers. They only read, so there can be any number, and no worker waits for one."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import Box, Topology, Viewport
from lifecore.life.cells.multistate import MultiState
from lifecore.life.cells.protocol import Cells
from lifecore.life.rules.rule import Rule
from lifecore.world import overview
from lifecore.world.boards import rule_of, summary_of
from lifecore.world.facts import GenerationSummary
from lifecore.world.layout import Nodes
from lifeservice.errors import NotFound
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds.queries.history import History, stepped
from lifeservice.simulations.worlds.queries.tree_view import TreeView
from lifeservice.simulations.worlds.stepping.planning import is_large
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.simulations.worlds.storage.statistics import add_up, bands, count_band
from lifeservice.store.records import Head, Json
from lifeservice.store.stores import Stores

DensityMap = NDArray[np.float32]
States = NDArray[np.uint8]

IN_MEMORY_CELLS = 1 << 29
"""A past grid that is larger is computed a band at a time, if a stored one is near enough."""
_WIDEST_HALO = 512
_STEPS_BACK = 64  # A board this far back is kept, so that the next steps back are quick.
_TRIES = 3


@dataclass(frozen=True)
class WorldFrame:
    """One generation as a viewport shows it.

    `state` is the World JSON. `density_map` is the live share of each pixel of `viewport`.
    `states` has each cell's state, if a pixel is one cell and the rule has more than two.
    """

    generation: int
    population: int
    bounds: Box
    running: bool
    state: Json
    viewport: Viewport
    density_map: DensityMap
    states: States | None
    rule: Rule
    topology: Topology


@dataclass(frozen=True)
class _Drawable:
    """One generation. `near` fetches the cells of a box, and `far` the densities of wide pixels."""

    summary: GenerationSummary
    bounds: Box
    near: Callable[[Box], Cells]
    far: Callable[[Viewport], DensityMap]
    far_scale: int
    """The narrowest pixel that `far` serves."""

    def draw(self, view: Viewport, has_states: bool) -> tuple[DensityMap, States | None]:
        if view.scale >= self.far_scale:
            return self.far(view), None
        cells = self.near(view.box)
        states = cells.states(view.box) if has_states and view.scale == 1 else None
        return cells.density_map(view), states


class Watcher:
    """Looks at one world, from `Client.head(name, "world")`. One thread at a time may use it.

    Call `frame` as often as frames are wanted: while nothing changes it moves a few hundred bytes.
    A pixel of 64 cells or more on a large grid comes from its overview, and is exact if the view's
    corner is a multiple of 64 cells from the grid's. On a large quadtree a pixel of 8 cells or more
    is the nearest node. With a `version`, it looks at the world as it was then.
    """

    def __init__(
        self,
        stores: Stores,
        head: Head,
        on_progress: OnProgress | None = None,
        version: int | None = None,
    ) -> None:
        self._stores, self._on_progress, self._version = stores, on_progress, version
        self.history = History(stores, head, on_progress, version)
        """As of the last frame. Its `first` and `latest` are the generations that can be seen."""
        self._drawable: _Drawable | None = None
        self._epoch: str | None = None
        """The epoch of `_drawable` and `_recent`."""
        self._recent: Board | None = None
        self._drawn: tuple[_Drawable, Viewport, DensityMap, States | None] | None = None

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
            self.history = History(self._stores, head, self._on_progress, self._version)
            if head.busy:
                RunStore(self._stores.scratch, uid).mark_watched()
        history = self.history
        generation = history.check(wanted)
        if (epoch := history.epoch_at(generation).id) != self._epoch:
            self._epoch, self._drawable, self._recent = epoch, None, None
        if self._drawable is None or self._drawable.summary.generation != generation:
            self._drawable = self._load(generation, recompute)
        drawable, definition = self._drawable, history.definition_at(generation)
        view = viewport(drawable.bounds) if callable(viewport) else viewport
        if not (self._drawn and self._drawn[0] is drawable and self._drawn[1] == view):
            self._drawn = drawable, view, *drawable.draw(view, definition.states > 2)
        state = history.state(drawable.summary)
        facts = generation, drawable.summary.population, drawable.bounds, state["running"], state
        return WorldFrame(*facts, *self._drawn[1:], rule_of(definition), definition.topology)

    def _load(self, generation: int, recompute: bool) -> _Drawable:
        """Load a generation. Without `recompute`, one that has just left scratch is `GridLost`."""
        if recompute:
            return _in_memory(self.history.board(generation))
        source = self.history.from_nearest(generation, lambda reader: reader)
        grid, definition = source.grid, source.definition
        gap = generation - grid.generation
        if not gap and grid.tiles and grid.bounds:
            return self._from_scratch(source)
        if not gap and grid.place == "scratch":
            return _in_memory(source.board(), grid.summary)
        if definition.topology.box.area > IN_MEMORY_CELLS and (
            drawable := self._in_bands(source, generation)
        ):
            return drawable
        recent = self._recent
        if not (recent and grid.generation <= recent.generation <= generation):
            recent = self.history.from_nearest(generation, GridReader.board)
        near = max(generation - _STEPS_BACK, recent.generation)
        self._recent = stepped(recent, near, self._on_progress)
        return _in_memory(stepped(self._recent, generation))

    def _from_scratch(self, source: GridReader) -> _Drawable:
        grid = source.grid
        assert grid.bounds and grid.layout
        if isinstance(grid.layout, Nodes):
            tree = TreeView(self._stores.scratch, self.history.head.uid, grid)
            return _Drawable(grid.summary, grid.bounds, tree.near, tree.far, tree.FAR_SCALE)

        @cache
        def tiles() -> list[overview.Tiles]:
            fields = source.fields(f"tiles:{index}" for index in range(grid.tiles))
            return [overview.Tiles.from_bytes(data) for data in fields]

        return _with_overview(grid.summary, grid.bounds, grid.layout.box, tiles, source.crop)

    def _in_bands(self, source: GridReader, generation: int) -> _Drawable | None:
        """Return a generation that is computed a band at a time, if this world's can be."""
        from lifecore.life.engines.finite.slices import SliceStepper, can_share, rows_needed

        definition, gap = source.definition, generation - source.grid.generation
        topology, box, rule = definition.topology, definition.topology.box, rule_of(definition)
        halo = gap * rule.range
        if halo > _WIDEST_HALO or (gap and definition.reseed) or not can_share(topology):
            return None
        stepper = SliceStepper(rule, topology)

        def band(rows: range) -> Bitmap | MultiState:
            spans = rows_needed(topology, rows, halo)
            pieces = (piece for span in spans for piece in source.pieces(span))
            return stepper.advance(rows, gap, pieces)[0]

        def near(seen: Box) -> Cells:
            seen = box.overlap(seen)
            rows = range(seen.top - box.top, seen.bottom - box.top)
            return band(rows) if seen.area else Bitmap.empty(box.band(range(0)))

        counts = [count_band(band(rows), box, 0) for rows in bands(box)]
        tiles = [overview.Tiles.from_bytes(fields["tiles:0"]) for _, fields in counts]
        summary, bounds = add_up([statistics for statistics, _ in counts], topology, generation)
        return _with_overview(summary, bounds, box, lambda: tiles, near)


def _in_memory(board: Board, summary: GenerationSummary | None = None) -> _Drawable:
    cells, summary = board.cells, summary or summary_of(board)
    return _Drawable(summary, cells.bounds(), lambda _: cells, cells.density_map, 2)


def _with_overview(
    summary: GenerationSummary,
    bounds: Box,
    box: Box,
    tiles: Callable[[], list[overview.Tiles]],
    near: Callable[[Box], Cells],
) -> _Drawable:
    def far(view: Viewport) -> DensityMap:
        return overview.density_map(tiles(), box, view)

    return _Drawable(summary, bounds, near, far, overview.TILE)
