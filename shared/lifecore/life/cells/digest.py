"""A fingerprint of live cells: the sum of 2^x * ROW_BASE^y over them, modulo a prime.

Digests are stored for ever, so these constants never change. Being a sum, it comes out the same
from slices, a dense grid and a quadtree. With 2 as the column base, a row of bits is simply a
large integer. The prime is safe and both bases have an order above 2^61, so no shift a pattern
can plausibly make leaves its digest unchanged.

With more than two states, the digest of bit plane k is multiplied by PLANE_BASE^k.
"""

from array import array
from collections.abc import Iterable
from functools import lru_cache

PRIME = 0x6775EF5B6DA26B5B
ROW_BASE = 0x3FD6A3B863FD58C6
PLANE_BASE = 0x2B7E151628AED2A6


def weight(x: int, y: int) -> int:
    """Return the digest of one cell; multiplying by it moves any digest by (x, y)."""
    return pow(2, x, PRIME) * pow(ROW_BASE, y, PRIME) % PRIME


def combined(digests: Iterable[int]) -> int:
    """Return the digest of cells from those of their planes, the lowest first."""
    return sum(each * pow(PLANE_BASE, digit, PRIME) for digit, each in enumerate(digests)) % PRIME


@lru_cache(maxsize=8)
def word_weights(columns: int, rows: int) -> bytes:
    """Return the weight of each word in a block at (0, 0), row by row, as 64-bit integers."""
    row = [1]
    while len(row) < columns:
        row.append((row[-1] << 64) % PRIME)
    weights = array("Q")
    for _ in range(rows):
        weights.extend(row)
        row = [above * ROW_BASE % PRIME for above in row]
    return weights.tobytes()


def as_hex(digest: int) -> str:
    return f"{digest:016x}"
