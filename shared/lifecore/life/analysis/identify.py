"""What a pattern is: its class, and its period, speed and apgcode where it has them."""

from dataclasses import asdict, replace
from math import gcd
from typing import Any

import numpy as np

from lifecore.life.analysis.clusters import MOST_CELLS, as_points, keys_of
from lifecore.life.analysis.names import common_name
from lifecore.life.analysis.objects import at_origin
from lifecore.life.analysis.settling import can_separate, fate
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE, around
from lifecore.life.cycle import Cycle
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
    return dict.fromkeys(_FIELDS) | known | found


class _Study:
    def __init__(self, board: Board, limits: Limits, check_stop: CheckStop) -> None:
        self._board, self._limits, self._check_stop = board, limits, check_stop

    def result(self, most: int) -> Json:
        board = self._board
        if not (population := board.cells.population()):
            return {"class": "empty"}
        if ship := self._as_ship_on_the_plane(most):
            return ship
        engine = open_engine(board, self._limits, check_stop=self._check_stop)
        cycle = engine.seek_cycle(min(most, _FIRST_LOOK))
        if (
            not cycle
            and can_separate(board)
            and not board.topology.finite
            and population <= MOST_CELLS
        ):
            found = fate(board, most, self._limits, self._check_stop)
            if growth := found.growth:
                return {"class": "puffer" if growth.dx or growth.dy else "gun", **growth._asdict()}
            if found.explosive_population:
                return {"class": "unknown"}
            if found.lifespan:
                return {"class": "methuselah", "lifespan": board.generation + found.lifespan}
            velocities = {(o.dx / o.period, o.dy / o.period) for o, _ in found.ash.copies}
            if found.lifespan == 0 and len(velocities) > 1:
                return {"class": "unknown", "lifespan": board.generation}
        # A long period is still to be found, unless the pattern is plainly growing.
        largest = max(_EXPLOSIVE_CELLS, 4 * population)
        while not cycle and (left := board.generation + most - engine.generation):
            if engine.population() > largest and not board.topology.finite:
                break
            cycle = engine.seek_cycle(min(left, (engine.generation - board.generation) // 2))
        if not cycle:
            return {"class": "unknown"}
        start = engine.generation - (cycle.period if engine.population() else 0)
        if start > board.generation:
            return {"class": "methuselah", "lifespan": start}
        return self._periodic(cycle)

    def _as_ship_on_the_plane(self, most: int) -> Json | None:
        """Return what a small pattern on a torus is on the plane, if that is a spaceship."""
        board, grid = self._board, self._board.topology
        room = board.cells.bounds().grown(4)
        if not (grid.wraps and grid.finite) or board.rule.b0:
            return None
        if 2 * room.width > grid.width or 2 * room.height > grid.height:
            return None
        unwrapped = replace(board, topology=PLANE)
        engine = open_engine(unwrapped, self._limits, check_stop=self._check_stop)
        cycle = engine.seek_cycle(min(most, _FIRST_LOOK))
        if (
            cycle
            and (cycle.dx or cycle.dy)
            and engine.generation - cycle.period == board.generation
        ):
            return _Study(unwrapped, self._limits, self._check_stop)._periodic(cycle)
        return None

    def _periodic(self, cycle: Cycle) -> Json:
        board, period, moves = self._board, cycle.period, bool(cycle.dx or cycle.dy)
        kind = "spaceship" if moves else "still life" if period == 1 else "oscillator"
        found: Json = {"class": kind, **asdict(cycle)}
        population, rule = board.cells.population(), board.rule
        has_code = isinstance(rule, MooreRule) and rule.states == 2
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
                shapes.add(at_origin(as_points(keys_of(cells))))
        if shapes:
            code = apgcode(shapes, period, moves, rule.symmetries)
            found |= {"apgcode": code, "common_name": common_name(code, rule)}
        return (
            found | {"heat": round(changes / period, 2)} | ({} if moves else {"box": asdict(box)})
        )


def _speed(period: int, dx: int, dy: int) -> str | None:
    """Return a speed as it is written: c/4, 2c/7 or (2,1)c/6."""
    minor, major = sorted((abs(dx), abs(dy)))
    if not major:
        return None
    factor = gcd(period, major, minor)
    major, minor, period = major // factor, minor // factor, period // factor
    distance = f"({major},{minor})" if 0 < minor < major else str(major) if major > 1 else ""
    return f"{distance}c" + (f"/{period}" if period > 1 else "")
