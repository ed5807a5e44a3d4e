"""Step workers that sleep where they would compute, so that many can run on a few cores.

Stepping, compressing and counting each take as long as they do here on one core, and make as
many bytes. The jobs, the planning and every call to Redis are the real ones.
"""

import ctypes
import random
import struct
import time
from timeit import timeit
from typing import NamedTuple

from lifecore.life.cells.geometry import Box
from lifecore.life.engines.finite import blocks, slices
from lifecore.life.kernel.stepper import Stepper, step
from lifecore.life.kernel.strips import padded
from lifecore.life.kernel.trace import Counters, Trace
from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.soup import soup
from lifecore.world import packing
from lifecore.world.borders import DeltaCodec
from lifeservice.simulations.worlds.stepping import block_planning, job
from lifeservice.simulations.worlds.stepping.decompositions import blocks as in_blocks
from lifeservice.simulations.worlds.stepping.decompositions import slices as in_slices
from lifeservice.simulations.worlds.storage.grid import Statistics
from lifeservice.simulations.worlds.storage.statistics import count_band

SOUP_AGE, OLD_SOUP_AGE = 1024, 4096  # An older soup compresses better.
_BLOCK_BYTES = 1 << 15
_UPDATES, _GENERATIONS = 2**34, 256
_HEADER = struct.Struct("<I?")


class Packing(NamedTuple):
    """Seconds, seconds and bytes, for each byte of cells."""

    compressing: float
    expanding: float
    compressed: float


class Costs(NamedTuple):
    stepping: dict[int, float]  # seconds for each cell update, by the width in cells
    counting: float  # seconds for each byte
    whole: Packing
    exchanged: Packing  # for a border that has been sent before


def measure(widths, age=SOUP_AGE):
    box = Box(0, 0, 8192, 4096)
    before = step(
        soup(box, 0.35, 1, range(box.height)), LIFE, age - block_planning.EXCHANGE_INTERVAL
    )
    cells = step(before, LIFE, block_planning.EXCHANGE_INTERVAL)
    blocks, size = _blocks(cells), cells.words.nbytes
    frames, sender, receiver = [*map(packing.compress, blocks)], DeltaCodec(), DeltaCodec()
    for name, block in enumerate(_blocks(before)):
        receiver.decode(name, sender.encode(name, block))
    messages = _again(sender, DeltaCodec.encode, blocks)
    counting, *seconds = _least_seconds(
        lambda: count_band(cells, box, 0),
        lambda: [*map(packing.compress, blocks)],
        lambda: [*map(packing.decompress, frames)],
        lambda: _again(sender, DeltaCodec.encode, blocks),
        lambda: _again(receiver, DeltaCodec.decode, messages),
        *map(_stepping, widths),
    )
    whole, exchanged = (
        Packing(*(each / size for each in (*times, sum(map(len, packed)))))
        for times, packed in ((seconds[:2], frames), (seconds[2:4], messages))
    )
    stepping = {width: each / _UPDATES for width, each in zip(widths, seconds[4:], strict=True)}
    return Costs(stepping, counting / size, whole, exchanged)


def _blocks(cells):
    data = cells.words.tobytes()
    return [data[at : at + _BLOCK_BYTES] for at in range(0, len(data), _BLOCK_BYTES)]


def _again(codec, action, pieces):
    """Do one more exchange, which the codec then forgets."""
    twin = DeltaCodec()
    vars(twin).update({name: dict(borders) for name, borders in vars(codec).items()})
    return [action(twin, name, piece) for name, piece in enumerate(pieces)]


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
    """A worker's seconds, slept or on the CPU: at its tasks, and between one round and the next."""

    _fields_ = (("working", ctypes.c_double), ("closing", ctypes.c_double))


class Pacer:
    def __init__(self, costs, meter):
        self._costs, self._meter, self._owed, self._spent = costs, meter, 0.0, 0.0
        self._zeros = bytes(1 << 22)

    def install(self):
        slices.advance_rows = blocks.advance_rows = self._advance
        in_slices.count_band = in_blocks.count_band = self._count
        packing.compress, packing.decompress = self.compress, self.expand
        in_blocks.DeltaCodec = lambda: _PacedCodec(self)
        job._Job._close = self._metered(job._Job._close)

    def _metered(self, close):
        def timed(*arguments):
            started, taken = time.process_time(), close(*arguments)
            self._meter.closing += time.process_time() - started
            return taken

        return timed

    def _advance(self, _, grid, spare, width, own, generations, *__):
        nearest = min(self._costs.stepping, key=lambda each: abs(each - width))
        updates = (len(grid) + len(own)) / 2 * padded(width) * generations
        self._spend(updates * self._costs.stepping[nearest])
        return grid, spare, Trace.zeros(Counters.NOTHING, generations)

    def _count(self, band, _, index):
        self._spend(band.words.nbytes * self._costs.counting)
        # With the same digest twice, the step would be taken to repeat, and skip to its end.
        report = Statistics(population=1, digest=random.SystemRandom().getrandbits(60))
        return report, {f"tiles:{index}": self._zeros[: band.words.nbytes // 256]}

    def compress(self, chunk, exchanged=False):
        costs = self._costs.exchanged if exchanged else self._costs.whole
        self._spend(len(chunk) * costs.compressing)
        return (
            _HEADER.pack(len(chunk), exchanged) + self._zeros[: int(len(chunk) * costs.compressed)]
        )

    def expand(self, frame):
        length, exchanged = _HEADER.unpack_from(frame)
        self._spend(length * (self._costs.exchanged if exchanged else self._costs.whole).expanding)
        return memoryview(self._zeros)[:length]

    def _spend(self, seconds):
        """Short sleeps overshoot, so they are saved up."""
        self._owed, self._spent = self._owed + seconds, self._spent + seconds
        if self._owed > 0.002:
            self._meter.working = self._spent + time.process_time() - self._meter.closing
            started = time.monotonic()
            time.sleep(self._owed)
            self._owed = max(self._owed - (time.monotonic() - started), 0)


class _PacedCodec:
    def __init__(self, pacer):
        self._pacer, self._sent = pacer, set()

    def encode(self, name, border):
        message = self._pacer.compress(border, exchanged=name in self._sent)
        self._sent.add(name)
        return message

    def decode(self, _, message):
        return self._pacer.expand(message)
