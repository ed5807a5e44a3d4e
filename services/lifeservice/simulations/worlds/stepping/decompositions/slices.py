"""Slices: each task steps a full-width band inside halos that last the whole round.

Tasks never talk to each other, so any worker can redo any of them. Reseeding and the search for a
cycle need the whole grid's counts, so the slices speculate: they run ahead and leave a trace, and
a round that proves to have gone too far is run again for fewer generations.

On the plane, each round slices a new box, wide enough for all that the cells can reach.
"""

from functools import reduce
from operator import add
from time import monotonic
from typing import NamedTuple

from lifecore.life.board import Board
from lifecore.life.cells.digest import PRIME, as_hex
from lifecore.life.cells.geometry import PLANE, Box
from lifecore.life.cells.protocol import Cells
from lifecore.life.engines.finite.cycles import CycleSearch
from lifecore.life.engines.finite.slices import rows_needed
from lifecore.life.engines.finite.speculation import validate_speculation
from lifecore.life.engines.unbounded.direct import direct
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.seeding import reseed
from lifecore.world import packing
from lifecore.world.boards import reseeding_of
from lifecore.world.layout import Rows
from lifeservice.settings import limits
from lifeservice.simulations.worlds.stepping import throughput
from lifeservice.simulations.worlds.stepping.decompositions.base import (
    Decomposition,
    RunningTask,
    WorkerCache,
)
from lifeservice.simulations.worlds.stepping.rounds import Slices, TaskResult
from lifeservice.simulations.worlds.stepping.run import Overshot, Stepped, Throughput
from lifeservice.simulations.worlds.stepping.run_store import RunState
from lifeservice.simulations.worlds.storage.grid import (
    StoredGrid,
    held_box,
    is_search,
    write_fields,
)
from lifeservice.simulations.worlds.storage.reader import GridLost, GridReader
from lifeservice.simulations.worlds.storage.statistics import count_band

_SHORTEST_LOOKAHEAD, _LONGEST_LOOKAHEAD = 32, 1 << 20


class _SteppedBand(NamedTuple):
    band: Cells
    cells: int
    """How many were stepped in the mean generation, halos included."""
    seconds: float
    trace: bytes = b""


class InSlices(Decomposition[Slices]):
    def run_task(self, task: int, cache: WorkerCache) -> RunningTask:
        """Step one slice and write it back, with its trace."""
        yield from ()
        round, source = self.round, self.source(cache)
        layout = Rows.of(round.box, self.rule.planes) if round.box else self.layout
        chunks = round.chunks(task)
        rows = layout.rows_in(chunks)
        box = layout.box.band(rows)
        source_digest = source.window(box).digest() if self.run.grid.is_on_disk else 0
        if round.box:
            stepped = self._step_on_plane(source, box, cache)
        else:
            stepped = self._step_on_grid(source, rows, cache)

        statistics, fields = count_band(stepped.band, layout.box, task)
        fields[f"trace:{task}"] = stepped.trace
        self.write(cache, chunks.start, packing.pack_band(stepped.band, layout), fields)
        return TaskResult(
            statistics=statistics,
            generations=round.generations,
            updates=stepped.cells * round.generations,
            stepping_seconds=stepped.seconds,
            source_digest=source_digest,
            layout=layout,
        )

    def _step_on_grid(self, source: GridReader, rows: range, cache: WorkerCache) -> _SteppedBand:
        definition, generations = self.definition, self.round.generations
        topology = definition.topology
        needed = rows_needed(topology, rows, generations * self.rule.range)
        pieces = [piece for span in needed for piece in source.pieces(span)]
        stepper = cache.free_stepper(definition)
        cache.check_stop()
        started = monotonic()
        band, trace = stepper.advance(rows, generations, pieces, self._counters)
        seconds = monotonic() - started
        if self.round.patch_due:
            generation = self.run.grid.generation + generations
            reseed.patches(definition.seed or 0, generation, topology.box).add_to(band)
        mean_rows = (sum(map(len, needed)) + len(rows)) // 2  # The halos shrink as they are used.
        return _SteppedBand(band, mean_rows * topology.width, seconds, trace.to_bytes())

    def _step_on_plane(self, source: GridReader, box: Box, cache: WorkerCache) -> _SteppedBand:
        """Step the band and its halos as a world of their own, whose quiet tiles sleep."""
        cache.engine, grid, generations = None, self.run.grid, self.round.generations
        halo, goal = generations * self.rule.range, grid.generation + generations
        seen = Box(box.left, box.top - halo, box.width, box.height + 2 * halo)
        seen = seen.overlap(held_box(grid, self.definition))
        board = Board(source.window(seen), self.rule, PLANE, grid.generation)
        stepper = direct(board, limits(), 1, cache.check_stop)
        del board
        started = monotonic()
        while stepper.generation < goal:
            stepper.step(goal - stepper.generation)
        seconds = monotonic() - started
        return _SteppedBand(stepper.window(box), seen.area, seconds)

    def combine(self, state: RunState) -> Stepped | Overshot:
        results, source = list(state.results().values()), self.run.grid
        digest = as_hex(sum(result.source_digest for result in results) % PRIME)
        if source.is_on_disk and digest != source.summary.digest:
            raise GridLost(source, damaged=True)
        grid, measured = self.written_grid(results), throughput.measure(state)
        if self._counters:
            return self._validate(grid, measured)
        return self.counted(Stepped(grid, measured, may_skip=self._may_skip))

    @property
    def _may_skip(self) -> bool:
        """Whether equal cells mean an equal future. Under a flashing background, parity counts."""
        even, odd = self.rule.phases()
        return not (is_search(self.step) or (self.round.box and even != odd))

    @property
    def _counters(self) -> Counters:
        """What the traces must hold."""
        if self.round.searching:
            return Counters.FINGERPRINT
        return Counters.POPULATION if self.definition.reseed else Counters.NOTHING

    def _validate(self, grid: StoredGrid, measured: Throughput) -> Stepped | Overshot:
        """Accept the grid if no reseeding or repeat came before it, or else ask for a rerun."""
        round, search = self.round, self._search()
        traces = self.reader(grid).fields(f"trace:{task}" for task in round.tasks)
        trace = reduce(add, (Trace.from_bytes(bytes(data), self._counters) for data in traces))
        reseeding = reseeding_of(self.definition, self.run.grid.recent)
        valid = validate_speculation(trace, reseeding, search)
        if (valid.generations, valid.patch_due) != (round.generations, round.patch_due):
            rerun = round.but(
                generations=valid.generations, patch_due=valid.patch_due, is_rerun=True
            )
            lookahead = max(valid.generations * 5 // 4, _SHORTEST_LOOKAHEAD)
            return Overshot(rerun, _looking_ahead(measured, lookahead))
        if measured.lookahead and not round.is_rerun:
            measured = _looking_ahead(measured, 2 * measured.lookahead)
        searched_from = None
        if search and not valid.cycle:
            searched_from, key = self.step.start, self.runs.grid_key(grid.token)
            write_fields(self.stores.scratch, key, [("search", search.to_bytes())])
        recent = valid.reseeding.recent if valid.reseeding else ()
        grid = grid.model_copy(update={"recent": recent, "searched_from": searched_from})
        return self.counted(Stepped(grid, measured, valid.cycle))

    def _search(self) -> CycleSearch | None:
        """Return the search for a cycle as the last round left it, if this round is searching."""
        if not self.round.searching:
            return None
        source = self.run.grid
        saved = self.reader(source).field("search") if source.generation > self.step.start else b""
        return CycleSearch(self.rule, saved)


def _looking_ahead(measured: Throughput, generations: int) -> Throughput:
    return measured.but(lookahead=generations if generations < _LONGEST_LOOKAHEAD else None)
