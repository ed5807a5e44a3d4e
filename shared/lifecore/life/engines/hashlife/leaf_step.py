"""HashLife's base case: four leaves in, and the middle of their block out, some generations later.

Under a rule of the 3x3 block it is a circuit on LLVM vectors, and the block of 64x64 cells stays
in registers for up to 16 generations.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from lifecore.life.compiled import (
    RULES_KEPT,
    MachineCode,
    alloca_once_value,
    intrinsic,
    ir,
    types,
)
from lifecore.life.engines.hashlife.tree_step import write_tree_step
from lifecore.life.engines.registers import picked, step_block
from lifecore.life.kernel.logic import Logic
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.rules.tree_rule import as_tree

_ARGUMENTS = 8


class LeafStep:
    """A rule's base case. `addresses` are good for as long as this object lives."""

    def __init__(self, rule: Rule, lanes: int) -> None:
        if isinstance(rule, MooreRule):
            tables = list(dict.fromkeys(phase.table for phase in rule.phases()))
            self._code = MachineCode(_write_circuit, _ARGUMENTS, lanes, tables, rule.states)
            self.addresses = self._code.address, 0
        else:
            tree = as_tree(rule)
            self._nodes = tree.nodes
            self._code = MachineCode(write_tree_step, _ARGUMENTS, tree.order, tree.planes)
            self.addresses = self._code.address, self._nodes.ctypes.data


leaf_step_code = lru_cache(maxsize=RULES_KEPT)(LeafStep)


@intrinsic
def call_leaf_step(_: Any, addresses: Any, leaves: Any, first: Any, stop: Any) -> Any:
    """Step the block of four leaves from generation `first` to `stop`, into a fifth leaf."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        word = ir.IntType(64)
        function, nodes = (b.extract_value(arguments[0], index) for index in range(2))
        five = [b.ptrtoint(b.extract_value(arguments[1], index), word) for index in range(5)]
        kind = ir.FunctionType(ir.VoidType(), [word] * _ARGUMENTS)
        b.call(b.inttoptr(function, kind.as_pointer()), [*five, *arguments[2:], nodes])

    return types.void(addresses, leaves, types.int64, types.int64), emit


def _write_circuit(
    b: ir.IRBuilder, arguments: Sequence[ir.Value], lanes: int, tables: list[bytes], states: int
) -> None:
    """`tables` has the rule, or with a flashing background, its even and its odd phase."""
    word, square = ir.IntType(64), ir.VectorType(ir.IntType(32), 32)
    dealt = [range(register, 64, 64 // lanes) for register in range(64 // lanes)]
    phases = [Logic(b, MooreRule(table, states), lanes) for table in tables]
    *leaves, result = (b.inttoptr(address, square.as_pointer()) for address in arguments[:5])
    planes = [
        _dealt_out(b, [b.gep(leaf, [word(digit)]) for leaf in leaves], dealt)
        for digit in range(phases[0].planes)
    ]
    step_block(b, phases, planes, *arguments[5:7])
    for digit, registers in enumerate(planes):
        middle = b.trunc(_middle(b, registers, dealt), square)
        b.store(middle, b.gep(result, [word(digit)]), align=4)


def _dealt_out(b: ir.IRBuilder, squares: list[ir.Value], dealt: list[range]) -> list[ir.Value]:
    """Return registers that hold those rows of the block of four squares."""
    nw, ne, sw, se = (b.load(square, align=4) for square in squares)
    lanes, registers = len(dealt[0]), []
    for rows in dealt:
        west, east = picked(b, rows, nw, sw), picked(b, rows, ne, se)
        halves = picked(b, (n + side for n in range(lanes) for side in (0, lanes)), west, east)
        cells = b.bitcast(halves, ir.VectorType(ir.IntType(64), lanes))
        registers.append(alloca_once_value(b, cells))
    return registers


def _middle(b: ir.IRBuilder, registers: list[ir.Value], dealt: list[range]) -> ir.Value:
    """Return the middle 32 rows in order, with their middle 32 cells in the low bits."""
    parts = [b.load(register) for register in registers]
    while len(parts) > 1:
        both = range(2 * parts[0].type.count)
        parts = [picked(b, both, *parts[at : at + 2]) for at in range(0, len(parts), 2)]
    order = [row for rows in dealt for row in rows]
    rows = picked(b, map(order.index, range(16, 48)), parts[0], parts[0])
    return b.lshr(rows, rows.type([16] * 32))
