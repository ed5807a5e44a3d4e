"""Stepping one horizontal band of a grid, apart from the rest."""

from collections.abc import Iterable

import numpy as np

from lifecore.life.cells.bitmap import Bitmap, Words, words_for
from lifecore.life.cells.geometry import Topology
from lifecore.life.kernel.stepper import Stepper
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.rules.rule import Rule
from lifecore.life.stopping import CheckStop, never_stop


def rows_needed(topology: Topology, rows: range, generations: int) -> list[range]:
    """Return the band and its halos, in order: what decides `rows` that many generations on.

    Rows count from 0 at the top of the grid. On a torus the halos wrap, even many times.
    """
    reach, height = _reach(topology, rows, generations), topology.height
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
        halo = generations - done - leap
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
        self._topology = topology
        self._stepper = Stepper(rule, wrap_x=topology.wraps, lanes=lanes, check_stop=check_stop)
        self._buffers = np.empty((2, 0, words_for(topology.width)), np.uint64)

    def advance(
        self,
        rows: range,
        generations: int,
        pieces: Iterable[bytes | memoryview | Words],
        counters: Counters = Counters.NOTHING,
    ) -> tuple[Bitmap, Trace]:
        """Return the band's own rows, that many generations on, and their trace.

        `pieces`, end to end, are the `rows_needed`, laid out like `Bitmap.words` and cut anywhere.
        Each is copied once, as it comes. The result is contiguous, and valid until the next call.
        """
        reach = _reach(self._topology, rows, generations)
        grid, spare = self._filled(len(reach), pieces)
        own = range(rows.start - reach.start, rows.stop - reach.start)
        box = self._topology.box
        grid, _, trace = advance_rows(
            self._stepper, grid, spare, box.width, own, generations, counters, reach.start
        )
        return Bitmap(box.band(rows), grid[own.start : own.stop]), trace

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


def _reach(topology: Topology, rows: range, generations: int) -> range:
    start, stop = rows.start - generations, rows.stop + generations
    return (
        range(start, stop) if topology.wraps else range(max(start, 0), min(stop, topology.height))
    )
