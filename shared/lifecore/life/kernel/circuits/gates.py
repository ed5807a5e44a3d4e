"""Logic gates of up to three inputs, and truth tables held as Python integers.

Bit n of a signal's truth table is its value in case n. Case 0 is the empty neighbourhood, and the
synthesiser keeps every signal 0 there. Then each two-input gate is an and, or, xor or and-not,
which every CPU has, and no inverters are needed.
"""

import operator
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from typing import NamedTuple

# A gate's table is a byte, and logic on these bytes is logic on its inputs.
FIRST, SECOND, THIRD, NEVER, ALWAYS = 0xF0, 0xCC, 0xAA, 0x00, 0xFF


class Gate(NamedTuple):
    """Bit 4a + 2b + c of `table` is the output. A two-input gate ignores c, and repeats b there."""

    table: int
    inputs: tuple[int, int, int]


Circuit = tuple[Gate, ...]
"""Each gate makes the next signal after the circuit's inputs. The last one is the output."""

Netlist = dict[int, Gate]
"""Gates by signal, each after those that it reads. The last one is the output."""


class Formula(NamedTuple):
    """How to make a table from two simpler ones, on a CPU with two-input logic only."""

    cost: int
    operation: str = ""
    left: int = 0
    right: int = 0


OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "xor": operator.xor,
    "and": operator.and_,
    "or": operator.or_,
    "and_not": lambda left, right: left & ~right,
}


@cache
def formulas() -> dict[int, Formula]:
    """Return the shortest formula for each of the 256 tables."""
    by_cost = [[FIRST, SECOND, THIRD, NEVER, ALWAYS]]
    found = dict.fromkeys(by_cost[0], Formula(0))
    while len(found) < 256:
        known = len(found)
        for lefts, rights in zip(by_cost, reversed(by_cost), strict=True):
            for left, right, (name, apply) in product(lefts, rights, OPERATIONS.items()):
                found.setdefault(apply(left, right), Formula(len(by_cost), name, left, right))
        by_cost.append(list(found)[known:])
    return found


def output(table: int, a: int, b: int, c: int) -> int:
    """Return the truth table of a gate's output, from those of its inputs."""
    both = b & c
    terms = (0, c, b, b ^ c, both, c ^ both, b ^ both, b | c)
    flip, low, high_flip, high = _ALGEBRAIC_FORMS[table]
    result = terms[low] ^ (a & ~terms[high] if high_flip else a & terms[high])
    return ~result if flip else result


def _algebraic_form(table: int) -> tuple[int, int, int, int]:
    """Return the table as an xor of ands: the terms without the first input, then those with it."""
    for shift, cases in ((1, THIRD), (2, SECOND), (4, FIRST)):
        table ^= table << shift & cases
    return table & 1, table >> 1 & 7, table >> 4 & 1, table >> 5


_ALGEBRAIC_FORMS = [_algebraic_form(table) for table in range(256)]


def partition(cases: int, signals: Sequence[int]) -> list[int]:
    """Return the cases in which the signals have each combination of values, from all 0 up."""
    parts = [cases]
    for signal in signals:
        parts = [half for part in parts for half in (part & ~signal, part & signal)]
    return parts


def fit(on: int, off: int, inputs: Sequence[int]) -> tuple[int, int]:
    """Return the bits that a gate's table needs set, and clear, to be 1 in `on` and 0 in `off`.

    There is such a gate on those two or three inputs if no bit is in both.
    """
    ones = zeros = 0
    width = 8 >> len(inputs)
    for index, part in enumerate(partition(on | off, inputs)):
        bits = (1 << width) - 1 << index * width
        ones |= bits if part & on else 0
        zeros |= bits if part & off else 0
    return ones, zeros


def pruned(netlist: Netlist) -> Netlist:
    """Return only the gates that the output depends on."""
    needed = {next(reversed(netlist))}
    for signal, gate in reversed(netlist.items()):
        if signal in needed:
            needed.update(gate.inputs)
    return {signal: gate for signal, gate in netlist.items() if signal in needed}
