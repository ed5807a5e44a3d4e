"""The one limit on an unbounded world's memory."""

from lifecore.errors import BadInput
from lifecore.life.cells.bitmap import words_for
from lifecore.life.cells.geometry import Box
from lifecore.life.limits import Limits

_COPIES = 4  # A box is stepped between two grids, cut from a third by way of a fourth.


def out_of_memory(limits: Limits) -> BadInput:
    return BadInput(
        "The pattern is too large: stepping it needs more than the limit of "
        f"{limits.hashlife_bytes:,} bytes of memory. Step fewer generations or use a finite grid. "
        "To allow more, set LIFECTL_HASHLIFE_BYTES."
    )


def box_fits(box: Box, limits: Limits) -> bool:
    return _COPIES * 8 * words_for(box.width) * box.height <= limits.hashlife_bytes


def check_box(box: Box, limits: Limits) -> None:
    if not box_fits(box, limits):
        raise out_of_memory(limits)
