"""How fast one core can step a bounded B3/S23 grid from Numba: a yardstick, not product code.

Two ideas carry the speed:
- Explicit LLVM vectors: eight words with AVX-512, else four. Left to itself, Numba's
  vectoriser uses half-width registers and few three-input instructions.
- A wavefront: a band of rows advances DEPTH generations while it is in cache, each generation
  one row behind the last, so two buffers suffice and no cell is computed twice.

Run: python kernel_probe.py [SIDE ...]      Needs numpy and numba. Prints Gcell/s.
It made about 250 on a recent EPYC with AVX-512 and 26 on an old one with AVX2: compare in one run.
"""

import sys
import time

import numpy as np
from llvmlite import binding, ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic

# Words in a vector; also the dead margin left of each row.
LANES = 8 if binding.get_host_cpu_features().get("avx512f") else 4
BAND = 32  # rows advanced together
DEPTH = 32  # generations a band advances before the next band starts


@intrinsic
def step_column(_, source, target, start, stride, rows):
    """Advance a column LANES words wide, keeping the sums of the rows above in registers."""

    def emit(context, b, signature, args):
        src, dst = (context.make_array(signature.args[i])(context, b, args[i]).data for i in (0, 1))
        start, stride, rows = args[2:]
        word = ir.IntType(64)
        vector = ir.VectorType(word, LANES)
        one, last = (ir.Constant(vector, [n] * LANES) for n in (1, 63))

        def at(base, index):
            return b.bitcast(b.gep(base, [index]), vector.as_pointer())

        def row_sums(index):
            left, cells, right = (
                b.load(at(src, b.add(index, word(d))), align=8) for d in (-1, 0, 1)
            )
            west = b.or_(b.shl(cells, one), b.lshr(left, last))
            east = b.or_(b.lshr(cells, one), b.shl(right, last))
            two0, two1 = b.xor(west, east), b.and_(west, east)
            return cells, two0, two1, b.xor(two0, cells), b.or_(two1, b.and_(two0, cells))

        carried = (*row_sums(b.sub(start, stride))[3:], *row_sums(start))
        slots = [cgutils.alloca_once_value(b, value) for value in carried]
        with cgutils.for_range(b, rows) as loop:
            index = b.add(start, b.mul(loop.index, stride))
            up0, up1, cells, two0, two1, three0, three1 = (b.load(slot) for slot in slots)
            below = row_sums(b.add(index, stride))
            down0, down1 = below[3:]
            odd = b.xor(up0, down0)
            carry = b.or_(b.and_(up0, down0), b.and_(odd, two0))
            two_or_three = b.and_(
                b.xor(b.xor(carry, up1), b.xor(two1, down1)),
                b.xor(b.or_(carry, up1), b.or_(two1, down1)),
            )
            b.store(b.and_(two_or_three, b.or_(b.xor(odd, two0), cells)), at(dst, index), align=8)
            for slot, value in zip(slots, (three0, three1, *below), strict=True):
                b.store(value, slot)
        return context.get_dummy_value()

    return types.void(source, target, types.int64, types.int64, types.int64), emit


@njit(nogil=True)
def advance(even, odd, height, stride, generations):
    for done in range(0, generations, DEPTH):
        depth = min(DEPTH, generations - done)
        for front in range(0, height + depth, BAND):
            for lag in range(depth):
                top, bottom = max(front - lag, 0), min(front - lag + BAND, height)
                source, target = (odd, even) if lag & 1 else (even, odd)
                for x in range(LANES, stride if top < bottom else 0, LANES):
                    step_column(source, target, (top + 1) * stride + x, stride, bottom - top)
    return odd if generations & 1 else even


def aligned(words):
    block = np.zeros(words + 8, np.uint64)
    return block[-block.ctypes.data % 64 // 8 :][:words]


def measure(width, height, generations, check=False):
    """Gcell/s on a random soup. The width is a multiple of 512."""
    stride = width // 64 + LANES
    even, odd = aligned((height + 3) * stride), aligned((height + 3) * stride)
    odd.fill(0)

    def grid(buffer):
        return buffer.reshape(-1, stride)[1 : height + 1, LANES:]

    def cells(buffer):
        return np.unpackbits(grid(buffer).copy().view(np.uint8), axis=1, bitorder="little")

    grid(even)[:] = np.random.default_rng(1).integers(0, 2**64, grid(even).shape, np.uint64)
    expected = cells(even) if check else None
    started = time.perf_counter()
    result = advance(even, odd, height, stride, generations)
    seconds = time.perf_counter() - started
    if check:
        for _ in range(generations):
            padded = np.pad(expected, 1)
            block = sum(padded[y : y + height, x : x + width] for y in range(3) for x in range(3))
            expected = ((block == 3) | ((block == 4) & (expected == 1))).astype(np.uint8)
        assert (expected == cells(result)).all()
    return width * height * generations / seconds / 1e9


if __name__ == "__main__":
    measure(1024, 100, 71, check=True)
    for side in map(int, sys.argv[1:] or (1024, 4096, 16384)):
        generations = max(2 * DEPTH, 50_000_000_000 // side**2)
        print(f"{side}\t{max(measure(side, side, generations) for _ in range(3)):.0f}")
