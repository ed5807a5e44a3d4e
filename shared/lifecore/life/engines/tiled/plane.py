"""A board on the plane, held as tiles."""

from collections.abc import Callable
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from lifecore.life.board import Board
from lifecore.life.cells.bitmap import Bitmap, Words, words_for
from lifecore.life.cells.geometry import NOWHERE, Box
from lifecore.life.cells.levels import Places, group_places
from lifecore.life.cells.multistate import from_planes
from lifecore.life.cells.protocol import Cells
from lifecore.life.cells.tree import in_cells, in_nodes
from lifecore.life.engines.memory import out_of_memory, spare_bytes, table_bytes
from lifecore.life.engines.tiled import visits
from lifecore.life.engines.tiled.conversion import NODE_LEVEL, as_trees, batches, count_squares
from lifecore.life.engines.tiled.copying import Corners, copy_in, copy_out
from lifecore.life.engines.tiled.store import (
    MARGIN,
    ROW,
    SIDE,
    indexed,
    no_tiles,
    reserve,
    slot_bytes,
)
from lifecore.life.engines.tiled.tile_step import tile_step_code
from lifecore.life.engines.tiled.visits import AGE, BUFFER, COUNT, VISITED
from lifecore.life.kernel.sweep import native_lanes, relative_cost
from lifecore.life.limits import Limits
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.stopping import CheckStop, never_stop

if TYPE_CHECKING:
    from concurrent.futures import Executor

LONGEST_SIDE = 1 << 35
"""Cells that are further apart have no keys."""

_TILE_COST = 35_000  # One tile's visit under B3/S23, in cell updates on the kernel.
_FIRST_NODE = LONGEST_SIDE >> NODE_LEVEL  # From key 0, which leaves room to grow on every side.
_TILES_IN_A_SQUARE = 7
_FEWEST_SLOTS = 128
_GROWTH = 1.25
_MOST_EMPTINESS = 3  # A bitmap may be this many times as large as the live tiles.
_SMALL_BITMAP = 1 << 20
_TILES_BETWEEN_CHECKS = 1 << 15
_TILES_FOR_THREADS = 1 << 12  # With fewer, waking the threads costs more than they save.
_LONGEST_STEP = 1 << 40


def estimate(rule: Rule, limits: Limits, bounds: Box, squares: int) -> tuple[int, float]:
    """Return the cost of a generation with every tile awake, and the `fullness`.

    The cells lie within `bounds`, and in that many aligned squares of 128x128.
    """
    in_bounds = (bounds.width // SIDE + 2) * (bounds.height // SIDE + 2)
    tiles = max(min(_TILES_IN_A_SQUARE * squares, in_bounds), 1)
    cost = int(tiles * _TILE_COST * relative_cost(rule)) // MARGIN
    return cost, tiles / max(_most_tiles(rule, limits), 1)


def _most_tiles(rule: Rule, limits: Limits) -> int:
    return table_bytes(limits) // slot_bytes(rule.planes)


class TiledPlane:
    """A `Direct` stepper for a `MooreRule`. If interrupted, it is left at a true generation.

    It raises `TooLarge` if the tiles would not fit in memory, and is then unharmed.
    """

    def __init__(
        self,
        board: Board,
        limits: Limits,
        threads: int = 1,
        check_stop: CheckStop = never_stop,
        lanes: int | None = None,
    ) -> None:
        rule = board.rule
        assert isinstance(rule, MooreRule)
        self._limits, self._threads, self._check_stop = limits, threads, check_stop
        self._start, self._planes = board.generation, rule.planes
        self._most, self._tile_cost = (
            _most_tiles(rule, limits),
            int(_TILE_COST * relative_cost(rule)),
        )
        self._alternates = len({*rule.phases()}) > 1
        self._code = tile_step_code(rule, lanes or native_lanes())
        self._tiles = no_tiles(rule.planes)
        self._reserve, self._agenda = self._tiles.cells, visits.agenda_for(self._tiles)
        self._origin = self._load(board.cells)

    @property
    def generation(self) -> int:
        return self._start + int(self._agenda.state[AGE])

    @property
    def size(self) -> int:
        """How many tiles are held. Some may be empty."""
        return len(self._tiles.keys) - 1 - int(self._tiles.free[0])

    @property
    def fullness(self) -> float:
        """The share that is in use of the memory that tiles may have."""
        return self.size / max(self._most, 1)

    @property
    def awake(self) -> int:
        """How many tiles the last visit stepped, or before the first, how many there are."""
        state = self._agenda.state
        return int(state[COUNT]) if state[VISITED] else self.size

    @property
    def activity(self) -> float:
        return self.awake / max(self.size, 1)

    def cost(self, generations: int) -> int:
        """Return what that many more generations would cost, if as many tiles stayed awake."""
        return self.awake * self._tile_cost * -(-generations // MARGIN)

    def step(self, most: int) -> int:
        """Step at most that far, for some milliseconds, and return the cost."""
        self._check_stop()
        state, parity = self._agenda.state, self._start % 2
        if not state[COUNT] and state[visits.STRIDE] == MARGIN and most >= MARGIN:
            self._start += most - most % MARGIN  # All sleep, for however long.
            return 0
        goal, visited = int(state[AGE]) + min(most, _LONGEST_STEP), int(state[VISITED])
        crowd = _TILES_FOR_THREADS if self._threads > 1 else _TILES_BETWEEN_CHECKS
        common = self._code.address, self._tiles, self._agenda, parity
        outcome = visits.visit(*common, self._alternates, goal, _TILES_BETWEEN_CHECKS, crowd)
        if outcome == visits.FULL:
            self._make_room()
        elif outcome == visits.PREPARED:
            stride = min(goal - int(state[AGE]), MARGIN)
            self._in_pieces(partial(visits.step, *common, stride), int(state[COUNT]))
            visits.finish(self._agenda, stride, self._alternates)
        return (int(state[VISITED]) - visited) * self._tile_cost

    def population(self) -> int:
        planes = self._tiles.cells[:, self._agenda.state[BUFFER]]
        live = planes[:, 0] if self._planes == 1 else np.bitwise_or.reduce(planes, axis=1)
        return int(np.bitwise_count(live).sum(dtype=np.int64))

    def cells(self) -> Cells:
        """Return a copy of the cells: bitmaps if they nearly fill their box, or else trees."""
        keys = self._tiles.keys[np.flatnonzero(self._are_live(self._agenda.state[BUFFER]))]
        if not len(keys):
            return Bitmap.empty(NOWHERE)
        affordable = 8 * spare_bytes(self._limits, table_bytes(self._limits)) // self._planes
        box, room = _box_of(keys), min(_MOST_EMPTINESS * len(keys) * SIDE**2, affordable)
        if box.area > max(room, _SMALL_BITMAP):
            return self._trees(SIDE * (keys % ROW), SIDE * (keys // ROW))
        return self.window(self._placed(box))

    def box(self) -> Box:
        """Return a box around all the tiles."""
        keys = self._tiles.keys[self._tiles.keys != 0]
        return self._placed(_box_of(keys)) if len(keys) else NOWHERE

    def window(self, box: Box) -> Cells:
        """Return bitmaps of a box that lies near the cells."""
        origin, planes = self._placed(NOWHERE), [Bitmap.empty(box) for _ in range(self._planes)]
        rows, buffer = max(_TILES_BETWEEN_CHECKS * SIDE**2 // max(box.width, 1), 1), self._buffer
        for digit, plane in enumerate(planes if self.size else ()):
            for top in range(0, box.height, rows):
                self._check_stop()
                corners = np.array([[box.left - origin.left, box.top + top - origin.top]])
                copy_out(self._tiles, buffer, digit, plane.words[None, top : top + rows], corners)
            plane.clear_padding()
        return from_planes(planes)

    @property
    def _buffer(self) -> int:
        return int(self._agenda.state[BUFFER])

    def _placed(self, box: Box) -> Box:
        """Return where on the plane a box is, that counts from the tile with key 0."""
        corner = in_cells(Box(*self._origin, 0, 0), NODE_LEVEL)
        return box.moved(corner.left, corner.top)

    def _trees(self, xs: Places, ys: Places) -> Cells:
        def read(places: Corners) -> Words:
            self._check_stop()
            nodes = np.zeros((self._planes, len(places), 64, 1), np.uint64)
            for digit, plane in enumerate(nodes):
                copy_out(self._tiles, self._buffer, digit, plane, places << NODE_LEVEL)
            return nodes

        last = SIDE - 1
        columns = np.concatenate((xs, xs + last, xs, xs + last)) >> NODE_LEVEL
        rows = np.concatenate((ys, ys, ys + last, ys + last)) >> NODE_LEVEL
        return as_trees(read, self._planes, *group_places(columns, rows)[:2], self._origin)

    def _load(self, cells: Cells) -> tuple[int, int]:
        """Store the cells, and return the node of level 6 whose corner is that of key 0."""
        nodes = in_nodes(bounds := cells.bounds(), NODE_LEVEL)
        squares = max(map(count_squares, cells.planes))
        if max(bounds.width, bounds.height) > LONGEST_SIDE or squares > self._most:
            raise out_of_memory(self._limits)
        self._rebuild(
            np.zeros(1, np.bool_), min(_TILES_IN_A_SQUARE * squares, bounds.area // SIDE**2)
        )
        for digit, plane in enumerate(cells.planes if bounds.area else ()):
            for bitmaps, corners in batches(plane, in_cells(nodes, NODE_LEVEL)):
                self._check_stop()
                while not copy_in(self._tiles, digit, bitmaps, corners + LONGEST_SIDE):
                    self._make_room()
        return nodes.left - _FIRST_NODE, nodes.top - _FIRST_NODE

    def _make_room(self) -> None:
        """Free the empty tiles that are asleep, and add slots if there were few of those."""
        kept = self._are_live(0) | self._are_live(1)
        kept[self._agenda.slots[: self._agenda.state[COUNT]]] = True
        kept |= self._agenda.marks[: len(kept)] != 0
        count = int(np.count_nonzero(kept))
        if count >= self._most * 15 // 16:  # With less to spare, the time would go on this.
            raise out_of_memory(self._limits)
        self._rebuild(kept, count)

    def _rebuild(self, kept: NDArray[np.bool_], count: int) -> None:
        wanted = min(max(int(count * _GROWTH), count + _FEWEST_SLOTS), self._most) + 1
        old, capacity = self._tiles, max(wanted, len(self._tiles.keys))
        room = self._reserve
        if capacity > len(room):
            room = reserve(old.cells, capacity, self._most + 1)
        tiles = indexed(room[:capacity], old.keys * kept)
        agenda = visits.agenda_for(tiles, self._agenda)
        self._reserve, self._tiles, self._agenda = room, tiles, agenda

    def _are_live(self, buffer: int) -> NDArray[np.bool_]:
        return np.asarray(np.bitwise_or.reduce(self._tiles.cells[:, buffer], axis=(1, 2)) != 0)

    def _in_pieces(self, step: Callable[[int, int], None], count: int) -> None:
        """Step the tiles of a prepared visit, on all threads, with checks between."""
        for start in range(0, count, _TILES_BETWEEN_CHECKS * self._threads):
            self._check_stop()
            size = min(_TILES_BETWEEN_CHECKS * self._threads, count - start)
            cuts = (start + size * part // self._threads for part in range(self._threads + 1))
            own, *others = pairwise(cuts)
            jobs = [self._pool.submit(step, *other) for other in others]
            try:
                step(*own)
            finally:
                for job in jobs:  # No thread may go on writing once the caller has been stopped.
                    job.result()

    @cached_property
    def _pool(self) -> "Executor":
        from concurrent.futures import ThreadPoolExecutor  # It would slow every start.

        return ThreadPoolExecutor(self._threads - 1, "tiles")


def _box_of(keys: Places) -> Box:
    """Return whole words around those tiles, counting from the tile with key 0."""
    rows, columns = keys // ROW, keys % ROW
    left, top = SIDE * int(columns.min()) // 64 * 64, SIDE * int(rows.min())
    right, bottom = SIDE * (int(columns.max()) + 1), SIDE * (int(rows.max()) + 1)
    return Box(left, top, 64 * words_for(right - left), bottom - top)
