"""The innermost loop: one generation of a band of folded rows, written as LLVM vectors.

This is the only code that depends on the rule and the vector width, and it is small, so a new
rule compiles in a blink. In a folded row (see `folding`) a cell's neighbours are the same bit
of the bytes on either side, so there is nothing to shift: with AVX-512, B3/S23 takes 15 logic
instructions for two rows of 512 cells.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

from lifecore.life.compiled import (
    RULES_KEPT,
    MachineCode,
    alloca_once_value,
    cpu_features,
    for_range_slice,
    intrinsic,
    ir,
    types,
)
from lifecore.life.kernel.logic import Logic
from lifecore.life.rules.rule import Rule, life_like

LANE_CHOICES = (1, 2, 4, 8)
UNROLL = 4  # Rows in a turn of the loop: with fewer, the CPU spends time shuffling registers.
_ARGUMENTS = 5


@cache
def native_lanes() -> int:
    """Return how many 64-bit words this CPU's vectors hold."""
    features = cpu_features()
    return 8 if "+avx512f" in features else 4 if "+avx" in features else 2


@lru_cache(maxsize=RULES_KEPT)
def sweep_code(rule: Rule, lanes: int) -> MachineCode:
    """Return the sweep for a rule, to be called through `call_sweep`."""
    if lanes not in LANE_CHOICES:
        raise ValueError(f"A vector has 1, 2, 4 or 8 lanes, not {lanes}")
    return MachineCode(_sweep, _ARGUMENTS, lanes, sorted(rule.birth), sorted(rule.survival))


def _call_sweep(
    _: Any, address: Any, source: Any, target: Any, rows: Any, length: Any, stride: Any
) -> Any:
    """Step `rows` rows of `length` bytes, `stride` bytes apart, between two addresses.

    Columns are taken from left to right, so the target may overlap those already read.
    """

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * _ARGUMENTS)
        builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.void(*[types.int64] * (1 + _ARGUMENTS)), emit


call_sweep = intrinsic(_call_sweep)


def _sweep(
    builder: ir.IRBuilder,
    arguments: Sequence[ir.Value],
    lanes: int,
    birth: list[int],
    survival: list[int],
) -> None:
    logic = Logic(builder, life_like(birth, survival), lanes)
    _SweepWriter(builder, logic).band(*arguments)


class _Row(NamedTuple):
    """A vector of cells, and the two-bit sum of each with its neighbours left and right."""

    cells: ir.Value
    low: ir.Value
    high: ir.Value


class _SweepWriter:
    def __init__(self, builder: ir.IRBuilder, logic: Logic) -> None:
        self._builder = builder
        self._logic = logic

    def band(
        self, source: ir.Value, target: ir.Value, rows: ir.Value, length: ir.Value, stride: ir.Value
    ) -> None:
        b, vector_bytes = self._builder, ir.IntType(64)(8 * self._logic.vector.count)
        source, target = (
            b.inttoptr(address, ir.IntType(8).as_pointer()) for address in (source, target)
        )
        with for_range_slice(b, ir.IntType(64)(0), length, vector_bytes) as (x, _):
            self._column(b.gep(source, [x]), b.gep(target, [x]), rows, stride)

    def _column(self, source: ir.Value, target: ir.Value, rows: ir.Value, stride: ir.Value) -> None:
        """Go down one vector's width, with the sums of the last two rows kept in registers."""
        b = self._builder
        start = (*self._read(b.gep(source, [b.neg(stride)])), *self._read(source))
        carried = [alloca_once_value(b, value) for value in start]
        unrolled = b.and_(rows, ir.IntType(64)(-UNROLL))
        for first, stop, count in ((ir.IntType(64)(0), unrolled, UNROLL), (unrolled, rows, 1)):
            with for_range_slice(b, first, stop, ir.IntType(64)(count)) as (y, _):
                values = [b.load(slot) for slot in carried]
                above, middle = _Row(*values[:3]), _Row(*values[3:])
                for more in range(count):
                    offset = b.mul(b.add(y, ir.IntType(64)(more)), stride)
                    below = self._read(b.gep(source, [b.add(offset, stride)]))
                    # Each pair of rows starts its sums with the two it has in common.
                    block = (above, middle, below) if more % 2 else (middle, below, above)
                    self._write(b.gep(target, [offset]), middle.cells, *block)
                    above, middle = middle, below
                for slot, value in zip(carried, (*above, *middle), strict=True):
                    b.store(value, slot)

    def _read(self, address: ir.Value) -> _Row:
        b, pointer = self._builder, self._logic.vector.as_pointer()
        west, cells, east = (
            b.load(b.bitcast(b.gep(address, [ir.IntType(64)(offset)]), pointer), align=1)
            for offset in (-1, 0, 1)
        )
        return _Row(cells, *self._logic.add(west, cells, east))

    def _write(self, address: ir.Value, cells: ir.Value, *rows: _Row) -> None:
        b = self._builder
        following = self._logic.next_state(cells, *((row.low, row.high) for row in rows))
        b.store(following, b.bitcast(address, self._logic.vector.as_pointer()), align=8)
