"""Stepping one horizontal band of a grid, apart from the rest."""

from collections.abc import Iterable

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words, words_for
from lifecore.life.cells.geometry import Topology
from lifecore.life.cells.multistate import MultiState
from lifecore.life.kernel.grid import cells_of
from lifecore.life.kernel.stepper import Stepper
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop, never_stop


def can_share(topology: Topology) -> bool:
    """Return whether a grid can be cut into slices or blocks: it is bounded or a plain torus.

    A halo from across a twisted edge lasts only one generation, so such a grid is stepped whole.
    """
    return topology.finite and not topology.twisted


def rows_needed(topology: Topology, rows: range, halo: int) -> list[range]:
    """Return the band and its halos, in order. A halo is the generations times the rule's range.

    Rows count from 0 at the top of the grid. On a torus the halos wrap, even many times.
    """
    reach, height = _reach(topology, rows, halo), topology.height
    starts = copy_starts(reach.start, len(reach), height)
    return [range(max(reach.start - start, 0), min(reach.stop - start, height)) for start in starts]


def copy_starts(start: int, length: int, side: int) -> range:
    """Return where each copy of a torus begins that the span touches, along one axis."""
    return range(start // side * side, start + length, side)


def advance_rows(
    stepper: Stepper,
    grid: Words,
    spare: Words,
    width: int,
    own: range,
    generations: int,
    counters: Counters = Counters.NOTHING,
    origin: int = 0,
) -> tuple[Words, Words, Trace]:
    """Step the `own` rows, whose halos shrink as they are used.

    Return the result, the other array and the trace.
    """
    trace, depth = Trace.zeros(counters, generations), stepper.depth(width, len(grid))
    for done in range(0, max(generations, 1), depth):
        leap = min(depth, generations - done)
        halo = (generations - done - leap) * stepper.rule.range
        rows = range(max(own.start - halo, 0), min(own.stop + halo, len(grid)))
        trace.counts[:, done : done + leap + 1] = stepper.leap(
            grid, spare, width, leap, rows=rows, counters=counters, counted=own, origin=origin
        ).counts
        grid, spare = spare, grid
    return grid, spare, trace


class SliceStepper:
    """Steps bands of one world, reusing its two buffers. One thread at a time may use it."""

    def __init__(
        self,
        rule: Rule,
        topology: Topology,
        lanes: int | None = None,
        check_stop: CheckStop = never_stop,
    ) -> None:
        if not can_share(topology):
            raise ValueError(f"{topology} cannot be stepped in slices")
        self._rule, self._topology = rule, topology
        self._stepper = Stepper(rule, wrap_x=topology.wraps, lanes=lanes, check_stop=check_stop)
        self._buffers = np.empty((2, 0, rule.planes * words_for(topology.width)), np.uint64)

    def advance(
        self,
        rows: range,
        generations: int,
        pieces: Iterable[bytes | memoryview | Words],
        counters: Counters = Counters.NOTHING,
    ) -> tuple[Bitmap | MultiState, Trace]:
        """Return the band's own rows, that many generations on, and their trace.

        `pieces`, end to end, are the `rows_needed`, laid out as a grid and cut anywhere.
        Each is copied once, as it comes. The result is contiguous, and valid until the next call.
        """
        reach = _reach(self._topology, rows, generations * self._rule.range)
        grid, spare = self._filled(len(reach), pieces)
        own = range(rows.start - reach.start, rows.stop - reach.start)
        box = self._topology.box
        grid, _, trace = advance_rows(
            self._stepper, grid, spare, box.width, own, generations, counters, reach.start
        )
        return cells_of(grid[own.start : own.stop], self._rule, box.band(rows)), trace

    def _filled(
        self, height: int, pieces: Iterable[bytes | memoryview | Words]
    ) -> tuple[Words, Words]:
        if height > self._buffers.shape[1]:
            self._buffers = np.empty((2, height, self._buffers.shape[2]), np.uint64)
        grid, spare = self._buffers[:, :height]
        room, filled = grid.reshape(-1).view(np.uint8), 0
        for piece in pieces:
            data = np.frombuffer(piece, np.uint8)
            if filled + len(data) <= len(room):
                room[filled : filled + len(data)] = data
            filled += len(data)
        if filled != len(room):
            raise ValueError(f"The band and its halos are {len(room)} bytes, but {filled} came")
        return grid, spare


def _reach(topology: Topology, rows: range, halo: int) -> range:
    start, stop = rows.start - halo, rows.stop + halo
    return (
        range(start, stop) if topology.wraps else range(max(start, 0), min(stop, topology.height))
    )
