"""The interface of a decomposition, and what a worker keeps from one task to the next."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Generator, Iterable, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import Generic, TypeVar

from lifecore.life.engines.finite.blocks import Block
from lifecore.life.engines.finite.slices import SliceStepper
from lifecore.life.engines.protocol import Engine
from lifecore.life.engines.step_size import StepSize
from lifecore.world.boards import rule_of
from lifecore.world.facts import Definition
from lifecore.world.layout import Piece, Rows
from lifecore.world.state import World
from lifeservice.jobs.board import StopCheck, Superseded
from lifeservice.jobs.worker import Pause
from lifeservice.simulations.worlds.stepping.rounds import BaseRound, TaskResult
from lifeservice.simulations.worlds.stepping.run import Run, Stepped, Trigger
from lifeservice.simulations.worlds.stepping.run_store import RunState, RunStore
from lifeservice.simulations.worlds.storage import work_done
from lifeservice.simulations.worlds.storage.grid import StoredGrid, numbered, write_fields
from lifeservice.simulations.worlds.storage.reader import GridReader
from lifeservice.simulations.worlds.storage.replay import open_grid
from lifeservice.simulations.worlds.storage.statistics import add_up
from lifeservice.store.stores import Stores

R = TypeVar("R", bound=BaseRound)

RunningTask = Generator[Pause, None, TaskResult]
"""A task under way. Wherever it yields, the worker's other jobs get a turn."""


class HaloTimeout(Exception):
    """A task in lockstep has waited too long for a neighbour that is slow, dead or missing."""


@dataclass
class WorkerCache:
    """What a worker still holds of the grid `token`, which it wrote and need not read back.

    `chunks` share the memory of `engine` or of a stepper, so one job at a time owns a cache. An
    engine outlives its task, so it is given `check_stop`, which each task points at its own run.
    """

    token: str = ""
    chunks: dict[str, Piece] = field(default_factory=dict)
    engine: Engine | None = None
    block: Block | None = None
    step_size: StepSize = field(default_factory=lambda: StepSize(monotonic))
    check_stop: StopCheck = field(default_factory=StopCheck)
    _steppers: deque[SliceStepper] = field(default_factory=deque)
    _stepped: Definition | None = None

    def drop_cells(self) -> None:
        self.token, self.chunks, self.engine, self.block = "", {}, None, None

    def clear(self) -> None:
        """Drop the cells, and the steppers' buffers too."""
        self.drop_cells()
        self._steppers, self._stepped = deque(), None

    def free_stepper(self, definition: Definition) -> SliceStepper:
        """Return a stepper whose buffers are not the chunks'. Reuse beats allocating."""
        if definition != self._stepped:
            rule, topology = rule_of(definition), definition.topology
            self._steppers = deque(
                SliceStepper(rule, topology, check_stop=self.check_stop) for _ in range(2)
            )
            self._stepped = definition
        if self.chunks:
            self._steppers.rotate()
        return self._steppers[0]


class Decomposition(ABC, Generic[R]):
    """One round of one run: how each of its tasks is done, and what their results come to."""

    def __init__(self, stores: Stores, uid: str, world: World, run: Run, round: R) -> None:
        assert run.step
        self.stores, self.uid, self.runs = stores, uid, RunStore(stores.scratch, uid)
        self.world, self.definition = world, world.definition
        self.rule = rule_of(world.definition)
        self.run, self.step, self.round = run, run.step, round

    @abstractmethod
    def run_task(self, task: int, cache: WorkerCache) -> RunningTask:
        """Do one task, and store its share of the outcome. After an error, clear the cache."""

    @abstractmethod
    def combine(self, state: RunState) -> Trigger:
        """Return what the round did, once every task has a result. It may be called twice."""

    @property
    def layout(self) -> Rows:
        """The layout of a whole finite grid."""
        return Rows.of(self.definition.topology.box, self.rule.planes)

    def reader(self, grid: StoredGrid) -> GridReader:
        return GridReader(self.stores, self.uid, self.definition, grid)

    def source(self, cache: WorkerCache) -> GridReader:
        """Return the grid that the round starts from, through the cache if that holds some."""
        if cache.token != self.run.grid.token:
            cache.drop_cells()
        grid = self.run.grid
        return open_grid(self.stores, self.uid, self.world, grid, cache.chunks, cache.check_stop)

    def write(
        self, cache: WorkerCache, first: int, chunks: Iterable[Piece], others: dict[str, bytes]
    ) -> None:
        """Store chunks and other fields of the round's grid, and keep the chunks in the cache."""
        token = self.run.token
        if not self.runs.is_current(token):
            raise Superseded
        cache.drop_cells()
        cache.token, cache.chunks = token, numbered(chunks, first)
        write_fields(
            self.stores.scratch, self.runs.grid_key(token), (cache.chunks | others).items()
        )

    def counted(self, stepped: Stepped) -> Stepped:
        """Add the round to the service's metrics, and return it."""
        topology = self.definition.topology
        generations = stepped.grid.generation - self.run.grid.generation
        cells = topology.box.area if topology.finite else 0
        work_done.add(self.stores.log.redis, generations, cells)
        return stepped

    def written_grid(self, results: Sequence[TaskResult]) -> StoredGrid:
        """Return the record of the grid that the tasks wrote between them."""
        topology, pieces = self.definition.topology, [result.statistics for result in results]
        generation = self.run.grid.generation + results[0].generations
        summary, bounds = add_up(pieces, topology, generation)
        return StoredGrid(
            summary=summary,
            place="scratch",
            token=self.run.token,
            layout=results[0].layout or self.layout,
            recent=results[0].recent,
            bounds=bounds,
            epoch=self.step.epoch,
            tiles=sum(piece.has_tiles for piece in pieces),
        )
