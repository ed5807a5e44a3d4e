"""The one limit on an unbounded world's memory."""

from lifecore.errors import BadInput
from lifecore.life.cells.bitmap import words_for
from lifecore.life.cells.geometry import Box
from lifecore.life.limits import Limits

_COPIES = 4  # A box is stepped between two grids, cut from a third by way of a fourth.
_PROCESS_BYTES = 128 << 20  # Python, NumPy and LLVM.
_LEAST_USABLE, _LEAST_SPARE = 64 << 20, 1 << 20


class TooLarge(BadInput):
    """Stepping an unbounded world would need more memory than it may have."""


def usable_bytes(limits: Limits) -> int:
    """Return the limit less what the process itself takes, unless that would leave too little."""
    return max(limits.hashlife_bytes - _PROCESS_BYTES, min(limits.hashlife_bytes, _LEAST_USABLE))


def table_bytes(limits: Limits) -> int:
    """Return how much a table of nodes or tiles may take, with room to copy the cells out of it."""
    return usable_bytes(limits) * 5 // 7


def spare_bytes(limits: Limits, taken: int) -> int:
    return max(usable_bytes(limits) - taken, _LEAST_SPARE)


def out_of_memory(limits: Limits) -> TooLarge:
    return TooLarge(
        "The pattern is too large: stepping it needs more than the limit of "
        f"{limits.hashlife_bytes:,} bytes of memory. Step fewer generations or use a finite grid. "
        "To allow more, set LIFECTL_HASHLIFE_BYTES."
    )


def box_fits(box: Box, limits: Limits, planes: int = 1) -> bool:
    return _COPIES * planes * 8 * words_for(box.width) * box.height <= usable_bytes(limits)


def check_box(box: Box, limits: Limits, planes: int = 1) -> None:
    if not box_fits(box, limits, planes):
        raise out_of_memory(limits)
