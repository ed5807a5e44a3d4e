"""A rule's circuit, written out as LLVM instructions on vectors of cells."""

from typing import Any

from llvmlite import ir
from numba.core import cgutils

from lifecore.life.kernel import circuit
from lifecore.life.rule import Rule

Sum = tuple[ir.Value, ir.Value]  # The low and the high bit.

_PARITY = 0x96
_CARRY = 0xD4  # Of two addends and the parity of three: it can overwrite a spent register.


class Logic:
    def __init__(self, context: Any, builder: ir.IRBuilder, rule: Rule, lanes: int) -> None:
        self.vector = ir.VectorType(ir.IntType(64), lanes)
        self._builder = builder
        self._ternary = lanes == 8 and "+avx512f" in context.codegen().magic_tuple()[2].split(",")
        self._gates = circuit.circuit_for(rule, self._ternary)

    def add(self, first: ir.Value, second: ir.Value, third: ir.Value) -> Sum:
        if self._ternary:
            parity = self._gate(_PARITY, third, first, second)
            return parity, self._gate(_CARRY, first, second, parity)
        b = self._builder
        odd = b.xor(first, second)
        return b.xor(odd, third), b.or_(b.and_(first, second), b.and_(odd, third))

    def next_state(self, cells: ir.Value, *rows: Sum) -> ir.Value:
        """From the cells, and the sums of the three rows of each one's block."""
        lows, highs = zip(*rows, strict=True)
        signals = [
            cells,
            *self.add(*lows),
            *self.add(*highs),
            *(bit for row in rows for bit in row),
        ]
        for table, inputs in self._gates:
            signals.append(self._gate(table, *(signals[signal] for signal in inputs)))
        return signals[-1]

    def _gate(self, table: int, *inputs: ir.Value) -> ir.Value:
        b, vector = self._builder, self.vector
        if self._ternary:
            kind = ir.FunctionType(vector, [vector] * 3 + [cgutils.int32_t])
            logic = cgutils.get_or_insert_function(b.module, kind, "llvm.x86.avx512.pternlog.q.512")
            return b.call(logic, [*inputs, cgutils.int32_t(table)])
        given = dict(zip((circuit.FIRST, circuit.SECOND, circuit.THIRD), inputs, strict=True))
        given |= {
            circuit.NEVER: vector([0] * vector.count),
            circuit.ALWAYS: vector([-1] * vector.count),
        }
        if table in given:
            return given[table]
        _, operation, left, right = circuit.formulas()[table]
        first, second = self._gate(left, *inputs), self._gate(right, *inputs)
        if operation == "and_not":
            return b.and_(first, b.not_(second))
        return {"and": b.and_, "or": b.or_, "xor": b.xor}[operation](first, second)
