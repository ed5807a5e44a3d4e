"""Running a pattern until it is only objects that never meet, or is seen to grow for ever."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import lcm

import numpy as np

from lifecore.errors import BadInput
from lifecore.life.analysis.ash import Ash
from lifecore.life.analysis.clusters import (
    MOST_CELLS,
    ROW,
    Keys,
    clusters,
    coordinates,
    grouped,
    keys_of,
    labels,
    union,
)
from lifecore.life.analysis.growth import Growth, find_source, recent_lag, steady_lag
from lifecore.life.board import Board
from lifecore.life.cells.edges import cell_at
from lifecore.life.editing.transforms import placed
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import MooreRule
from lifecore.life.stopping import CheckStop, never_stop

_STRIDE = 120  # A multiple of every common period.
_SHORT_PERIODS = (4, 30)
_LONGEST_PERIOD, _MOST_STRIDES, _MOST_READINGS = 5000, 160, 1024
_KEEP_EVERY = 16 * _STRIDE
_LONGEST_PERIOD_ON_A_GRID = 240
_EXPLOSIVE_CELLS, _EXPLOSIVE_FACTOR = 500_000, 16
_MANY_CELLS = 10_000
_SLOWEST_CLOSING = 32  # generations a cell, for two things that are going to meet


@dataclass(frozen=True)
class Fate:
    """How far a pattern was run, and its objects then. Generations count from the start."""

    ash: Ash
    lifespan: int | None = None
    growth: Growth | None = None
    explosive_population: int = 0
    """Its population, if it was given up for that. Then no objects were sought."""
    populations: Sequence[int] = ()
    """Those of some consecutive generations, in which any growth showed."""

    @property
    def outcome(self) -> str:
        if self.lifespan is not None:
            return "settled"
        return "grows" if self.growth else "explodes" if self.explosive_population else "unsettled"


def can_separate(board: Board) -> bool:
    rule, grid = board.rule, board.topology
    is_endless = grid.name == "plane"
    return (
        isinstance(rule, MooreRule)
        and rule.states == 2
        and not board.reseeding
        and (is_endless or (grid.finite and not rule.b0))
    )


def check_separable(board: Board) -> None:
    """Refuse a world whose objects cannot be told apart."""
    if not can_separate(board):
        raise BadInput(
            "Objects are counted only under two-state rules of the 3x3 block: on the whole plane, "
            "or without B0 on a finite grid that is not reseeded. For any other world, use "
            "lifectl life identify, or --until-stable."
        )
    if board.cells.population() > MOST_CELLS:
        raise BadInput(f"Over {MOST_CELLS:,} live cells cannot be counted. Crop the pattern first.")


def settling_generation(
    board: Board, most: int, limits: Limits, check_stop: CheckStop = never_stop
) -> int | None:
    """Return the generation at which a world has settled, if within `most` more of them."""
    lifespan = lasting_fate(board, most, limits, check_stop).lifespan
    return None if lifespan is None else board.generation + lifespan


def fate(board: Board, most: int, limits: Limits, check_stop: CheckStop = never_stop) -> Fate:
    """Run a world for about `most` generations at most, and return what becomes of it.

    As in apgsearch, the first steady growth is taken to go on for ever.
    """
    check_separable(board)
    return _Run(board, limits, check_stop, looks_ahead=False).fate(most)


def lasting_fate(
    board: Board, most: int, limits: Limits, check_stop: CheckStop = never_stop
) -> Fate:
    """As `fate`, but growth must outlast whatever lies in its way, such as a distant eater.

    On the plane the pattern may be anywhere, and the objects' places count from its corner.
    """
    check_separable(board)
    if not board.topology.finite:
        board = replace(board, cells=placed(board.cells, 0, 0))
    return _Run(board, limits, check_stop, looks_ahead=True).fate(most)


class _Run:
    def __init__(
        self, start: Board, limits: Limits, check_stop: CheckStop, *, looks_ahead: bool
    ) -> None:
        assert isinstance(start.rule, MooreRule)
        self._start, self._rule, self._looks_ahead = start, start.rule, looks_ahead
        self._limits, self._check_stop = limits, check_stop
        self._earlier = [start]
        self._readings: list[tuple[int, int]] = []

    def fate(self, most: int) -> Fate:
        return self._on_a_grid(most) if self._start.topology.finite else self._on_the_plane(most)

    def _on_the_plane(self, most: int) -> Fate:
        """Read the population every stride, and look at the cells whenever it has been steady."""
        engine, first = self._engine(self._start), self._start.generation
        explosive = min(max(_EXPLOSIVE_CELLS, _EXPLOSIVE_FACTOR * engine.population()), MOST_CELLS)
        engine.advance(first % 2)  # Objects are run alone from an even generation, for B0.
        populations: list[int] = []
        stride, look_at, keep_at = _STRIDE, 0, _KEEP_EVERY
        while True:
            age, population = engine.generation - first, engine.population()
            if population > explosive:
                return Fate(Ash(engine.generation, [], []), explosive_population=population)
            if age >= most:
                break
            populations.append(population)
            self._readings.append((engine.generation, population))
            if len(populations) > _MOST_READINGS:  # So a long run is left to HashLife.
                stride, populations = 2 * stride, populations[::2]
            if age >= look_at and (steady := recent_lag(populations, _MOST_STRIDES)):
                longest = min(steady[0] * stride, _LONGEST_PERIOD)
                if found := self._look(engine.board(), longest, most, grows=steady[1] > 0):
                    return found
                look_at = age * 5 // 4
            if age >= keep_at:
                self._earlier = [self._start, *self._earlier[1:][-2:], engine.board()]
                keep_at = age * 5 // 4 + _KEEP_EVERY
            engine.advance(min(stride, most - age + (first + most) % 2))
        board, longest = engine.board(), min(max(most // 3, _STRIDE), _LONGEST_PERIOD)
        return self._look(board, longest, most) or Fate(self._ash(board, _SHORT_PERIODS[0]))

    def _look(self, board: Board, longest: int, most: int, *, grows: bool = False) -> Fate | None:
        """Return the fate of a board whose population may have a period up to `longest`."""
        if ash := None if grows or self._surges(board) else self._whole_ash(board, _SHORT_PERIODS):
            return self._settled(ash, most)
        later = _each_generation(self._engine(board), 3 * longest + 1)
        populations = [engine.population() for engine in later]
        lag, gain = steady_lag(populations) or (0, -1)
        if (
            gain > 0
            and self._lasts(board, lag, gain, most)
            and (growth := self._source(board, lag))
        ):
            return Fate(self._ash(board, _SHORT_PERIODS[0]), None, growth, populations=populations)
        # A pattern may come back turned or mirrored first, with the same population.
        periods = [lcm(lag, 2) * times for times in (1, 2, 4)] if gain == 0 else []
        ash = self._whole_ash(board, periods)
        return self._settled(ash, most) if ash else None

    def _surges(self, board: Board) -> bool:
        """Whether a large population soon doubles. A replicator's is steady only when sampled."""
        if (population := board.cells.population()) < _MANY_CELLS:
            return False
        later = _each_generation(self._engine(board), _SHORT_PERIODS[-1])
        return any(engine.population() > 2 * population for engine in later)

    def _lasts(self, board: Board, lag: int, gain: int, most: int) -> bool:
        """Whether a gain in each `lag` goes on until all that could meet have met, or to `most`."""
        if not self._looks_ahead:
            return True
        bounds, left = board.cells.bounds(), self._start.generation + most - board.generation
        last = min(_SLOWEST_CLOSING * max(bounds.width, bounds.height), left) // lag
        engine, lags = self._engine(board), 1
        engine.advance(1)  # The gain was measured from here.
        first, population = engine.generation, engine.population()
        while lags < last:
            lags = min(2 * lags, last)
            engine.advance(first + lags * lag - engine.generation)
            if engine.population() != population + lags * gain:
                return False
        return True

    def _whole_ash(self, board: Board, periods: Sequence[int]) -> Ash | None:
        """Return the board as nothing but objects, under the first period that makes it so."""
        tries = (self._ash(board, period, only_if_whole=True) for period in periods)
        return next((ash for ash in tries if not ash.rest), None)

    def _settled(self, ash: Ash, most: int) -> Fate | None:
        if ash.may_collide():
            return None
        lifespan = self._first_generation_of(ash) - self._start.generation
        return Fate(ash, lifespan if lifespan <= most else None)

    def _on_a_grid(self, most: int) -> Fate:
        """Run until the whole grid repeats. What only an edge keeps alive is no object."""
        engine, first = self._engine(self._start), self._start.generation
        cycle = engine.seek_cycle(most)
        board, grid = engine.board(), self._start.topology
        period = cycle.period if cycle else _SHORT_PERIODS[0]
        # A ship that circles the grid makes its period long, and would join all that it passes.
        for window in (*_SHORT_PERIODS, _LONGEST_PERIOD_ON_A_GRID):
            live, envelope = self._history(board, min(window, period))
            roots = labels(envelope, self._links(envelope) if grid.wraps else None)
            cluster_of = roots[np.searchsorted(envelope, live)]
            shapes = grouped(self._unwrapped(live, cluster_of), cluster_of)
            ash = Ash.of(self._rule, board.generation, shapes, min(window, period))
            if not ash.rest or window >= period:
                break
        if cycle is None:
            return Fate(ash)
        return Fate(ash, board.generation - first - (period if board.cells.population() else 0))

    def _engine(self, board: Board) -> Engine:
        return open_engine(board, self._limits, check_stop=self._check_stop)

    def _history(self, board: Board, generations: int) -> tuple[Keys, Keys]:
        """Return the live cells, and all that are alive in that many generations from now."""
        later = _each_generation(self._engine(board), generations - 1)
        live = envelope = keys_of(board.cells)
        for engine in later:
            envelope = union(envelope, keys_of(engine.board().cells))
        return live, envelope

    def _ash(self, board: Board, period: int, *, only_if_whole: bool = False) -> Ash:
        shapes = clusters(*self._history(board, period))
        return Ash.of(self._rule, board.generation, shapes, period, only_if_whole=only_if_whole)

    def _source(self, board: Board, lag: int) -> Growth | None:
        def cells_after(generations: int) -> Keys:
            (engine := self._engine(board)).advance(generations)
            return keys_of(engine.board().cells)

        return find_source(self._rule, lag, cells_after)

    def _first_generation_of(self, ash: Ash) -> int:
        """Return the first generation at which the world is just its objects, run backwards.

        Populations are cheap to compare, and nearly always tell. Cells then have the last word.
        """
        wrong = (at for at, count in reversed(self._readings) if count != ash.population_at(at))
        low = self._board_at(next(wrong, self._start.generation))
        ahead = _each_generation(self._engine(low), min(_STRIDE, ash.generation - low.generation))
        guess = 1 + max(
            (at for each in ahead if each.population() != ash.population_at(at := each.generation)),
            default=low.generation,
        )
        if low is self._start and _is_ash(low, ash):
            return low.generation
        # A gallop from the guess, which turns into a bisection. `low` is never the ash.
        before, high, stride = guess - 1, ash.generation, 1
        while high - before > 1:
            board = self._board_at(min(before + stride, (before + high) // 2), low)
            if _is_ash(board, ash):
                high = board.generation
            else:
                low, before, stride = board, board.generation, 2 * stride
        return high

    def _board_at(self, generation: int, start: Board | None = None) -> Board:
        """Return the board at a generation, from `start` or the nearest that was kept."""
        start = start or next(b for b in reversed(self._earlier) if b.generation <= generation)
        (engine := self._engine(start)).advance(generation - start.generation)
        return engine.board()

    def _links(self, envelope: Keys) -> tuple[Keys, Keys]:
        """Return the pairs of cells that are near each other across a joined edge."""
        grid, (xs, ys) = self._start.topology, coordinates(envelope)
        box, firsts, seconds = grid.box, [envelope[:0]], [envelope[:0]]
        xs, ys = xs - box.left, ys - box.top
        (rim,) = np.nonzero((xs < 2) | (ys < 2) | (xs >= box.width - 2) | (ys >= box.height - 2))
        for dx, dy in np.ndindex(5, 5):
            columns, rows, present = cell_at(grid, xs[rim] + dx - 2, ys[rim] + dy - 2)
            near = (rows + box.top) * ROW + columns + box.left
            is_live = present & np.isin(near, envelope[rim])
            firsts.append(rim[is_live])
            seconds.append(np.searchsorted(envelope, near[is_live]))
        return np.concatenate(firsts), np.concatenate(seconds)

    def _unwrapped(self, live: Keys, cluster_of: Keys) -> Keys:
        """Return the cells, with each cluster that lies across a torus's edge in one piece."""
        grid = self._start.topology
        if not grid.wraps or grid.twisted:
            return live
        xs, ys = coordinates(live)
        _, firsts, kinds = np.unique(cluster_of, return_index=True, return_inverse=True)
        for values, side in ((xs, grid.width), (ys, grid.height)):
            values -= (values - values[firsts[kinds]] + side // 2) // side * side
        return ys * ROW + xs


def _each_generation(engine: Engine, count: int) -> Iterator[Engine]:
    for _ in range(count):
        engine.advance(1)
        yield engine


def _is_ash(board: Board, ash: Ash) -> bool:
    return np.array_equal(keys_of(board.cells), ash.cells_at(board.generation))
