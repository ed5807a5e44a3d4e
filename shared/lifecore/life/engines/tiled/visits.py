"""Visits: each takes the awake tiles up to eight generations on, and leaves the rest asleep.

Nothing travels more than a cell a generation. So if the last visit changed nothing in a tile or
its margin, another of the same length would leave the tile as it is. Still lifes and oscillators
of period 2, 4 and 8 therefore cost nothing.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from lifecore.life.compiled import compiled, inlined
from lifecore.life.engines.tiled.store import (
    AROUND,
    CENTRE,
    MARGIN,
    SIDE,
    Slots,
    Tiles,
    add,
    key_beside,
)
from lifecore.life.engines.tiled.tile_step import call_tile_step

AGE, BUFFER, STRIDE, COUNT, VISITED = range(5)
"""`Agenda.state`: the generations stepped, the buffer that holds them, the length of the last
visit (0 if it says nothing of the next), its number of tiles, and that of all visits together."""

DONE, FULL, PREPARED = range(3)
"""Why `visit` returned: it went far enough for now, it needs slots, or a visit is prepared."""

_EDGE = (1 << MARGIN) - 1


class Agenda(NamedTuple):
    """What one visit leaves for the next."""

    state: NDArray[np.int64]
    slots: Slots
    """The tiles that it stepped."""
    changes: Slots
    """For each of those, a bit for each tile around that its change can reach."""
    marks: NDArray[np.uint8]
    """By slot, whether the tile is known to be awake in the next."""
    eights: NDArray[np.uint64]
    """The same memory, to be searched quickly."""


def agenda_for(tiles: Tiles, old: Agenda | None = None) -> Agenda:
    """Return an agenda with room for all the slots, which goes on from the old one."""
    slots, changes = np.zeros((2, len(tiles.keys)), np.int32)
    eights = np.zeros(len(slots) // 8 + 1, np.uint64)
    if old:
        slots[: len(old.slots)], changes[: len(old.slots)] = old.slots, old.changes
    state = old.state if old else np.zeros(5, np.int64)
    return Agenda(state, slots, changes, eights.view(np.uint8), eights)


@compiled
def visit(
    code: int,
    tiles: Tiles,
    agenda: Agenda,
    parity: int,
    alternates: bool,
    goal: int,
    work: int,
    crowd: int,
) -> int:
    """Make visits until the age is `goal`, or about `work` tiles have been stepped.

    A visit of more than `crowd` tiles is only prepared: the caller shares out `step` and then calls
    `finish`. `parity` is that of the generation at age 0. If the rule `alternates`, a visit of odd
    length is followed by one under other rules.
    """
    state = agenda.state
    while state[AGE] < goal and work > 0:
        stride = min(goal - state[AGE], MARGIN)
        if not _prepare(tiles, agenda, stride):
            return FULL
        if state[COUNT] > crowd:
            return PREPARED
        step(code, tiles, agenda, parity, stride, 0, state[COUNT])
        finish(agenda, stride, alternates)
        if not state[COUNT]:
            state[AGE] = goal - (goal - state[AGE]) % stride
        work -= state[COUNT] + 1 + len(agenda.eights) // 256
    return DONE


@compiled
def step(
    code: int, tiles: Tiles, agenda: Agenda, parity: int, stride: int, start: int, stop: int
) -> None:
    """Step some of the tiles of a visit. Threads may each take their own."""
    cells, size = int(tiles.cells.ctypes.data), 8 * SIDE * tiles.cells.shape[2]
    buffer, first = agenda.state[BUFFER], (parity + agenda.state[AGE]) & 1
    addresses = (
        np.int64(cells) + size * buffer,
        np.int64(cells) + size * (1 - buffer),
        np.int64(tiles.links.ctypes.data),
        np.int64(agenda.slots.ctypes.data) + 4 * start,
        np.int64(agenda.changes.ctypes.data) + 4 * start,
    )
    call_tile_step(code, addresses, stop - start, first, first + stride)


@compiled
def finish(agenda: Agenda, stride: int, alternates: bool) -> None:
    state = agenda.state
    state[AGE] += stride
    state[BUFFER] ^= 1
    state[STRIDE] = 0 if alternates and stride & 1 else stride
    state[VISITED] += state[COUNT]


@inlined
def _prepare(tiles: Tiles, agenda: Agenda, stride: int) -> bool:
    """List the awake tiles, adding any that are missing. With too few slots, it can be redone."""
    state, marks, links = agenda.state, agenda.marks, tiles.links
    if stride != state[STRIDE]:
        _take_all_as_changed(tiles, agenda)
        state[STRIDE] = 0
    for index in range(state[COUNT]):
        slot, changes = np.uint32(agenda.slots[index]), agenda.changes[index]
        # Without branches: slot 0 takes the marks that are not needed.
        is_missing = False
        for direction in range(AROUND):
            is_reached, other = changes >> direction & 1, links[slot, direction]
            marks[np.uint32(other * is_reached)] = 1
            is_missing |= is_reached > other
        for direction in range(AROUND if is_missing else 0):
            if changes >> direction & 1 > links[slot, direction]:
                other = add(tiles, key_beside(tiles.keys[slot], direction))
                if not other:
                    return False
                marks[other] = 1
    marks[0] = count = 0
    for eight in range(len(agenda.eights)):
        if agenda.eights[eight]:
            for each in range(8 * eight, min(8 * eight + 8, len(agenda.slots))):
                agenda.slots[np.uint32(count)] = each
                count += marks[np.uint32(each)]
            agenda.eights[eight] = 0
    state[COUNT], state[STRIDE] = count, 0
    return True


@inlined
def _take_all_as_changed(tiles: Tiles, agenda: Agenda) -> None:
    """List every tile, as if its live cells had just been born."""
    count, buffer = 0, agenda.state[BUFFER]
    for slot in range(len(tiles.keys)):
        if tiles.keys[slot]:
            north = anywhere = south = np.uint64(0)
            for plane in range(tiles.cells.shape[2]):
                for y in range(MARGIN):
                    north |= tiles.cells[slot, buffer, plane, y]
                    south |= tiles.cells[slot, buffer, plane, SIDE - MARGIN + y]
                for y in range(SIDE):
                    anywhere |= tiles.cells[slot, buffer, plane, y]
            changes = _sides(north) | _sides(anywhere) << 3 | _sides(south) << 6
            agenda.slots[count], agenda.changes[count] = slot, changes | 1 << CENTRE
            count += 1
    agenda.state[COUNT] = count


@inlined
def _sides(row: np.uint64) -> int:
    """Return a bit for each tile that the cells can reach: west, this one, and east."""
    cells = int(np.int64(row))
    return (cells & _EDGE << MARGIN != 0) | (cells != 0) << 1 | (cells >> SIDE != 0) << 2
