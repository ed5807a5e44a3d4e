"""Converting a large box of cells a piece at a time, so that the work can be stopped."""

from collections.abc import Iterator

from lifecore.life.cells.geometry import Box
from lifecore.life.stopping import CheckStop

_SIDE = 4096  # A whole number of words and of HashLife's leaves, and tens of milliseconds' work.


def pieces(box: Box, check_stop: CheckStop) -> Iterator[Box]:
    """Yield squares that tile the box from its top left corner, with a check before each."""
    for top in range(box.top, box.bottom, _SIDE):
        for left in range(box.left, box.right, _SIDE):
            check_stop()
            yield Box(left, top, _SIDE, _SIDE).overlap(box)
