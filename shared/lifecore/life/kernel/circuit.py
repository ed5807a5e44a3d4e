"""A rule as a few three-input logic gates, each one instruction with AVX-512.

The kernel adds up each row of a 3x3 block, as a low and a high bit. It can add the three rows
as far as four signals, which with ALIVE, the middle cell, are all that a rule needs:

    total = ONES + 2 * TWOS + 2 * MORE_TWOS + 4 * FOURS

A circuit turns those into the cell's next state. It may read the rows' own sums instead: the middle
row is A or B, and work on those two alone is shared with the next cell down.
"""

import operator
from collections.abc import Callable
from functools import cache
from itertools import permutations, product
from typing import NamedTuple

from lifecore.life.rules.rule import LIFE, Rule

ALIVE, ONES, TWOS, MORE_TWOS, FOURS = SIGNALS = range(5)
A_LOW, A_HIGH, B_LOW, B_HIGH, C_LOW, C_HIGH = range(5, 11)
_FIRST_GATE = 11

# Truth tables of three inputs are bytes, and logic on the bytes is logic on the functions.
FIRST, SECOND, THIRD, NEVER, ALWAYS = 0xF0, 0xCC, 0xAA, 0x00, 0xFF
_XOR, _OR, _AND, _AND_NOT = FIRST ^ SECOND, FIRST | SECOND, FIRST & SECOND, FIRST & ~SECOND


class Gate(NamedTuple):
    """Bit 4a + 2b + c of `table` is the output. It becomes the next signal, counting from 11."""

    table: int
    inputs: tuple[int, int, int]


Circuit = tuple[Gate, ...]

# Found by annealing among equivalent circuits. The first three gates are shared between two cells.
_LIFE_CIRCUIT = (
    Gate(0x2B, (B_HIGH, A_HIGH, A_LOW)),
    Gate(0x96, (11, B_HIGH, A_HIGH)),
    Gate(0x8E, (11, B_LOW, A_LOW)),
    Gate(0x96, (C_LOW, B_LOW, A_LOW)),
    Gate(0x4D, (13, 11, 14)),
    Gate(0x94, (12, 15, C_HIGH)),
    Gate(0xE0, (16, 14, ALIVE)),
)

# Found by a random walk among equivalent circuits. Four of the gates are shared between two cells.
_LIFE_IN_TWO_INPUT_GATES = tuple(
    Gate(table, (left, right, right))
    for table, left, right in (
        (_XOR, A_HIGH, B_HIGH),
        (_XOR, A_LOW, 11),
        (_XOR, A_LOW, B_LOW),
        (_XOR, C_LOW, 13),
        (_XOR, B_LOW, 14),
        (_OR, 13, 15),
        (_OR, 16, 12),
        (_AND, B_HIGH, A_HIGH),
        (_XOR, 18, 17),
        (_OR, ALIVE, 14),
        (_XOR, C_HIGH, 11),
        (_XOR, 16, 21),
        (_AND_NOT, 20, 22),
        (_AND, 23, 19),
    )
)


def circuit_for(rule: Rule, ternary: bool) -> Circuit:
    """Return gates whose last is the next state. `ternary` says if three-input ones are cheap."""
    if rule == LIFE:
        return _LIFE_CIRCUIT if ternary else _LIFE_IN_TWO_INPUT_GATES
    splits = (_split(rule, outer, inner) for outer, inner in permutations(SIGNALS, 2))
    return min(splits, key=lambda gates: sum(1 + formulas()[gate.table].cost for gate in gates))


def _split(rule: Rule, outer: int, inner: int) -> Circuit:
    """Return a circuit that chooses, by two signals, among four gates on the other three."""
    a, b, c = (signal for signal in SIGNALS if signal not in (outer, inner))
    gates: list[Gate] = []

    def signal_of(gate: Gate) -> int:
        if gate not in gates:
            gates.append(gate)
        return _FIRST_GATE + gates.index(gate)

    def case(outer_bit: int, inner_bit: int) -> Gate:
        table = 0
        for row, bits in enumerate(product((0, 1), repeat=3)):
            values = dict(zip((outer, inner, a, b, c), (outer_bit, inner_bit, *bits), strict=True))
            table |= _lives(rule, *(values[signal] for signal in SIGNALS)) << row
        return Gate(table, (a, b, c))

    def choose(selector: int, if_set: Gate, if_clear: Gate) -> Gate:
        if if_set == if_clear:
            return if_set
        set_table, set_signal = operand(if_set, SECOND, selector)
        clear_table, clear_signal = operand(if_clear, THIRD, selector)
        return Gate(FIRST & set_table | ~FIRST & clear_table, (selector, set_signal, clear_signal))

    def operand(gate: Gate, position: int, unused: int) -> tuple[int, int]:
        """Return a table and a signal. A constant needs no gate: it joins the reader's table."""
        constant = gate.table in (NEVER, ALWAYS)
        return (gate.table, unused) if constant else (position, signal_of(gate))

    halves = (choose(inner, case(bit, 1), case(bit, 0)) for bit in (1, 0))
    last = choose(outer, *halves)
    return (*gates, last)


def _lives(rule: Rule, alive: int, ones: int, twos: int, more_twos: int, fours: int) -> bool:
    total = ones + 2 * (twos + more_twos) + 4 * fours
    return total - 1 in rule.survival if alive else total in rule.birth


class Formula(NamedTuple):
    """How to make a truth table from two simpler ones, on a CPU with two-input logic only."""

    cost: int
    operation: str = ""
    left: int = 0
    right: int = 0


_OPERATIONS: dict[str, Callable[[int, int], int]] = {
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
            for left, right, (name, apply) in product(lefts, rights, _OPERATIONS.items()):
                found.setdefault(apply(left, right), Formula(len(by_cost), name, left, right))
        by_cost.append(list(found)[known:])
    return found
