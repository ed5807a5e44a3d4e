"""A rule's circuit, written out as LLVM instructions on vectors of cells."""

from llvmlite import ir

from lifecore.life.compiled import INT32, cpu_features, get_or_insert_function
from lifecore.life.kernel import circuit
from lifecore.life.rules.rule import Rule

Sum = tuple[ir.Value, ir.Value]  # The low and the high bit.

_PARITY = 0x96
_CARRY = 0xD4  # From two of the three bits and their parity, so the third can be overwritten.


class Logic:
    """Three-input gates for eight lanes, and for fewer and, or, xor and and-not.

    Without AVX-512 a three-input gate is built from the others, so any CPU can test its circuits.
    """

    def __init__(self, builder: ir.IRBuilder, rule: Rule, lanes: int) -> None:
        self.vector = ir.VectorType(ir.IntType(64), lanes)
        self._builder = builder
        self._ternary = lanes == 8
        self._has_ternary_instruction = self._ternary and "+avx512f" in cpu_features()
        self._gates = circuit.circuit_for(rule, self._ternary)

    def add(self, first: ir.Value, second: ir.Value, third: ir.Value) -> Sum:
        if self._ternary:
            parity = self._gate(_PARITY, third, first, second)
            return parity, self._gate(_CARRY, first, second, parity)
        b = self._builder
        odd = b.xor(first, second)
        return b.xor(odd, third), b.or_(b.and_(first, second), b.and_(odd, third))

    def next_state(self, cells: ir.Value, *rows: Sum) -> ir.Value:
        """Return the cells' next state from three rows' sums, their own among the first two."""
        lows, highs = zip(*rows, strict=True)
        signals = [cells, *self.add(*lows), *self.add(*highs), *rows[0], *rows[1], *rows[2]]
        for table, inputs in self._gates:
            signals.append(self._gate(table, *(signals[signal] for signal in inputs)))
        return signals[-1]

    def _gate(self, table: int, *inputs: ir.Value) -> ir.Value:
        b = self._builder
        if self._has_ternary_instruction:
            kind = ir.FunctionType(self.vector, [self.vector] * 3 + [INT32])
            logic = get_or_insert_function(b.module, kind, "llvm.x86.avx512.pternlog.q.512")
            return b.call(logic, [*inputs, INT32(table)])
        given = dict(zip((circuit.FIRST, circuit.SECOND, circuit.THIRD), inputs, strict=True))
        if table in given:
            return given[table]
        if table in (circuit.NEVER, circuit.ALWAYS):
            return self.vector([-(table & 1)] * self.vector.count)
        formula = circuit.formulas()[table]
        left, right = self._gate(formula.left, *inputs), self._gate(formula.right, *inputs)
        if formula.operation == "and_not":
            return b.and_(left, b.not_(right))
        return {"xor": b.xor, "and": b.and_, "or": b.or_}[formula.operation](left, right)
