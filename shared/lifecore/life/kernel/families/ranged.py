"""The sweep for Larger than Life and HROT, with bit-sliced counts.

As a neighbourhood moves down a row, one cell enters each of its columns and one leaves, whatever
its shape. So a running count costs 4r + 2 full adders for a vector of cells, at range r.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence

from lifecore.life.compiled import alloca_once_value, for_range, for_range_slice, ir
from lifecore.life.kernel.families.band import Band, Vectors, word
from lifecore.life.kernel.logic import Gates
from lifecore.life.rules.range_rule import Spans

_GROUP = 32  # Columns of the neighbourhood in a turn of the loop, which bounds the code's size.


def write_range_sweep(
    b: ir.IRBuilder,
    arguments: Sequence[ir.Value],
    vectors: Vectors,
    half_widths: tuple[int, ...],
    birth: Spans,
    survival: Spans,
    states: int,
) -> None:
    """The count starts at 0, well above the band. So its halo needs 2r + 1 dead rows on top."""
    gates, reach = Gates(b, states, vectors.lanes), len(half_widths) // 2
    band = Band(b, arguments, gates, vectors.folded)
    digits = sum(2 * half + 1 for half in half_widths).bit_length()
    # The count includes the cell itself, and whether that is alive is its highest digit.
    outcomes = _bits(birth) | _bits(survival) << 1 + (1 << digits)
    # Each shape is its own transpose, so these are also the half heights of its columns.
    kind = ir.ArrayType(ir.IntType(64), len(half_widths))
    halves = ir.GlobalVariable(b.module, kind, "halves")
    halves.initializer, halves.global_constant, halves.linkage = kind(half_widths), True, "private"

    def move_down(
        count: list[ir.Value], source: ir.Value, y: ir.Value, first: ir.Value, columns: int
    ) -> None:
        changes = []
        for column in (b.add(first, word(more)) for more in range(columns)):
            half, dx = b.load(b.gep(halves, [word(0), column])), b.sub(column, word(reach))
            entering, leaving = (band.load(source, y, dx, dy) for dy in (half, b.not_(half)))
            # To take a bit away is to add its complement, less one.
            changes += [gates.alive(entering), b.not_(gates.alive(leaving))]
        total = _sum(b, gates, [b.load(slot) for slot in count], changes, -columns)
        for slot, digit in zip(count, total, strict=True):
            b.store(digit, slot)

    groups, rest = divmod(len(half_widths), _GROUP)
    with band.columns() as (source, target):
        count = [alloca_once_value(b, gates.zero) for _ in range(digits)]
        with for_range_slice(b, word(-2 * reach), band.rows, word(1)) as (y, _):
            if groups:
                with for_range(b, word(groups)) as group:
                    move_down(count, source, y, b.mul(group.index, word(_GROUP)), _GROUP)
            move_down(count, source, y, word(groups * _GROUP), rest)
            with b.if_then(b.icmp_signed(">=", y, word(0)), likely=True):
                planes = band.load(source, y)
                lives = gates.among(outcomes, [*map(b.load, count), gates.alive(planes)])
                band.store(target, y, gates.decay(lives, planes))


def _sum(
    b: ir.IRBuilder, gates: Gates, number: list[ir.Value], bits: list[ir.Value], constant: int
) -> list[ir.Value]:
    """Return the digits of a number plus single bits and a constant, by carry-save addition."""
    total = []
    for place, digit in enumerate(number):
        column, bits = deque([*bits, digit]), []
        if constant >> place & 1:
            bits.append(column.popleft())  # Plus one, a bit carries itself and leaves its opposite.
            column.append(b.not_(bits[0]))
        while len(column) > 1:
            first, second = column.popleft(), column.popleft()
            half_sum = b.xor(first, second), b.and_(first, second)
            low, high = gates.add(first, second, column.popleft()) if column else half_sum
            column.appendleft(low)
            bits.append(high)
        total.append(column[0])
    return total


def _bits(spans: Spans) -> int:
    return sum((2 << high) - (1 << low) for low, high in spans)
