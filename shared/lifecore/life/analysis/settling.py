"""Running a pattern until it is only objects that never meet, or is seen to grow for ever."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
)
from lifecore.life.analysis.growth import Growth, find_source, steady_lag
from lifecore.life.board import Board
from lifecore.life.cells.edges import cell_at
from lifecore.life.engines.choice import open_engine
from lifecore.life.engines.protocol import Engine
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import MooreRule
from lifecore.life.stopping import CheckStop, never_stop

_STRIDE = 120  # A multiple of every common period.
_SHORT_PERIODS = (4, 30)
_READINGS, _MOST_READINGS = 96, 15_000
_GENERATIONS_A_READING = 24
_LONGEST_PERIOD_ON_A_GRID = 240
_EXPLOSIVE_CELLS, _EXPLOSIVE_FACTOR = 500_000, 16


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
            "Objects are counted only under two-state rules of the 3x3 block: on the plane, or "
            "without B0 on a finite grid that is not reseeded. For any other world, use "
            "lifectl life identify, or --until-stable."
        )
    if board.cells.population() > MOST_CELLS:
        raise BadInput(f"Over {MOST_CELLS:,} live cells cannot be counted. Crop the pattern first.")


def settling_generation(
    board: Board, most: int, limits: Limits, check_stop: CheckStop = never_stop
) -> int | None:
    """Return the generation at which a world has settled, if within `most` more of them."""
    lifespan = fate(board, most, limits, check_stop).lifespan
    return None if lifespan is None else board.generation + lifespan


def fate(board: Board, most: int, limits: Limits, check_stop: CheckStop = never_stop) -> Fate:
    """Run a world for about `most` generations at most, and return what becomes of it."""
    check_separable(board)
    run = _Run(board, limits, check_stop)
    return run.on_a_grid(most) if board.topology.finite else run.on_the_plane(most)


class _Run:
    def __init__(self, start: Board, limits: Limits, check_stop: CheckStop) -> None:
        assert isinstance(start.rule, MooreRule)
        self._start, self._rule = start, start.rule
        self._limits, self._check_stop = limits, check_stop
        self._earlier = [start]

    def on_the_plane(self, most: int) -> Fate:
        """Look for the end at ever longer intervals, first by the population and then by cells."""
        engine, first = self._engine(self._start), self._start.generation
        explosive = min(max(_EXPLOSIVE_CELLS, _EXPLOSIVE_FACTOR * engine.population()), MOST_CELLS)
        goal = read_at = 0
        while True:
            # Objects are run alone from an even generation, which matters under B0.
            engine.advance(max(first + goal - engine.generation, 0))
            engine.advance(engine.generation % 2)
            board, age = engine.board(), engine.generation - first
            if (population := engine.population()) > explosive:
                return Fate(Ash(board.generation, [], []), explosive_population=population)
            is_last = goal == most
            periods, lag = [*_SHORT_PERIODS, _STRIDE] if self._is_steady(engine) else [], None
            if is_last or age >= 2 * read_at:
                read_at, readings = age, _READINGS + age // _GENERATIONS_A_READING
                populations = self._populations(engine, min(readings, _MOST_READINGS))
                lag = steady_lag(populations)
                periods += (
                    [lcm(lag[0], 2) * times for times in (1, 2)] if lag and not lag[1] else []
                )
            for period in sorted(set(periods)):
                ash = self._ash(board, period, only_if_whole=True)
                if not ash.rest:
                    if ash.may_collide():
                        break
                    lifespan = self._first_generation_of(ash) - first
                    return Fate(ash, lifespan if lifespan <= most else None)
            growth = lag and lag[1] > 0 and self._source(board, lag[0])
            if growth or is_last:
                ash = self._ash(board, _SHORT_PERIODS[0])
                return Fate(ash, None, growth or None, populations=populations)
            self._earlier = [self._start, *self._earlier[1:][-1:], board]
            goal = min(max(age * 3 // 2, engine.generation - first), most)

    def on_a_grid(self, most: int) -> Fate:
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
        is_dead = not board.cells.population()
        return Fate(ash, cycle and board.generation - first - (0 if is_dead else cycle.period))

    def _engine(self, board: Board) -> Engine:
        return open_engine(board, self._limits, check_stop=self._check_stop)

    def _is_steady(self, engine: Engine) -> bool:
        before = engine.population()
        engine.advance(_STRIDE)
        return engine.population() == before

    def _populations(self, engine: Engine, count: int) -> list[int]:
        return [each.population() for each in _each_generation(engine, count)]

    def _history(self, board: Board, generations: int) -> tuple[Keys, Keys]:
        """Return the live cells, and all that are alive in that many generations from now."""
        later = _each_generation(self._engine(board), generations - 1)
        live = envelope = keys_of(board.cells)
        for engine in later:
            envelope = np.union1d(envelope, keys_of(engine.board().cells))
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
        """Bisect for the first generation at which the world is just its objects, run backwards."""

        def is_ash(board: Board) -> bool:
            generation = board.generation
            return board.cells.population() == ash.population_at(generation) and np.array_equal(
                keys_of(board.cells), ash.cells_at(generation)
            )

        high = ash.generation
        for low in reversed(self._earlier):
            if not is_ash(low):
                break
            high = low.generation
        while high - low.generation > 1:
            (engine := self._engine(low)).advance((high - low.generation) // 2)
            if is_ash(middle := engine.board()):
                high = middle.generation
            else:
                low = middle
        return high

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
