"""One generation of a rule, written out as LLVM instructions on vectors of cells.

Everything is bitwise, so the caller chooses which cell each bit of a vector holds.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from lifecore.life.compiled import cpu_features, get_or_insert_function, ir
from lifecore.life.kernel.circuits.gates import ALWAYS, FIRST, NEVER, SECOND, THIRD, formulas
from lifecore.life.kernel.circuits.known import circuit_for
from lifecore.life.kernel.circuits.synthesis import CENTRE, is_totalistic
from lifecore.life.rules.rule import MooreRule, Rule

Row = tuple["ir.Value", ...]

_PARITY = 0x96
_CARRY = 0xD4  # From two of the three bits and their parity, so the third can be overwritten.


class Gates:
    """Logic gates, and the decay of Generations rules, on vectors of `lanes` words.

    Eight lanes use three-input gates. Without AVX-512 those are built from two-input ones, so any
    CPU can test their circuits.
    """

    def __init__(self, builder: ir.IRBuilder, states: int, lanes: int) -> None:
        self.vector = ir.VectorType(ir.IntType(64), lanes)
        self.zero = self.vector([0] * lanes)
        self.planes = (states - 1).bit_length()
        self.ternary = lanes == 8
        self._builder, self._states = builder, states
        self._decisions: dict[tuple[int | ir.Value, ...], ir.Value] = {}
        self._has_ternary_instruction = self.ternary and "+avx512f" in cpu_features()

    def gate(self, table: int, *inputs: ir.Value) -> ir.Value:
        """Return bit 4a + 2b + c of the table, for three inputs a, b and c."""
        b = self._builder
        if self._has_ternary_instruction and formulas()[table & ALWAYS].cost > 1:
            immediate = ir.IntType(32)
            kind = ir.FunctionType(self.vector, [self.vector] * 3 + [immediate])
            logic = get_or_insert_function(b.module, kind, "llvm.x86.avx512.pternlog.q.512")
            return b.call(logic, [*inputs, immediate(table & ALWAYS)])
        given = dict(zip((FIRST, SECOND, THIRD), inputs, strict=True))
        given |= {NEVER: self.zero, ALWAYS: self.vector([-1] * self.vector.count)}
        if table & ALWAYS in given:
            return given[table & ALWAYS]
        formula = formulas()[table & ALWAYS]
        left, right = self.gate(formula.left, *inputs), self.gate(formula.right, *inputs)
        if formula.operation == "and_not":
            return b.and_(left, b.not_(right))
        return {"xor": b.xor, "and": b.and_, "or": b.or_}[formula.operation](left, right)

    def add(self, first: ir.Value, second: ir.Value, third: ir.Value) -> tuple[ir.Value, ir.Value]:
        """Return the low and the high bit of the sum."""
        if self.ternary:
            parity = self.gate(_PARITY, third, first, second)
            return parity, self.gate(_CARRY, first, second, parity)
        b = self._builder
        odd = b.xor(first, second)
        return b.xor(odd, third), b.or_(b.and_(first, second), b.and_(odd, third))

    def among(self, numbers: int, digits: Sequence[ir.Value]) -> ir.Value:
        """Return the cells whose number, with these binary digits, is a set bit of `numbers`."""
        b, size = self._builder, 1 << len(digits)
        if numbers in (0, (1 << size) - 1):
            return self.vector([-(numbers & 1)] * self.vector.count)
        if (key := (numbers, *digits)) not in self._decisions:
            *lower, highest = digits
            halves = divmod(numbers, 1 << size // 2)
            if_set, if_clear = (self.among(half, lower) for half in halves)
            self._decisions[key] = b.xor(if_clear, b.and_(highest, b.xor(if_set, if_clear)))
        return self._decisions[key]

    def alive(self, planes: Sequence[ir.Value]) -> ir.Value:
        """Return the cells in state 1. `planes[k]` holds binary digit k of the states."""
        b, cells = self._builder, planes[0]
        for digit, plane in enumerate(planes[1:], 1):
            if (1 << digit) + 1 < self._states:
                cells = b.and_(cells, b.not_(plane))
        return cells

    def decay(self, lives: ir.Value, planes: Sequence[ir.Value]) -> list[ir.Value]:
        """Return the next planes, given the cells that would live if all were in state 0 or 1."""
        if self._states == 2:
            return [lives]
        b = self._builder
        if self._states == 3:
            return [b.and_(lives, b.not_(planes[1])), b.and_(planes[0], b.not_(lives))]
        dying = reduce(b.or_, planes[1:])
        # The lowest digit decides whether a cell in state 1 moves on: the carry does the rest.
        following = [self.gate(FIRST & ~SECOND | ~FIRST & THIRD, dying, planes[0], lives)]
        carry = b.and_(planes[0], b.not_(following[0]))
        for plane in planes[1:]:
            following.append(b.xor(plane, carry))
            carry = b.and_(plane, carry)
        if self._states < 1 << self.planes:
            digits = [digit for digit in range(self.planes) if self._states >> digit & 1]
            staying = b.not_(reduce(b.and_, (following[digit] for digit in digits)))
            for digit in digits:
                following[digit] = b.and_(following[digit], staying)
        return following


class Logic(Gates):
    """The circuit of a rule on the 3x3 block. Its table is applied literally, B0 included."""

    def __init__(self, builder: ir.IRBuilder, rule: Rule, lanes: int) -> None:
        if not isinstance(rule, MooreRule):
            raise TypeError(f"{rule} is not a table of 3x3 blocks")
        super().__init__(builder, rule.states, lanes)
        self._circuit = circuit_for(rule.table, self.ternary)
        self._totalistic = is_totalistic(rule.table)

    def row(self, west: ir.Value, centre: ir.Value, east: ir.Value) -> Row:
        """Return what three rows of output need of one row of live cells, to be given to `step`.

        `west` holds each cell's west neighbour. LLVM drops what the circuit does not read.
        """
        return west, centre, east, *self.add(west, centre, east)

    def step(
        self, above: Row, middle: Row, below: Row, planes: Sequence[ir.Value], y: int
    ) -> list[ir.Value]:
        """Return the middle row's next planes. An even `y` shares gates with the row below it."""
        rows = (middle, below, above) if self._totalistic and not y % 2 else (above, middle, below)
        signals = [*(signal for row in rows for signal in row), middle[CENTRE]]
        for table, inputs in self._circuit:
            signals.append(self.gate(table, *(signals[signal] for signal in inputs)))
        return self.decay(signals[-1], planes)
