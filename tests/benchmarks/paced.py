"""Step workers that sleep where they would compute, so that many can run on a few cores.

Stepping, compressing and surveying each take as long as they do here on one core, and make as
many bytes. The jobs, the planning and every call to Redis are the real ones.
"""

import ctypes
import random
import struct
import time
from timeit import timeit
from typing import NamedTuple

from lifecore.life.finite import plots, slices
from lifecore.life.geometry import Box
from lifecore.life.kernel.stepper import Stepper, step
from lifecore.life.kernel.trace import Tally, Trace
from lifecore.life.rule import LIFE
from lifecore.life.soup import soup
from lifecore.world import packing
from lifeservice.worlds import job, parts, trading
from lifeservice.worlds.run import Done
from lifeservice.worlds.surveying import survey_band

SOUP_AGE = 1024  # An older soup compresses better.
_BLOCK_BYTES = 1 << 15
_UPDATES, _GENERATIONS = 2**34, 256
_LENGTH = struct.Struct("<I")


class Costs(NamedTuple):
    """Seconds for each cell update, by the width in cells; and seconds or bytes for each byte."""

    stepping: dict[int, float]
    surveying: float
    compressing: float
    expanding: float
    compressed: float


def measure(widths):
    box = Box(0, 0, 8192, 4096)
    cells = step(soup(box, 0.35, 1, range(box.height)), LIFE, SOUP_AGE)
    data = cells.words.tobytes()
    blocks = [data[at : at + _BLOCK_BYTES] for at in range(0, len(data), _BLOCK_BYTES)]
    frames = [*map(packing.compress, blocks)]
    surveying, compressing, expanding, *stepping = _least_seconds(
        lambda: survey_band(cells, box, 0),
        lambda: [*map(packing.compress, blocks)],
        lambda: [*map(packing.decompress, frames)],
        *map(_stepping, widths),
    )
    return Costs(
        {width: seconds / _UPDATES for width, seconds in zip(widths, stepping, strict=True)},
        *(seconds / len(data) for seconds in (surveying, compressing, expanding)),
        compressed=sum(map(len, frames)) / len(data),
    )


def _stepping(width):
    box = Box(0, 0, width, _UPDATES // _GENERATIONS // width)
    grid = soup(box, 0.35, 1, range(box.height)).words
    spare, stepper = grid.copy(), Stepper(LIFE)
    return lambda: stepper.advance(grid, spare, width, _GENERATIONS)


def _least_seconds(*actions):
    """They take turns, so that a slow spell of the machine falls on all alike."""
    tries = [
        [timeit(each, number=1, timer=time.process_time) for each in actions] for _ in range(20)
    ]
    return map(min, zip(*tries, strict=True))


class Meter(ctypes.Structure):
    """A worker's seconds, slept or on the CPU: at its parts, and between one round and the next."""

    _fields_ = (("working", ctypes.c_double), ("closing", ctypes.c_double))


class Pacer:
    def __init__(self, costs, meter):
        self._costs, self._meter, self._owed, self._spent = costs, meter, 0.0, 0.0
        self._zeros = bytes(1 << 22)

    def install(self):
        slices.advance_rows = plots.advance_rows = self._advance
        parts.survey_band = trading.survey_band = self._survey
        packing.compress, packing.decompress = self._compress, self._expand
        job._Job._go_on = self._metered(job._Job._go_on)

    def _metered(self, go_on):
        def timed(*arguments):
            started, taken = time.process_time(), go_on(*arguments)
            self._meter.closing += time.process_time() - started
            return taken

        return timed

    def _advance(self, _, grid, spare, width, own, generations, *__):
        nearest = min(self._costs.stepping, key=lambda each: abs(each - width))
        folded = -(-width // 512) * 512
        updates = (len(grid) + len(own)) / 2 * folded * generations
        self._spend(updates * self._costs.stepping[nearest])
        return grid, spare, Trace.zeros(Tally.NOTHING, generations)

    def _survey(self, band, _, index):
        self._spend(band.words.nbytes * self._costs.surveying)
        # With the same digest twice, the step would be taken to repeat, and skip to its end.
        report = Done(population=1, digest=random.SystemRandom().getrandbits(60))
        return report, {f"tiles:{index}": self._zeros[: band.words.nbytes // 256]}

    def _compress(self, chunk):
        self._spend(len(chunk) * self._costs.compressing)
        return _LENGTH.pack(len(chunk)) + self._zeros[: int(len(chunk) * self._costs.compressed)]

    def _expand(self, frame):
        (length,) = _LENGTH.unpack_from(frame)
        self._spend(length * self._costs.expanding)
        return memoryview(self._zeros)[:length]

    def _spend(self, seconds):
        """Short sleeps overshoot, so they are saved up."""
        self._owed, self._spent = self._owed + seconds, self._spent + seconds
        if self._owed > 0.002:
            self._meter.working = self._spent + time.process_time() - self._meter.closing
            started = time.monotonic()
            time.sleep(self._owed)
            self._owed = max(self._owed - (time.monotonic() - started), 0)
