"""A world's cells at any generation: the nearest stored grid before it, stepped in this process."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from time import monotonic
from typing import TypeVar

from lifecore.life.board import Board
from lifecore.life.credits import Credits
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.life.engines.step_size import StepSize
from lifecore.world.boards import summary_of
from lifecore.world.events import Created
from lifecore.world.facts import GenerationSummary
from lifecore.world.state import World, view
from lifeservice.cancellation import check_cancelled
from lifeservice.errors import Failed, NotFound
from lifeservice.runtime.fold import current_state
from lifeservice.runtime.snapshot import snapshot
from lifeservice.runtime.waiting import OnProgress
from lifeservice.settings import limits, usable_cores
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.checkpoints import Checkpoints
from lifeservice.simulations.worlds.storage.grid import StoredGrid, origin
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.store.records import Head, Json
from lifeservice.store.stores import Stores

Result = TypeVar("Result")

_REPORT_SECONDS = 0.5


def engine_for(board: Board) -> Engine:
    """Return an engine that uses all of this machine's cores."""
    return open_engine(board, limits(), usable_cores(), check_cancelled)


def stepped(board: Board, generation: int, on_progress: OnProgress | None = None) -> Board:
    """Return the board at a later generation, computed in this process."""
    if generation == board.generation:
        return board
    return advanced(engine_for(board), generation, on_progress)


def advanced(engine: Engine, generation: int, on_progress: OnProgress | None) -> Board:
    """Step an engine to a generation, and return its board."""
    start, step_size = engine.generation, StepSize(monotonic)
    while on_progress and engine.generation < generation:
        if engine.generation > start:
            on_progress({"done": engine.generation - start, "total": generation - start})
        step_size.run(engine, generation - engine.generation, _REPORT_SECONDS)
    engine.advance(generation - engine.generation)
    return engine.board()


class History:
    """A world as of `head`, which comes from `Client.head(name, "world")`.

    A generation of None means `latest`: the present, or a running step's last whole round.
    `on_progress` hears how far a past generation has been computed, if that takes a while.
    """

    def __init__(self, stores: Stores, head: Head, on_progress: OnProgress | None = None) -> None:
        self.stores, self.head, self._on_progress = stores, head, on_progress
        self.world: World = current_state(stores.log, head)
        self.first = self.world.first.generation
        self.latest: int = self.world.now.generation
        self._run = RunStore(stores.scratch, head.uid).run()
        step = self.world.running
        if step and self._run and self._run.step == step:
            self.latest = max(self.latest, self._run.grid.generation)
        elif step and head.progress:
            self.latest += head.progress["done"]

    def check(self, generation: int | None) -> int:
        """Return the generation that is meant, or raise `NotFound` if the world lacks it."""
        if generation is None:
            return self.latest
        if not self.first <= generation <= self.latest:
            raise NotFound(
                f"{self.head.name} has no generation {generation}. "
                f"Choose one from {self.first} to {self.latest}."
            )
        return generation

    def board(self, generation: int | None = None) -> Board:
        generation = self.check(generation)
        return stepped(
            self.from_nearest(generation, GridReader.board), generation, self._on_progress
        )

    def boards(self, first: int, last: int, every: int = 1) -> Iterator[Board]:
        """Yield every nth generation from `first` to `last`. Each is valid until the next."""
        self.check(first)
        self.check(last)
        return self._boards(first, last, every)

    def state(self, at: Board | GenerationSummary) -> Json:
        """Return the World JSON for one of this world's generations."""
        summary = summary_of(at) if isinstance(at, Board) else at
        return snapshot(self.head, self.head.version, view(self.world, summary)).state

    def about(self) -> Credits:
        """Return what the pattern's file said, for export."""
        (stored,) = self.stores.log.events(self.head.uid, until=1)
        return Created.model_validate_json(stored.event).about

    def from_nearest(self, generation: int, read: Callable[[GridReader], Result]) -> Result:
        """Apply `read` to the nearest grid at or before the generation that proves to be whole."""
        for grid in self._sources(generation):
            with suppress(GridLost):
                return read(GridReader(self.stores, self.head.uid, self.world.definition, grid))
        if self.stores.log.head(self.head.uid) is None:
            raise NotFound(f"{self.head.name} has been deleted.")
        raise Failed(f"The pattern of {self.head.name} is missing or damaged. Restore a backup.")

    def _sources(self, generation: int) -> Iterator[StoredGrid]:
        current = [self._run.grid] if self._run and self._run.grid.place == "scratch" else []
        if current and current[0].generation == generation:
            yield current.pop()
        stored = [origin(self.world), *Checkpoints(self.stores.log, self.head.uid).all(), *current]
        earlier = [grid for grid in stored if grid.generation <= generation]
        yield from sorted(earlier, key=lambda grid: grid.generation)[::-1]

    def _boards(self, first: int, last: int, every: int) -> Iterator[Board]:
        engine = engine_for(self.from_nearest(first, GridReader.board))
        for generation in range(first, last + 1, every):
            yield advanced(engine, generation, self._on_progress)
