"""What a pattern is: its class, and its period, speed and apgcode where it has them."""

from dataclasses import asdict, replace
from math import gcd
from typing import Any

import numpy as np

from lifecore.life.analysis.clusters import MOST_CELLS, as_points, keys_of
from lifecore.life.analysis.names import common_name
from lifecore.life.analysis.objects import at_origin
from lifecore.life.analysis.settling import can_separate, lasting_fate
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, Topology, around
from lifecore.life.cells.protocol import Cells
from lifecore.life.cycle import Cycle
from lifecore.life.editing import boolean
from lifecore.life.editing.transforms import placed, shifted
from lifecore.life.engines.choice import open_engine
from lifecore.life.formats.apgcode import MOST_CELLS_CODED, apgcode, oversized
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import MooreRule
from lifecore.life.stopping import CheckStop, never_stop

Json = dict[str, Any]

GENERATIONS = 100_000
_FIRST_LOOK = 256
_LONGEST_PERIOD_MEASURED, _MOST_CELLS_MEASURED = 4096, 500_000_000
_EXPLOSIVE_CELLS = 100_000
_MOST_CELLS_REJOINED = 1 << 24
_FIELDS = ("class", "apgcode", "common_name", "period", "dx", "dy", "speed", "heat", "lifespan")


def identify(
    board: Board, generations: int | None, limits: Limits, check_stop: CheckStop = never_stop
) -> Json:
    """Return the JSON of `life identify`."""
    most, bounds = GENERATIONS if generations is None else generations, board.cells.bounds()
    known = {"population": board.cells.population(), "box": asdict(bounds) if bounds.area else None}
    found = _Study(replace(board, reseeding=None), limits, check_stop).result(most)
    if "period" in found:
        found["speed"] = _speed(found["period"], found["dx"], found["dy"])
    return dict.fromkeys((*_FIELDS, "reason")) | known | found


class _Study:
    def __init__(self, board: Board, limits: Limits, check_stop: CheckStop) -> None:
        self._board, self._limits, self._check_stop = board, limits, check_stop

    def result(self, most: int) -> Json:
        board = self._board
        if not (population := board.cells.population()):
            return {"class": "empty"}
        if found_there := self._as_on_the_plane(most):
            return found_there
        engine = open_engine(board, self._limits, check_stop=self._check_stop)
        cycle = engine.seek_cycle(min(most, _FIRST_LOOK))
        if (
            not cycle
            and can_separate(board)
            and not board.topology.finite
            and population <= MOST_CELLS
        ):
            found = lasting_fate(board, most, self._limits, self._check_stop)
            if growth := found.growth:
                return {"class": "puffer" if growth.dx or growth.dy else "gun", **growth._asdict()}
            if found.explosive_population:
                return _unknown("explodes")
            if found.lifespan:
                return {"class": "methuselah", "lifespan": board.generation + found.lifespan}
            velocities = {(o.dx / o.period, o.dy / o.period) for o, _ in found.ash.copies}
            if found.lifespan == 0 and len(velocities) > 1:
                return _unknown("separates") | {"lifespan": board.generation}
        # A long period is still to be found, unless the pattern is plainly growing.
        largest = max(_EXPLOSIVE_CELLS, 4 * population)
        while not cycle and (left := board.generation + most - engine.generation):
            if engine.population() > largest and not board.topology.finite:
                return _unknown("explodes")
            cycle = engine.seek_cycle(min(left, (engine.generation - board.generation) // 2))
        if not cycle:
            return _unknown("unsettled")
        start = engine.generation - (cycle.period if engine.population() else 0)
        if start > board.generation:
            return {"class": "methuselah", "lifespan": start}
        return self._periodic(cycle)

    def _as_on_the_plane(self, most: int) -> Json | None:
        """Return what a pattern on a torus is on the plane, if it repeats there with room to spare.

        So a ship is no oscillator for circling the grid, and an object may lie across an edge.
        """
        board, grid = self._board, self._board.topology
        if not (grid.wraps and grid.finite) or board.rule.b0:
            return None
        unwrapped = replace(board, cells=_rejoined(board.cells, grid), topology=PLANE)
        if not _has_room(unwrapped, grid) or unwrapped.cells.population() > _EXPLOSIVE_CELLS:
            return None
        engine = open_engine(unwrapped, self._limits, check_stop=self._check_stop)
        cycle = engine.seek_cycle(min(most, _FIRST_LOOK))
        if not cycle or engine.generation - cycle.period != board.generation:
            return None
        if grid.twisted and not (cycle.dx or cycle.dy):
            return None
        for _ in range(cycle.period):
            if not _has_room(engine.board(), grid):
                return None
            engine.advance(1)
        return _Study(unwrapped, self._limits, self._check_stop)._periodic(cycle)

    def _needs_no_edge(self, cycle: Cycle) -> bool:
        """Whether the cycle is the same on the plane. Otherwise no apgcode stands for it."""
        board = self._board
        if board.topology == PLANE:
            return True
        if board.rule.b0 or board.cells.population() > _EXPLOSIVE_CELLS:
            return False
        unbounded = replace(board, topology=PLANE)
        engine = open_engine(unbounded, self._limits, check_stop=self._check_stop)
        found = engine.seek_cycle(min(cycle.period, _LONGEST_PERIOD_MEASURED))
        return found == cycle

    def _periodic(self, cycle: Cycle) -> Json:
        board, period, moves = self._board, cycle.period, bool(cycle.dx or cycle.dy)
        kind = "spaceship" if moves else "still life" if period == 1 else "oscillator"
        found: Json = {"class": kind, **asdict(cycle)}
        population, rule = board.cells.population(), board.rule
        has_code = isinstance(rule, MooreRule) and rule.states == 2 and self._needs_no_edge(cycle)
        if has_code:
            found["apgcode"] = oversized(population, period, moves)
        area = board.cells.bounds().area
        if period > _LONGEST_PERIOD_MEASURED or period * area > _MOST_CELLS_MEASURED:
            return found
        engine = open_engine(board, self._limits, check_stop=self._check_stop)
        box = bounds = board.cells.bounds()
        states, changes, shapes = board.cells.states(bounds), 0, set()
        for _ in range(period):
            engine.advance(1)
            cells = engine.board().cells
            both = around([bounds, cells.bounds()])
            after = cells.states(both)
            top, left = bounds.top - both.top, bounds.left - both.left
            after[top : top + bounds.height, left : left + bounds.width] ^= states
            changes += int(np.count_nonzero(after))
            bounds, box = cells.bounds(), around([box, both])
            states = cells.states(bounds)
            is_shown = bounds.area and not (rule.b0 and engine.generation % 2 and period > 1)
            if has_code and is_shown and cells.population() <= MOST_CELLS_CODED:
                shapes.add(at_origin(as_points(keys_of(placed(cells, 0, 0)))))
        if shapes:
            code = apgcode(shapes, period, moves, rule.symmetries)
            found |= {"apgcode": code, "common_name": common_name(code, rule)}
        return (
            found | {"heat": round(changes / period, 2)} | ({} if moves else {"box": asdict(box)})
        )


def _unknown(reason: str) -> Json:
    return {"class": "unknown", "reason": reason}


def _has_room(board: Board, grid: Topology) -> bool:
    """Whether cells on the plane are too small to feel themselves across the grid's edges."""
    if grid.twisted:
        room = board.cells.bounds().grown(4 * board.rule.range)
        return 2 * room.width <= grid.width and 2 * room.height <= grid.height
    room = board.cells.bounds().grown(board.rule.range)
    return room.width <= grid.width and room.height <= grid.height


def _rejoined(cells: Cells, grid: Topology) -> Cells:
    """Return a plain torus's cells, cut open along its widest empty bands and not its edges."""
    bounds = cells.bounds()
    if grid.twisted or bounds.area > _MOST_CELLS_REJOINED:
        return cells
    live = cells.window(bounds).to_array()
    for axis, side in enumerate((grid.width, grid.height)):
        lines = np.flatnonzero(live.any(axis=axis))
        gaps = np.diff(lines, prepend=lines[-1] - side)
        if cut := int(lines[gaps.argmax()]):
            now = cells.bounds()
            part = boolean.inside(
                cells, replace(now, height=cut) if axis else replace(now, width=cut)
            )
            moved = shifted(part, 0, side) if axis else shifted(part, side, 0)
            cells = boolean.union(boolean.difference(cells, part), moved)
    return cells


def _speed(period: int, dx: int, dy: int) -> str | None:
    """Return a speed as it is written: c/4, 2c/7 or (2,1)c/6."""
    minor, major = sorted((abs(dx), abs(dy)))
    if not major:
        return None
    factor = gcd(period, major, minor)
    major, minor, period = major // factor, minor // factor, period // factor
    distance = f"({major},{minor})" if 0 < minor < major else str(major) if major > 1 else ""
    return f"{distance}c" + (f"/{period}" if period > 1 else "")
