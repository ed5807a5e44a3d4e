"""The objects of many soups, or of many patterns, counted together.

Nearly all are settled by the compiled code in `soups`. One that it cannot decide, such as a switch
engine, has a census of its own. All limits are in generations and cells, so a tally depends on
nothing but its arguments.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from threading import local

import numpy as np

from lifecore.errors import BadInput
from lifecore.life.analysis.clusters import coordinates, keys_of
from lifecore.life.analysis.growth import linear_growth_code
from lifecore.life.analysis.objects import Point, Points, separate
from lifecore.life.analysis.settling import fate
from lifecore.life.analysis.soups.growing import MOST_GENERATIONS, growing_objects
from lifecore.life.analysis.soups.passes import pass_code
from lifecore.life.analysis.soups.running import (
    EXPLOSIVE,
    REMEMBERED,
    SAMPLES,
    UNDECIDED,
    Counts,
    run_soups,
)
from lifecore.life.analysis.soups.shapes import SLOTS, Shapes
from lifecore.life.analysis.soups.universe import ROOM, Numbers, Universe
from lifecore.life.board import Board
from lifecore.life.cells.geometry import PLANE
from lifecore.life.cells.protocol import Cells
from lifecore.life.editing.transforms import placed
from lifecore.life.kernel.sweep import native_lanes
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.seeding.hashsoup import check_symmetry, hashsoup, hashsoups
from lifecore.life.stopping import CheckStop, never_stop

LONGEST = 10
_SOUPS_AT_ONCE = 2048


@dataclass
class Tally:
    objects: Counter[str] = field(default_factory=Counter)
    samples: dict[str, list[int]] = field(default_factory=dict)
    """For each apgcode, the lowest indexes that have it."""
    longest: list[tuple[int, int]] = field(default_factory=list)
    """The longest lifespans, each with its index."""

    def add(self, code: str, count: int, indexes: Iterable[int]) -> None:
        self.objects[code] += count
        self.samples[code] = sorted({*self.samples.get(code, ()), *indexes})[:SAMPLES]

    def add_lifespans(self, lifespans: Iterable[tuple[int, int]]) -> None:
        ranked = sorted([*self.longest, *lifespans], key=lambda each: (-each[0], each[1]))
        self.longest = ranked[:LONGEST]


def can_search(rule: Rule) -> bool:
    return isinstance(rule, MooreRule) and rule.states == 2 and not rule.b0


def check_searchable(rule: Rule, symmetry: str) -> None:
    """Refuse a rule that a search cannot run, or a symmetry that does not suit it."""
    if not can_search(rule):
        raise BadInput(
            f"A search cannot run {rule}. Give a two-state rule of the 3x3 block without B0, "
            "such as B3/S23 or tlife."
        )
    check_symmetry(symmetry, rule)


def tally_soups(
    rule: Rule, symmetry: str, root: str, indexes: range, check_stop: CheckStop = never_stop
) -> Tally:
    """Count the objects of the soups whose seeds are the root and one of the indexes."""
    tally, runner = Tally(), _runner(rule)
    for start in range(0, len(indexes), _SOUPS_AT_ONCE):
        part = indexes[start : start + _SOUPS_AT_ONCE]
        soups = hashsoups([f"{root}{index}" for index in part], symmetry)
        height, width = soups.shape[1:]
        live = np.flatnonzero(soups)
        starts = np.searchsorted(live, np.arange(len(part) + 1) * height * width)
        rows = live // width
        cells = live - rows * width, rows - rows // height * height, starts
        for index in runner.count(cells, part, tally, check_stop):
            _count_alone(rule, hashsoup(f"{root}{index}", symmetry), index, tally, check_stop)
    return tally


def tally_patterns(
    rule: Rule, patterns: Iterable[tuple[int, Cells]], check_stop: CheckStop = never_stop
) -> Tally:
    """Count the objects of patterns, each of which comes with its index."""
    tally, small = Tally(), dict[int, Cells]()
    for index, cells in sorted(patterns, key=lambda each: each[0]):
        if max((bounds := cells.bounds()).width, bounds.height) <= ROOM:
            small[index] = placed(cells, 0, 0)
        else:
            _count_alone(rule, cells, index, tally, check_stop)
    keys = [np.zeros(0, np.int64), *map(keys_of, small.values())]
    all_cells = *coordinates(np.concatenate(keys)), np.cumsum([len(each) for each in keys])
    for index in _runner(rule).count(all_cells, list(small), tally, check_stop):
        _count_alone(rule, small[index], index, tally, check_stop)
    return tally


def _count_alone(rule: Rule, cells: Cells, index: int, tally: Tally, check_stop: CheckStop) -> None:
    board = Board(cells, rule, PLANE)
    if not (objects := growing_objects(board, check_stop)):
        found = fate(board, MOST_GENERATIONS, Limits(), check_stop)
        objects = Counter(found.ash.counts() if found.lifespan is not None or found.growth else ())
        if found.lifespan is not None:
            tally.add_lifespans([(found.lifespan, index)])
        elif found.growth:
            objects[linear_growth_code(found.populations) or "zz_LINEAR"] = 1
        else:
            objects["zz_EXPLOSIVE" if found.explosive_population else "PATHOLOGICAL"] = 1
    for code, count in objects.items():
        tally.add(code, count, [index])


class _Runner(local):
    """A rule's compiled code, with the shapes that it has met. Each thread has its own."""

    def __init__(self, rule: MooreRule) -> None:
        self._rule, self._code = rule, pass_code(rule, native_lanes())
        self._universe, self._shapes = Universe.empty(), Shapes.empty()
        self._codes: dict[int, list[str]] = {}

    def count(
        self,
        cells: tuple[Numbers, Numbers, Numbers],
        indexes: Sequence[int],
        tally: Tally,
        check_stop: CheckStop,
    ) -> list[int]:
        """Add some soups to a tally, and return the indexes of those that are undecided."""
        lifespans, soup = np.zeros(len(indexes), np.int64), 0
        objects, samples = np.zeros(SLOTS, np.int64), np.full((SLOTS, SAMPLES), -1, np.int64)
        counts = Counts(objects, samples, lifespans, np.zeros(REMEMBERED, np.int64))
        addresses = self._code[0].address, self._code[1].address
        while soup < len(indexes):
            check_stop()
            soup, missed = run_soups(self._universe, self._shapes, counts, addresses, cells, soup)
            if missed and len(self._codes) >= SLOTS // 2:
                self._empty_into(tally, counts, indexes)
                self._shapes, self._codes = Shapes.empty(), {}
            elif missed:
                self._learn()
        self._empty_into(tally, counts, indexes)
        if exploded := [indexes[each] for each in np.flatnonzero(lifespans == EXPLOSIVE).tolist()]:
            tally.add("zz_EXPLOSIVE", len(exploded), exploded)
        longest = np.argsort(-lifespans, kind="stable")[:LONGEST].tolist()
        tally.add_lifespans((int(lifespans[i]), indexes[i]) for i in longest if lifespans[i] >= 0)
        return [indexes[each] for each in np.flatnonzero(lifespans == UNDECIDED).tolist()]

    def _empty_into(self, tally: Tally, counts: Counts, indexes: Sequence[int]) -> None:
        slots = np.flatnonzero(counts.objects)
        for slot, count, soups in zip(
            slots.tolist(),
            counts.objects[slots].tolist(),
            counts.samples[slots].tolist(),
            strict=True,
        ):
            for code in self._codes[slot]:
                tally.add(code, count, (indexes[soup] for soup in soups if soup >= 0))
        counts.objects[slots], counts.samples[slots] = 0, -1

    def _learn(self) -> None:
        """Classify the shape that compiled code did not know."""
        shapes = self._shapes
        slot, key, low, high, period = shapes.missed.tolist()
        live, envelope = (_points(rows[low : high + 1]) for rows in (shapes.live, shapes.envelope))
        objects = separate(self._rule, live, period) or ()
        # With another past than it would have had alone, it is new, or held in by its neighbours.
        # A ship that has been seen to escape comes with no past.
        past = frozenset[Point]().union(*(each.trail(period) for each in objects))
        is_object = objects and (envelope == past or (envelope == live and objects[0].moves))
        shapes.keys[slot], shapes.velocities[slot] = key, np.nan
        self._codes[slot] = [each.apgcode for each in objects]
        if is_object:
            shapes.velocities[slot] = np.array([objects[0].dx, objects[0].dy]) / objects[0].period


def _points(rows: Numbers) -> Points:
    bits = np.unpackbits(rows.view(np.uint8), bitorder="little").reshape(-1, 64)
    return frozenset((x, y) for y, x in np.argwhere(bits).tolist())


@lru_cache(maxsize=2)
def _runner(rule: Rule) -> _Runner:
    assert isinstance(rule, MooreRule)
    return _Runner(rule)
