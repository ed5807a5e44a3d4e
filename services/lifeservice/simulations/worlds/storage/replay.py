"""A world's cells at any place in its history, computed in this process.

A replay starts from the nearest grid before the place, and makes the steps and edits in between.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from functools import cache, cached_property, partial
from time import monotonic

from lifecore.life.board import Board
from lifecore.life.cells.protocol import Cells
from lifecore.life.editing.patch import Patch
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.life.engines.step_size import StepSize
from lifecore.life.stopping import CheckStop, never_stop
from lifecore.world import packing
from lifecore.world.edits import Change, Clip
from lifecore.world.epochs import Epoch
from lifecore.world.facts import Definition
from lifecore.world.layout import Piece
from lifecore.world.patches import Advance, edited, patch_for
from lifecore.world.state import World
from lifeservice.runtime.waiting import OnProgress
from lifeservice.settings import limits
from lifeservice.simulations.worlds.storage import clips
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.grid import StoredGrid, origin
from lifeservice.simulations.worlds.storage.lineage import Lineage
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.store.stores import Stores

OpenEngine = Callable[[Board], Engine]

_REPORT_SECONDS = 0.5


def advanced(engine: Engine, generation: int, on_progress: OnProgress | None = None) -> Board:
    """Step an engine to a generation, and return its board."""
    start, step_size = engine.generation, StepSize(monotonic)
    while on_progress and engine.generation < generation:
        if engine.generation > start:
            on_progress({"done": engine.generation - start, "total": generation - start})
        step_size.run(engine, generation - engine.generation, _REPORT_SECONDS)
    engine.advance(generation - engine.generation)
    return engine.board()


def unpacked(clip: Clip, frame: bytes) -> Cells:
    return packing.unpack(clip.layout, [packing.decompress(frame)])


class Sources:
    """The grids of one world that a replay may start from. With no `caches`, only its origin."""

    def __init__(
        self,
        stores: Stores,
        uid: str,
        world: World,
        scratch: StoredGrid | None = None,
        *,
        caches: bool = True,
    ) -> None:
        self.stores, self.uid, self.world = stores, uid, world
        self.lineage = Lineage(stores.log, uid, world)
        self._scratch = [scratch] if scratch and scratch.place == "scratch" else []
        self._checkpoints = cache(Checkpoints(stores.log, uid).all if caches else list)

    def nearest(self, epoch: Epoch, generation: int) -> Iterator[GridReader]:
        """Yield the epoch's stored grids at or before the generation, the nearest first."""
        for grid in self._grids(epoch, generation):
            yield GridReader(self.stores, self.uid, self.lineage.definition(epoch), grid)

    def patch(self, edit: Change, definition: Definition, advance: Advance) -> Patch:
        """Return the patch of one of the world's edits."""
        return patch_for(edit, definition, self._clip, advance)

    def _clip(self, clip: Clip) -> Cells:
        if (frame := clips.frame_of(self.stores.log, self.uid, clip)) is None:
            raise GridLost(origin(self.world), damaged=True)
        return unpacked(clip, frame)

    def _grids(self, epoch: Epoch, generation: int) -> Iterator[StoredGrid]:
        current = [grid for grid in self._scratch if grid.epoch == epoch.id]
        if current and current[0].generation == generation:
            yield current.pop()  # The usual case needs no index.
        stored = [
            *([] if epoch.id else [origin(self.world, epoch)]),
            *self._checkpoints(),
            *current,
        ]
        earlier = [
            grid for grid in stored if grid.epoch == epoch.id and grid.generation <= generation
        ]
        yield from sorted(earlier, key=lambda grid: grid.generation)[::-1]


class Replayer:
    """One board that moves through a world's history. It keeps its engine while it goes forward."""

    def __init__(self, sources: Sources, open_engine: OpenEngine) -> None:
        self._sources, self._open_engine = sources, open_engine
        self._epoch: str | None = None
        self._held: Board | Engine | None = None

    def board(self, epoch: Epoch, generation: int, on_progress: OnProgress | None = None) -> Board:
        """Return the board at that place, valid until the next call, or raise `GridLost`."""
        lineage, later = self._sources.lineage, []
        for each, last in lineage.back_from(epoch, generation):
            if self._start_in(each, last):
                break
            later.append(each)
        else:
            raise GridLost(origin(self._sources.world), damaged=True)
        for each in reversed(later):
            definition = lineage.definition(each)
            patch = self._sources.patch(lineage.edit(each), definition, self._stepped)
            board = self._advance(each.start.generation, on_progress)
            self._held = None
            self._epoch, self._held = each.id, edited(board, patch, definition)
        return self._advance(generation, on_progress)

    def resume(self, epoch: Epoch, board: Board) -> None:
        """Go on from a board of that epoch. An edit will spoil its cells."""
        self._epoch, self._held = epoch.id, board

    def _start_in(self, epoch: Epoch, last: int) -> bool:
        """Take the epoch's latest board up to that generation, and return whether it has any."""
        own = self._held.generation if self._held and self._epoch == epoch.id else last + 1
        for reader in self._sources.nearest(epoch, last):
            if reader.grid.generation <= own <= last:
                break
            with suppress(GridLost):
                self._epoch, self._held = epoch.id, reader.board()
                return True
        return own <= last

    def _advance(self, generation: int, on_progress: OnProgress | None) -> Board:
        assert self._held
        if isinstance(self._held, Board):
            if self._held.generation == generation:
                return self._held
            self._held = self._open_engine(self._held)
        return advanced(self._held, generation, on_progress)

    def _stepped(self, board: Board, generation: int) -> Board:
        return advanced(self._open_engine(board), generation)


class ReplayedStart(GridReader):
    """Reads the start of an epoch that no server holds, by replaying it."""

    def __init__(self, sources: Sources, epoch: Epoch, open_engine: OpenEngine) -> None:
        definition, grid = sources.lineage.definition(epoch), origin(sources.world, epoch)
        super().__init__(sources.stores, sources.uid, definition, grid)
        self._replay = partial(Replayer(sources, open_engine).board, epoch, grid.generation)

    @cached_property
    def _cells(self) -> Cells:
        cells = self._replay().cells
        if cells.digest() != int(self.grid.summary.digest, 16):
            raise GridLost(self.grid, damaged=True)
        return cells


def open_grid(
    stores: Stores,
    uid: str,
    world: World,
    grid: StoredGrid,
    held: Mapping[str, Piece] | None = None,
    check_stop: CheckStop = never_stop,
) -> GridReader:
    """Return a worker's reader for a grid of the world's present epoch."""
    if not grid.is_replayed:
        return GridReader(stores, uid, world.definition, grid, held)
    engine_for = partial(open_engine, limits=limits(), check_stop=check_stop)
    return ReplayedStart(Sources(stores, uid, world), world.epoch, engine_for)
