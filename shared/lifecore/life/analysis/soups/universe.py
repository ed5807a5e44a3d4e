"""A square of tiles in which one small pattern runs. Only the tiles near a change are stepped."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.analysis.soups.passes import (
    COLUMN,
    GENERATIONS,
    SIDE,
    TILES_A_SIDE,
    call_pass,
    lowest_bit,
    neighbour_table,
    signed,
)
from lifecore.life.compiled import compiled, inlined

Numbers = NDArray[np.int64]
Unsigned = NDArray[np.uint32]

RIM = 4
"""How many tiles at each edge stay empty: more than a pattern can cross between two looks."""
ROOM = (TILES_A_SIDE // 2 - 2 * RIM) * SIDE
"""How far from the origin a pattern's cells may start."""

_TILES = TILES_A_SIDE**2
_ORIGIN = TILES_A_SIDE // 2 * SIDE + GENERATIONS


class Universe(NamedTuple):
    """Tile t has the rows from SIDE * t on. The tile below it is t + 1."""

    rows: Unsigned
    envelope: Unsigned
    """The cells that have been alive since recording began."""
    uncounted: Unsigned
    populations: Unsigned
    woken: Unsigned
    """The last pass for which each tile was woken, or 0."""
    velocities: Unsigned
    """Not 0 for a tile that has just been seen to hold only spaceships."""
    active: Unsigned
    """Two lists of tiles, for the even and for the odd passes."""
    used: Unsigned
    """The list of tiles that have ever been woken."""
    before: Unsigned
    results: Unsigned
    neighbours: NDArray[np.int16]

    @staticmethod
    def empty() -> "Universe":
        widths = (SIDE, SIDE, SIDE, 1, 1, 1, 2, 1, SIDE, 10)
        arrays = [np.zeros(width * _TILES, np.uint32) for width in widths]
        return Universe._make([*arrays, neighbour_table()])


@inlined
def active_tile(universe: Universe, turn: int, index: int) -> int:
    return signed(universe.active[np.uint64((turn & 1) * _TILES + index)])


@inlined
def wake(universe: Universe, tile: int, turn: int, count: int, used: int) -> tuple[int, int]:
    """List a tile for a pass, once. Return the lengths of that list and of `used`."""
    last = universe.woken[np.uint64(tile)]
    universe.active[np.uint64((turn & 1) * _TILES + count)] = tile
    universe.used[np.uint64(used)] = tile
    universe.woken[np.uint64(tile)] = turn
    return count + (last != turn), used + (last == 0)


@compiled
def place(universe: Universe, xs: Numbers, ys: Numbers, first: int, stop: int) -> int:
    """Put some cells in an empty universe. Return how many tiles that wakes for pass 1."""
    count = 0
    for index in range(first, stop):
        column, x = divmod(np.uint64(xs[index] + _ORIGIN), np.uint64(SIDE))
        row = column * np.uint64(COLUMN) + np.uint64(ys[index] + _ORIGIN)
        universe.rows[row] |= 1 << signed(x)
        tile = signed(row // np.uint64(SIDE))
        universe.populations[tile] += 1
        if universe.populations[tile] == 1:
            for near in range(9):
                step = (near // 3 - 1) * TILES_A_SIDE + near % 3 - 1
                count = wake(universe, tile + step, 1, count, count)[0]
    return count


@compiled
def clear(universe: Universe, used: int) -> None:
    for index in range(used):
        tile = universe.used[index]
        if universe.populations[tile]:
            erase(universe.rows, tile)
        erase(universe.envelope, tile)
        universe.populations[tile] = universe.woken[tile] = 0


@inlined
def erase(rows: Unsigned, tile: int) -> None:
    first = np.uint64(SIDE * signed(tile))
    for y in range(SIDE):
        rows[first + np.uint64(y)] = 0


@inlined
def advance(
    universe: Universe, code: int, turn: int, count: int, used: int
) -> tuple[int, int, int]:
    """Make a pass. Return the lengths of the next list and of `used`, and the cells gained."""
    results = universe.results
    addresses = (
        universe.active[(turn & 1) * _TILES :].ctypes.data,
        universe.rows.ctypes.data,
        universe.envelope.ctypes.data,
        universe.populations.ctypes.data,
        universe.neighbours.ctypes.data,
        universe.before.ctypes.data,
        results.ctypes.data,
    )
    call_pass(code, count, addresses)
    woken = 0
    for index in range(2, 2 + results[0]):
        woken, used = wake(universe, results[np.uint64(index)], turn + 1, woken, used)
    return woken, used, signed(np.int32(results[1]))


@inlined
def velocity(universe: Universe, tile: int, index: int) -> int:
    """Return 16 * (dx + 8) + dy + 8 if the last pass only moved a tile's cells, and else 0."""
    old, new = universe.before[SIDE * index : SIDE * (index + 1)], universe.rows[SIDE * tile :]
    was = now = 0
    while was < SIDE - 1 and not old[was]:
        was += 1
    while not new[now]:
        now += 1
    if not old[was]:
        return 0
    left, later = lowest_bit(signed(old[was])), lowest_bit(signed(new[now]))
    if max(abs(later - left), abs(now - was)) > GENERATIONS or (later == left and now == was):
        return 0
    for y in range(SIDE - min(was, now)):
        first = signed(old[was + y]) if was + y < SIDE else 0
        second = signed(new[now + y]) if now + y < SIDE else 0
        if first << later != second << left:
            return 0
    return signed(16 * (later - left + 8) + now - was + 8)


@inlined
def has_escaped(universe: Universe, tile: int, used: int) -> bool:
    """Return whether a tile of ships is clear of, and ahead of, all that does not move with it."""
    own = signed(universe.velocities[tile])
    dx, dy = np.sign(own // 16 - 8), np.sign(own % 16 - 8)
    column, row = divmod(tile, TILES_A_SIDE)
    across, down, aslant = dx != 0, dy != 0, dx != 0 and dy != 0
    for index in range(used):
        other = signed(universe.used[index])
        if universe.populations[other] and universe.velocities[other] != own:
            x, y = other // TILES_A_SIDE - column, other % TILES_A_SIDE - row
            across &= x * dx < 0
            down &= y * dy < 0
            aslant &= x * dx + y * dy < -1
            if max(abs(x), abs(y)) < 2 or not (across or down or aslant):
                return False
    return True
