"""A round of one task, in which one engine steps the whole world. It suits any topology."""

from time import monotonic

from lifecore.life.analysis.settling import settling_generation
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.life.engines.step_size import StepSize
from lifecore.world import packing
from lifecore.world.layout import Rows
from lifeservice.settings import limits
from lifeservice.simulations.worlds.stepping import throughput
from lifeservice.simulations.worlds.stepping.decompositions.base import (
    Decomposition,
    RunningTask,
    WorkerCache,
)
from lifeservice.simulations.worlds.stepping.rounds import TaskResult, Whole
from lifeservice.simulations.worlds.stepping.run import Stepped
from lifeservice.simulations.worlds.stepping.run_store import RunState
from lifeservice.simulations.worlds.storage.reader import GridLost
from lifeservice.simulations.worlds.storage.statistics import count_cells


class Undivided(Decomposition[Whole]):
    def run_task(self, task: int, cache: WorkerCache) -> RunningTask:
        """Step the world for about the round's seconds, write it, and keep the engine."""
        yield from ()
        round, engine = self.round, self._engine(cache)
        cache.check_stop()
        started = monotonic()
        cycle, settled = None, False
        if round.searching and self.step.until_settled:
            settled = self._settle(engine, cache)
        else:
            cycle = cache.step_size.run(engine, round.generations, round.seconds, round.searching)
        seconds = monotonic() - started

        board = engine.board()
        generations = board.generation - self.run.grid.generation
        layout, chunks = packing.pack(board.cells, self.rule.planes)
        statistics, fields = count_cells(board.cells, layout)
        area = layout.box.area if isinstance(layout, Rows) else 0
        self.write(cache, 0, chunks, fields)
        cache.engine = engine
        return TaskResult(
            statistics=statistics,
            generations=generations,
            updates=generations * area if not round.searching else 0,
            stepping_seconds=seconds,
            layout=layout,
            recent=board.reseeding.recent if board.reseeding else (),
            cycle=cycle,
            settled=settled,
        )

    def combine(self, state: RunState) -> Stepped:
        (result,) = state.results().values()
        grid, measured = self.written_grid([result]), throughput.measure(state)
        return self.counted(Stepped(grid, measured, result.cycle, settled=result.settled))

    def _settle(self, engine: Engine, cache: WorkerCache) -> bool:
        """Step to where the world has settled, and return True; or else to the goal.

        That generation is known only from later ones, so the whole step is one round.
        """
        most, goal = self.round.generations, self.step.goal
        found = settling_generation(engine.board(), most, limits(), cache.check_stop)
        engine.advance((goal if found is None else min(found, goal)) - engine.generation)
        return engine.generation == found

    def _engine(self, cache: WorkerCache) -> Engine:
        """Return the engine that the last round left in the cache, or else a new one."""
        source = self.source(cache)
        engine = cache.engine
        if self.round.searching and self.run.grid.generation == self.step.start:
            engine = None  # It would go on with the search of an earlier step.
        elif self.round.searching and engine is None:
            raise GridLost(self.run.grid)  # The search so far died with its engine.
        if engine is None:
            engine = open_engine(source.board(), limits(), check_stop=cache.check_stop)
            cache.step_size = StepSize(monotonic)
        return engine
