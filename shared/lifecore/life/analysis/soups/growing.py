"""Telling what makes a pattern grow, where a census of the whole would be slow or would fail.

A symmetric soup has its switch engines in pairs that move apart, so each site of activity is run
alone. Activity that has spread far, and is not a few steady sources, is taken for a replicator.
"""

from collections import Counter
from math import lcm

import numpy as np

from lifecore.life.analysis.ash import Ash, Copies
from lifecore.life.analysis.clusters import (
    ROW,
    Keys,
    as_keys,
    clusters,
    coordinates,
    keys_of,
    labels,
)
from lifecore.life.analysis.growth import linear_growth_code, steady_lag
from lifecore.life.analysis.settling import fate
from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap
from lifecore.life.cells.geometry import PLANE
from lifecore.life.engines.choice import open_engine
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import MooreRule
from lifecore.life.stopping import CheckStop

MOST_GENERATIONS = 120_000

_CHECKPOINTS = (MOST_GENERATIONS // 16, MOST_GENERATIONS // 4, MOST_GENERATIONS)
_READINGS = 25  # They are taken in the last three quarters of the time up to a checkpoint.
_CALM_SPREAD, _MOST_CELLS = 256, 500_000
_LONGEST_PERIOD = 30
_HISTORY = 6  # Generations. Over many more, the gliders of a stream would be one cluster.
_MOST_SITES = 16  # A symmetry makes up to eight copies of each.
_SQUARE, _MARGIN, _WIDEST_SITE = 32, 48, 1024
_SITE_GENERATIONS = 12_000


def growing_objects(board: Board, check_stop: CheckStop) -> Counter[str] | None:
    """Return the objects of a pattern that is seen to grow for ever, and else None."""
    engine = open_engine(board, Limits(), check_stop=check_stop)
    engine.advance(_CHECKPOINTS[0] // 4)
    for end in _CHECKPOINTS:
        readings = np.zeros(_READINGS, np.int64)
        for index in range(_READINGS):
            engine.advance(3 * end // 4 // _READINGS)
            readings[index] = engine.population()
            if readings[index] > _MOST_CELLS:
                return None
        earlier, later = np.array_split(readings, 2)
        if np.ptp(readings) <= _CALM_SPREAD and later.max() <= earlier.max():
            return None
        is_smooth = 8 * (np.maximum.accumulate(readings) - readings).max() < readings.max()
        if not is_smooth and end < MOST_GENERATIONS:
            continue
        ash = _ash(now := engine.board(), check_stop)
        sites = _sites(ash)
        may_be_linear = (
            is_smooth
            and len(sites) <= _MOST_SITES
            and all(_span(site) <= _WIDEST_SITE for site in sites)
        )
        if may_be_linear:
            if objects := _linear_growth(now, ash, sites, check_stop):
                return objects
        elif end == MOST_GENERATIONS and sites and _is_uneven(readings):
            start = board.cells.bounds()
            if _span(np.concatenate(sites)) > 2 * max(start.width, start.height, _WIDEST_SITE):
                return Counter(["zz_REPLICATOR"])
    return None


def _is_uneven(readings: Keys) -> bool:
    """Return whether populations stray further from a straight line than linear growth does."""
    line = np.linspace(readings[0], readings[-1], len(readings))
    return bool(np.ptp(readings - line) > _CALM_SPREAD)


def _span(cells: Keys) -> int:
    return int(max(map(np.ptp, coordinates(cells))))


def _ash(board: Board, check_stop: CheckStop) -> Ash:
    """Return a board's objects of short periods, and the rest of its cells."""
    assert isinstance(board.rule, MooreRule)
    engine, phases = open_engine(board, Limits(), check_stop=check_stop), [keys_of(board.cells)]
    for _ in range(_HISTORY - 1):
        engine.advance(1)
        phases.append(keys_of(engine.board().cells))
    shapes = clusters(phases[0], np.unique(np.concatenate(phases)))
    return Ash.of(board.rule, board.generation, shapes, _LONGEST_PERIOD)


def _sites(ash: Ash) -> list[Keys]:
    """Return the cells that are in no object, in groups that are far from each other."""
    if not ash.rest:
        return []
    cells = np.concatenate([(at[:, None] + as_keys(shape)).ravel() for shape, at in ash.rest])
    xs, ys = coordinates(cells)
    squares, square_of = np.unique(ys // _SQUARE * ROW + xs // _SQUARE, return_inverse=True)
    site_of = labels(squares)[square_of]
    return [cells[site_of == site] for site in np.unique(site_of)]


def _linear_growth(
    board: Board, ash: Ash, sites: list[Keys], check_stop: CheckStop
) -> Counter[str] | None:
    """Return the objects, if the sites alone grow linearly, and together as fast as the board."""
    objects, gains = Counter(ash.counts()), []
    period = lcm(*(each.period for each, _ in ash.copies))
    for site in sites:
        near = _objects_near(site, ash)
        cells = _bitmap(np.concatenate([site, near.cells_at(near.generation)]))
        found = fate(Board(cells, board.rule, PLANE), _SITE_GENERATIONS, Limits(), check_stop)
        if found.growth and (steady := steady_lag(found.populations)):
            objects[linear_growth_code(found.populations) or "zz_LINEAR"] += 1
            gains.append(steady)
            period = lcm(period, steady[0])
        elif found.lifespan is None:
            return None
        else:
            objects += Counter(found.ash.counts())
            objects -= Counter(near.counts())
            period = lcm(period, *(each.period for each, _ in found.ash.copies))
    if not gains or period > MOST_GENERATIONS:
        return None
    (engine := open_engine(board, Limits(), check_stop=check_stop)).advance(period)
    gained = engine.population() - board.cells.population()
    return objects if gained == sum(period // lag * gain for lag, gain in gains) else None


def _objects_near(site: Keys, ash: Ash) -> Ash:
    xs, ys = coordinates(site)
    near = []
    for each, places in ash.copies:
        x, y = coordinates(places)
        gap = np.max([xs.min() - x, x - xs.max(), ys.min() - y, y - ys.max()], axis=0)
        near.append([Copies(each, places[gap <= _MARGIN])])
    return Ash(ash.generation, near, [])


def _bitmap(live: Keys) -> Bitmap:
    xs, ys = coordinates(live)
    cells = np.zeros((np.ptp(ys) + 1, np.ptp(xs) + 1), np.uint8)
    cells[ys - ys.min(), xs - xs.min()] = 1
    return Bitmap.from_array(cells)
