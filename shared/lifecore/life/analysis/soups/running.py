"""Running soups until their populations are steady and their objects will not meet."""

from typing import NamedTuple

import numpy as np

from lifecore.life.analysis.soups.passes import GENERATIONS, SIDE, TILES_A_SIDE, lowest_bit, signed
from lifecore.life.analysis.soups.shapes import (
    MOST_FOUND,
    NO_OBJECT,
    UNKNOWN,
    Shapes,
    find_objects,
    look_up,
    may_collide,
)
from lifecore.life.analysis.soups.universe import (
    RIM,
    Numbers,
    Universe,
    active_tile,
    advance,
    clear,
    erase,
    has_escaped,
    place,
    velocity,
    wake,
)
from lifecore.life.compiled import compiled, inlined

UNDECIDED, EXPLOSIVE = -3, -4
"""What stands for a soup's lifespan if it has none."""

SAMPLES = 3
EXPLOSIVE_CELLS, EXPLOSIVE_FACTOR = 20_000, 16
_MOST_PASSES = 15_000
REMEMBERED = 2048
_SHORT_LAG, _LONG_LAG = 6, 30  # In passes. Every common period divides a lag.
_LONGEST_OWN_LAG, _OWN_LAG_EVERY = 64, 256  # For any other period, such as tlife's 160.
_MIDDLE_WINDOW = 5
_LOOK_EVERY = 7  # Passes: so a ship is seen at every offset from the tiles.
_LARGEST_SHIP = 48
_WORK_A_CALL = 2_000_000  # Tile passes: some hundredths of a second.


class Counts(NamedTuple):
    objects: Numbers
    samples: Numbers
    """For each slot of `Shapes`: how often it was found, and in which soups first, or -1."""
    lifespans: Numbers
    populations: Numbers
    """The soup's population after each of the last passes."""


@compiled
def run_soups(
    universe: Universe,
    shapes: Shapes,
    counts: Counts,
    codes: tuple[int, int],
    cells: tuple[Numbers, Numbers, Numbers],
    soup: int,
) -> tuple[int, bool]:
    """Run soups from one on. Return the next to run, and whether that met an unknown shape.

    `cells` are all their xs and ys, and where each soup's begin.
    """
    xs, ys, starts = cells
    work = 0
    while soup < len(starts) - 1 and work < _WORK_A_CALL:
        count = place(universe, xs, ys, starts[soup], starts[soup + 1])
        population = starts[soup + 1] - starts[soup]
        lifespan, found, used, passes = _run(universe, shapes, counts, codes, count, population)
        clear(universe, used)
        if lifespan == UNKNOWN:
            return soup, True
        counts.lifespans[soup] = lifespan
        for index in range(found):
            slot = shapes.found[index, 0]
            counts.objects[slot] += 1
            samples = counts.samples[slot]
            for rank in range(SAMPLES if samples[SAMPLES - 1] < 0 else 0):
                if samples[rank] < 0 or samples[rank] == soup:
                    samples[rank] = soup
                    break
        soup, work = soup + 1, work + passes
    return soup, False


@inlined
def _run(
    universe: Universe,
    shapes: Shapes,
    counts: Counts,
    codes: tuple[int, int],
    count: int,
    population: int,
) -> tuple[int, int, int, int]:
    """Return a soup's lifespan, and the numbers of its objects, its tiles and its tile passes."""
    history, explosive = counts.populations, max(EXPLOSIVE_CELLS, EXPLOSIVE_FACTOR * population)
    for index in range(REMEMBERED - _LONG_LAG, REMEMBERED):
        history[index] = -1
    history[0] = population
    used, work, escaped = count, 0, 0
    # For each lag: for how many passes the population has repeated, and after how many to count.
    short, short_goal, short_window, long, long_goal = 0, 0, 1, 0, 0
    window = recording = own_lag = own_tries = 0
    for turn in range(1, _MOST_PASSES):
        stepped, work = count, work + count + 1
        count, used, gained = advance(
            universe, codes[1] if recording else codes[0], turn, count, used
        )
        population += gained
        history[turn % REMEMBERED] = population
        short, long = short + 1, long + 1
        if population != history[(turn - _SHORT_LAG) & REMEMBERED - 1]:
            short, short_goal, short_window = 0, _SHORT_LAG, 1
        if population != history[(turn - _LONG_LAG) & REMEMBERED - 1]:
            long, long_goal = 0, _LONG_LAG
        if population > explosive:
            return EXPLOSIVE, 0, used, work
        if turn % _LOOK_EVERY == 0:
            for index in range(count):
                column, row = divmod(
                    np.uint64(active_tile(universe, turn + 1, index)), np.uint64(TILES_A_SIDE)
                )
                if min(column, row) < RIM or max(column, row) >= TILES_A_SIDE - RIM:
                    return UNDECIDED, 0, used, work
            if not recording:
                escaped = _remove_ships(universe, shapes, turn, stepped, used, escaped)
            if escaped == UNKNOWN:
                return UNKNOWN, 0, used, work

        if recording:
            recording -= 1
            if recording:
                continue
            found = find_objects(universe, shapes, used, escaped, GENERATIONS * window)
            if found == UNKNOWN:
                return UNKNOWN, 0, used, work
            if found >= 0 and not may_collide(shapes, escaped, found):
                steady = max(short + _SHORT_LAG if short else 0, long + _LONG_LAG if long else 0)
                if own_lag:
                    steady = _repeats(history, turn, own_lag, REMEMBERED) + own_lag
                    if steady == REMEMBERED:
                        return UNDECIDED, 0, used, work
                return max(turn + 1 - steady, 0) * GENERATIONS, found, used, work
            if found == NO_OBJECT and window == short_window and not own_lag:
                short_window, short_goal = short_window * _SHORT_LAG, short
            own_lag = 0
        elif short >= short_goal and short_window <= _SHORT_LAG:
            window, recording, short_goal = short_window, short_window, 2 * short
        elif long >= long_goal:
            # A short window first, since a ship's envelope over a long one may be too large.
            window = recording = _LONG_LAG if window == _MIDDLE_WINDOW else _MIDDLE_WINDOW
            long_goal = long * 3 // 2
        elif turn % _OWN_LAG_EVERY == 0 and not _LONG_LAG <= long < 4 * _LONG_LAG:
            # The population does not repeat at the long lag, or the cells have not.
            own_lag = _own_lag(history, turn)
            # An object may come back turned or mirrored first, with the same population.
            window = recording = own_lag * (4 >> own_tries % 3)
            own_tries += own_lag != 0
        if recording:
            for index in range(used):
                tile = signed(universe.used[index])
                erase(universe.envelope, tile)
                count = wake(universe, tile, turn + 1, count, used)[0]
    return UNDECIDED, 0, used, work


@compiled
def _own_lag(history: Numbers, turn: int) -> int:
    """Return the least lag at which the population has lately repeated, or 0."""
    for lag in range(1, _LONGEST_OWN_LAG + 1):
        if _repeats(history, turn, lag, lag + _LONGEST_OWN_LAG) == _LONGEST_OWN_LAG:
            return lag
    return 0


@compiled
def _repeats(history: Numbers, turn: int, lag: int, most: int) -> int:
    """Return how many populations in a row equal those a lag before, within the last `most`."""
    count, stop = 0, min(most, turn + 1) - lag
    while count < stop and (
        history[(turn - count) % REMEMBERED] == history[(turn - count - lag) % REMEMBERED]
    ):
        count += 1
    return count


@compiled
def _remove_ships(
    universe: Universe, shapes: Shapes, turn: int, stepped: int, used: int, escaped: int
) -> int:
    """Move the ships that have escaped to `found`. Return its length, or UNKNOWN."""
    for index in range(stepped):
        tile = active_tile(universe, turn, index)
        if 0 < universe.populations[tile] <= _LARGEST_SHIP:
            universe.velocities[tile] = velocity(universe, tile, index)
    for index in range(stepped):
        tile = active_tile(universe, turn, index)
        if escaped < 0 or not universe.velocities[tile] or not has_escaped(universe, tile, used):
            continue
        low, high, columns = SIDE, 0, 0
        for y in range(SIDE):
            shapes.live[y] = shapes.envelope[y] = row = signed(universe.rows[SIDE * tile + y])
            if row:
                low, high, columns = min(low, y), y, columns | row
        slot = look_up(shapes, low, high, lowest_bit(columns), GENERATIONS)
        if slot == UNKNOWN:
            escaped = UNKNOWN
        elif slot >= 0 and escaped < MOST_FOUND:
            # It stays in the soup's population, and the tiles that it leaves are awake already.
            erase(universe.rows, tile)
            universe.populations[tile] = 0
            shapes.found[escaped, 0], escaped = slot, escaped + 1
    for index in range(stepped):
        universe.velocities[active_tile(universe, turn, index)] = 0
    return escaped
