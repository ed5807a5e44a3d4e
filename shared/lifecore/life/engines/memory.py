"""The one limit on an unbounded world's memory."""

from lifecore.errors import BadInput
from lifecore.life.cells.bitmap import words_for
from lifecore.life.cells.geometry import Box
from lifecore.life.limits import Limits

_COPIES = 4  # A box is stepped between two grids, cut from a third by way of a fourth.
_LEAST_SPARE = 1 << 20


class TooLarge(BadInput):
    """Stepping an unbounded world would need more memory than it may have."""


def table_bytes(limits: Limits) -> int:
    """Return how much HashLife's table may take, with room left to copy the cells out of it."""
    return limits.hashlife_bytes * 5 // 8


def spare_bytes(limits: Limits, taken: int) -> int:
    """Return what is left beside `taken`, and beside an eighth for the process itself."""
    return max(limits.hashlife_bytes * 7 // 8 - taken, _LEAST_SPARE)


def out_of_memory(limits: Limits) -> TooLarge:
    return TooLarge(
        "The pattern is too large: stepping it needs more than the limit of "
        f"{limits.hashlife_bytes:,} bytes of memory. Step fewer generations or use a finite grid. "
        "To allow more, set LIFECTL_HASHLIFE_BYTES."
    )


def box_fits(box: Box, limits: Limits, planes: int = 1) -> bool:
    return _COPIES * planes * 8 * words_for(box.width) * box.height <= limits.hashlife_bytes


def check_box(box: Box, limits: Limits, planes: int = 1) -> None:
    if not box_fits(box, limits, planes):
        raise out_of_memory(limits)
