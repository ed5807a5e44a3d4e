"""A first circuit for a function, by splitting it on one signal after another."""

from collections.abc import Sequence

from lifecore.life.kernel.circuits.gates import (
    FIRST,
    NEVER,
    OPERATIONS,
    SECOND,
    THIRD,
    Gate,
    Netlist,
    fit,
    formulas,
    output,
    pruned,
)


class Decomposition:
    """Builds a netlist on the given inputs' truth tables, from gates of three inputs or of two."""

    def __init__(self, inputs: dict[int, int], ternary: bool) -> None:
        self._values = dict(inputs)
        self._ternary = ternary
        self._netlist: Netlist = {}

    def gate(self, table: int, a: int, b: int, c: int) -> int:
        """Return a signal for the table on those signals, adding the gates that it needs."""
        value = output(table, self._values[a], self._values[b], self._values[c])
        for signal, known in self._values.items():
            if known == value:
                return signal
        formula = formulas()[table]
        if not self._ternary and formula.cost:
            a, b = self.gate(formula.left, a, b, c), self.gate(formula.right, a, b, c)
            table, c = OPERATIONS[formula.operation](FIRST, SECOND), b
        signal = max(self._values) + 1
        self._netlist[signal], self._values[signal] = Gate(table, (a, b, c)), value
        return signal

    def half_add(self, a: int, b: int) -> tuple[int, int]:
        return self.gate(FIRST ^ SECOND, a, b, b), self.gate(FIRST & SECOND, a, b, b)

    def add(self, a: int, b: int, c: int) -> tuple[int, int]:
        """Return the low and the high bit of a full adder."""
        majority = FIRST & SECOND | THIRD & (FIRST | SECOND)
        return self.gate(FIRST ^ SECOND ^ THIRD, a, b, c), self.gate(majority, a, b, c)

    def netlist(self, on: int, off: int, order: Sequence[int], davio: bool) -> Netlist:
        """Return a netlist that is 1 in the cases `on` and 0 in `off`, which include case 0.

        It splits on the signals in `order`. Shannon's expansion chooses between the two halves;
        Davio's adds their difference to one of them, which takes fewer two-input gates.
        """
        last = self._separate(on, off, order, davio)
        if last not in self._netlist:
            return {max(self._values) + 1: Gate(FIRST if on else NEVER, (last, last, last))}
        return pruned({signal: gate for signal, gate in self._netlist.items() if signal <= last})

    def _separate(self, on: int, off: int, order: Sequence[int], davio: bool) -> int:
        """Return a signal that has one value in all of `on` and the other in all of `off`."""
        care = on | off
        if not on or not off:
            return min(self._values)  # Any will do, for its reader ignores it.
        for signal, value in self._values.items():
            if value & care in (on, off):
                return signal
        order = [signal for signal in order if self._values[signal] & care not in (0, care)]
        if (last := self._cheapest(on, off, (order[-3:] * 3)[:3])) is not None:
            return last
        selector, *rest = order
        high = self._values[selector]
        if_clear = self._separate(on & ~high, off & ~high, rest, davio)
        if davio and all(side & half for side in (on, off) for half in (high, ~high)):
            differs = (on ^ self._values[if_clear]) & care & high
            if_set = self._separate(differs, care & high & ~differs, rest, davio)
        else:
            if_set = self._separate(on & high, off & high, rest, davio)
        joined = self._cheapest(on, off, (selector, if_clear, if_set))
        assert joined is not None
        return joined

    def _cheapest(self, on: int, off: int, inputs: Sequence[int]) -> int | None:
        """Return a signal that separates the cases and reads only those three, if there is one."""
        ones, zeros = fit(on, off, [self._values[signal] for signal in inputs])
        if ones & zeros:
            return None
        known = ones | zeros
        tables = (table for table in formulas() if not table & 1 and table & known in (ones, zeros))
        return self.gate(next(tables), *inputs)
