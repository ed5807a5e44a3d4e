"""The sweep for a table of 3x3 blocks, with any number of Generations states.

In a folded row there is nothing to shift, so with AVX-512 B3/S23 takes 15 logic instructions for
two rows of 512 cells.
"""

from __future__ import annotations

from collections.abc import Sequence

from lifecore.life.compiled import alloca_once_value, for_range_slice, ir
from lifecore.life.kernel.families.band import Band, Vectors, word
from lifecore.life.kernel.logic import Logic
from lifecore.life.rules.rule import MooreRule

UNROLL = 4  # Rows in a turn of the loop: with fewer, the CPU spends time shuffling registers.


def write_moore_sweep(
    b: ir.IRBuilder, arguments: Sequence[ir.Value], vectors: Vectors, table: bytes, states: int
) -> None:
    """Go down each column, with what is known of the last two rows kept in registers."""
    logic = Logic(b, MooreRule(table, states), vectors.lanes)
    band, planes = Band(b, arguments, logic, vectors.folded), logic.planes

    def read(column: ir.Value, y: ir.Value) -> tuple[ir.Value, ...]:
        """Return a row's planes, and then what `Logic.step` needs of it."""
        west, centre, east = (band.load(column, y, dx) for dx in (-1, 0, 1))
        return *centre, *logic.row(*map(logic.alive, (west, centre, east)))

    unrolled = b.and_(band.rows, word(-UNROLL))
    with band.columns() as (source, target):
        start = (read(source, word(y)) for y in (-1, 0))
        carried = [[alloca_once_value(b, value) for value in row] for row in start]
        for first, stop, count in ((word(0), unrolled, UNROLL), (unrolled, band.rows, 1)):
            with for_range_slice(b, first, stop, word(count)) as (top, _):
                above, middle = (tuple(map(b.load, slots)) for slots in carried)
                for more in range(count):
                    y = b.add(top, word(more))
                    below = read(source, b.add(y, word(1)))
                    rows = above[planes:], middle[planes:], below[planes:]
                    band.store(target, y, logic.step(*rows, middle[:planes], more))
                    above, middle = middle, below
                for slots, row in zip(carried, (above, middle), strict=True):
                    for slot, value in zip(slots, row, strict=True):
                        b.store(value, slot)
