"""HashLife's base case, in LLVM vectors: 64x64 cells in, their middle 32x32 out.

The block stays in registers for up to 16 generations. Its rows are dealt out to them like cards,
so that the rows above and below one register's are simply the registers on either side.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

from lifecore.life.compiled import (
    RULES_KEPT,
    MachineCode,
    alloca_once_value,
    for_range,
    intrinsic,
    ir,
    types,
)
from lifecore.life.kernel.logic import Logic, Sum
from lifecore.life.rules.rule import Rule

_ARGUMENTS = 6


@lru_cache(maxsize=RULES_KEPT)
def leaf_step_code(rule: Rule, lanes: int) -> MachineCode:
    """Return the base case for a rule, to be called through `call_leaf_step`."""
    return MachineCode(_leaf_step, _ARGUMENTS, lanes, sorted(rule.birth), sorted(rule.survival))


def _call(_: Any, address: Any, nw: Any, ne: Any, sw: Any, se: Any, target: Any, steps: Any) -> Any:
    """Step the block of the four leaves pointed at, and write its middle to a fifth."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        function, *leaves, generations = arguments
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * _ARGUMENTS)
        addresses = [b.ptrtoint(leaf, ir.IntType(64)) for leaf in leaves]
        b.call(b.inttoptr(function, kind.as_pointer()), [*addresses, generations])

    return types.void(types.int64, nw, ne, sw, se, target, types.int64), emit


call_leaf_step = intrinsic(_call)


def _leaf_step(
    b: ir.IRBuilder,
    arguments: Sequence[ir.Value],
    lanes: int,
    birth: list[int],
    survival: list[int],
) -> None:
    count, leaf_type = 64 // lanes, ir.VectorType(ir.IntType(32), 32)
    dealt = [range(register, 64, count) for register in range(count)]
    logic = Logic(b, Rule(frozenset(birth), frozenset(survival)), lanes)
    *leaves, result = (b.inttoptr(address, leaf_type.as_pointer()) for address in arguments[:5])
    nw, ne, sw, se = (b.load(leaf, align=4) for leaf in leaves)
    registers = []
    for rows in dealt:
        west, east = _picked(b, rows, nw, sw), _picked(b, rows, ne, se)
        halves = _picked(b, (n + side for n in range(lanes) for side in (0, lanes)), west, east)
        registers.append(alloca_once_value(b, b.bitcast(halves, logic.vector)))
    with for_range(b, arguments[5]):
        following = _generation(b, logic, [b.load(register) for register in registers])
        for cells, register in zip(following, registers, strict=True):
            b.store(cells, register)
    parts = [b.load(register) for register in registers]
    while len(parts) > 1:
        both = range(2 * parts[0].type.count)
        parts = [_picked(b, both, *parts[at : at + 2]) for at in range(0, len(parts), 2)]
    order = [row for rows in dealt for row in rows]
    middle = _picked(b, map(order.index, range(16, 48)), parts[0], parts[0])
    b.store(b.trunc(b.lshr(middle, middle.type([16] * 32)), leaf_type), result, align=4)


def _generation(b: ir.IRBuilder, logic: Logic, registers: list[ir.Value]) -> list[ir.Value]:
    """Step the block once. Its edge goes wrong a cell deeper each time, but never the middle."""
    lanes = logic.vector.count
    one = logic.vector([1] * lanes)
    sums = [logic.add(b.add(cells, cells), cells, b.lshr(cells, one)) for cells in registers]

    def rotated(bits: Sum, step: int) -> Sum:
        low, high = (_picked(b, ((n + step) % lanes for n in range(lanes)), x, x) for x in bits)
        return low, high

    sums = [rotated(sums[-1], -1), *sums, rotated(sums[0], 1)]
    following = []
    for index, cells in enumerate(registers):
        above, middle, below = sums[index : index + 3]
        # Each pair of rows starts its sums with the two it has in common.
        block = (above, middle, below) if index % 2 else (middle, below, above)
        following.append(logic.next_state(cells, *block))
    return following


def _picked(b: ir.IRBuilder, lanes: Iterable[int], first: ir.Value, second: ir.Value) -> ir.Value:
    order = list(lanes)
    return b.shuffle_vector(first, second, ir.VectorType(ir.IntType(32), len(order))(order))
