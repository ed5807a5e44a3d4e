"""A world's cells at any generation that still stands, computed in this process."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from lifecore.life.board import Board
from lifecore.life.credits import Credits
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.world.boards import summary_of
from lifecore.world.epochs import Epoch
from lifecore.world.facts import Definition, GenerationSummary
from lifecore.world.state import World, view
from lifeservice.cancellation import check_cancelled
from lifeservice.errors import Failed, NotFound
from lifeservice.runtime.fold import current_state, past_state
from lifeservice.runtime.snapshot import snapshot
from lifeservice.runtime.waiting import OnProgress
from lifeservice.settings import limits, usable_cores
from lifeservice.simulations.worlds.stepping.run_store import RunStore
from lifeservice.simulations.worlds.storage.grid import origin
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.simulations.worlds.storage.replay import ReplayedStart, Replayer, Sources, advanced
from lifeservice.store.records import Head, Json
from lifeservice.store.stores import Stores

Result = TypeVar("Result")

_FEWEST_SHARED_CELLS = 1 << 21  # Counting the cores takes longer than a short replay.


def engine_for(board: Board) -> Engine:
    """Return an engine that uses all of this machine's cores, unless its grid is small."""
    is_small = board.topology.finite and board.topology.box.area < _FEWEST_SHARED_CELLS
    return open_engine(board, limits(), 1 if is_small else usable_cores(), check_cancelled)


def stepped(board: Board, generation: int, on_progress: OnProgress | None = None) -> Board:
    """Return the board at a later generation, computed in this process."""
    if generation == board.generation:
        return board
    return advanced(engine_for(board), generation, on_progress)


def damaged_pattern(name: str) -> Failed:
    return Failed(f"The pattern of {name} is missing or damaged. Restore a backup.")


class History:
    """A world as of `head`, which comes from `Client.head(name, "world")`, or an earlier `version`.

    A generation means the world after the last edit at it. None means `latest`: the present, or a
    running step's last whole round. `on_progress` hears how far a past generation has been
    computed, if that takes a while.
    """

    def __init__(
        self,
        stores: Stores,
        head: Head,
        on_progress: OnProgress | None = None,
        version: int | None = None,
    ) -> None:
        self.stores, self.head, self._on_progress = stores, head, on_progress
        self.world: World = (
            current_state(stores.log, head)
            if version is None
            else past_state(stores.log, head, version)[1]
        )
        self.first = self.world.first.generation
        self.latest: int = self.world.now.generation
        run = RunStore(stores.scratch, head.uid).run()
        self._sources = Sources(stores, head.uid, self.world, run.grid if run else None)
        step = self.world.running if version is None else None
        if step and run and run.step == step:
            self.latest = max(self.latest, run.grid.generation)
        elif step and head.progress:
            self.latest += head.progress["done"]

    def check(self, generation: int | None) -> int:
        """Return the generation that is meant, or raise `NotFound` if the world lacks it."""
        if generation is None:
            return self.latest
        if not self.first <= generation <= self.latest:
            choice = (
                f"Choose one from {self.first} to {self.latest}."
                if self.first < self.latest
                else f"It has only generation {self.latest}."
            )
            raise NotFound(f"{self.head.name} has no generation {generation}. {choice}")
        return generation

    def epoch_at(self, generation: int) -> Epoch:
        """Return a generation's epoch. Stepping a board is right only within its own."""
        return self._sources.lineage.epoch_at(generation)

    def definition_at(self, generation: int) -> Definition:
        return self._sources.lineage.definition(self.epoch_at(generation))

    def board(self, generation: int | None = None) -> Board:
        generation = self.check(generation)
        return next(self._boards(generation, generation, 1))

    def boards(self, first: int, last: int, every: int = 1) -> Iterator[Board]:
        """Yield every nth generation from `first` to `last`. Each is valid until the next."""
        self.check(first)
        self.check(last)
        return self._boards(first, last, every)

    def state(self, at: Board | GenerationSummary) -> Json:
        """Return the World JSON for one of this world's generations."""
        summary = summary_of(at) if isinstance(at, Board) else at
        shown = view(self.world, summary, self.definition_at(summary.generation))
        return snapshot(self.head, self.world.version, shown).state

    def about(self) -> Credits:
        """Return what the pattern's file said, for export."""
        return self._sources.lineage.created().about

    def from_nearest(self, generation: int, read: Callable[[GridReader], Result]) -> Result:
        """Apply `read` to the nearest whole grid of the generation's epoch, at or before it."""
        epoch = self.epoch_at(generation)
        for reader in self._sources.nearest(epoch, generation):
            with suppress(GridLost):
                return read(reader)
        with self._explaining_a_loss():
            if epoch.id:
                return read(ReplayedStart(self._sources, epoch, engine_for))
            raise GridLost(origin(self.world, epoch))

    def _boards(self, first: int, last: int, every: int) -> Iterator[Board]:
        replayer = Replayer(self._sources, engine_for)
        for generation in range(first, last + 1, every):
            with self._explaining_a_loss():
                board = replayer.board(self.epoch_at(generation), generation, self._on_progress)
            yield board

    @contextmanager
    def _explaining_a_loss(self) -> Iterator[None]:
        try:
            yield
        except GridLost:
            if self.stores.log.head(self.head.uid) is None:
                raise NotFound(f"{self.head.name} has been deleted.") from None
            raise damaged_pattern(self.head.name) from None
