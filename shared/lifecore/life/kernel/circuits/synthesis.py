"""The circuit for a table of 512 neighbourhoods.

A circuit reads three rows, A, B and C: each row's three cells, and their sum as a low and a high
bit. They are the rows above, in the middle and below.

A totalistic rule cannot tell the rows apart, so its circuit reads only the sums and ALIVE, the
middle cell, and the middle row may be A or B. Two cells, one below the other, can then have the
same A and B, and share the gates that read only those.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from itertools import product

import numpy as np

from lifecore.life.kernel.circuits.annealing import Annealer, cost
from lifecore.life.kernel.circuits.decomposition import Decomposition
from lifecore.life.kernel.circuits.gates import ALWAYS, Circuit, Gate, Netlist

WEST, CENTRE, EAST, LOW, HIGH = range(5)
A, B, C, ALIVE = 0, 5, 10, 15
"""Signal `B + LOW` is the low bit of row B's sum."""
INPUTS = 16

Base = Callable[[Decomposition], list[int]]
"""Builds signals that together tell how many cells of the block are alive, or none."""

_CELLS = [row + cell for row in (A, B, C) for cell in (WEST, CENTRE, EAST)]
_SUMS = [row + bit for row in (A, B, C) for bit in (LOW, HIGH)]
_ORDERS = 8  # How many ways of splitting are tried for the first circuit.
_FAIR_START = 1.4  # A first circuit that much dearer than another is not worth annealing.
_MOVES_PER_GATE = 100
_WORK = 250_000  # The most moves times gates: under a second.
_FORMLESS = 90  # Gates. A rule that starts with more is as good as random, and hardly shrinks.


def is_totalistic(table: bytes) -> bool:
    """Return whether only the middle cell and the number of its eight neighbours matter."""
    outcomes = {(block & 16, block.bit_count(), table[block]) for block in range(512)}
    return len(outcomes) == 18


@lru_cache(maxsize=64)
def synthesise(table: bytes, ternary: bool, effort: float = 1, seed: int = 0) -> Circuit:
    """Return gates of three inputs, or of two, for a rule with a byte for each neighbourhood.

    The time taken is in proportion to `effort`.
    """
    totalistic = is_totalistic(table)
    values, on, cases = _truth_tables(table, totalistic)
    inputs = {signal: values[signal] for signal in _SUMS + ([ALIVE] if totalistic else _CELLS)}
    on ^= cases if table[0] else 0
    shared = set(_SUMS[:4]) if totalistic else set()
    price = partial(cost, shared_inputs=shared)
    bases = (_by_columns, _by_rows) if totalistic else (_by_columns, _uncounted)
    starts = [min(_starts(inputs, on, cases, ternary, base, seed), key=price) for base in bases]
    starts = [start for start in starts if price(start) <= _FAIR_START * min(map(price, starts))]
    annealer, moves = (
        Annealer(inputs, shared, ternary, seed),
        effort * _moves(starts[0]) / len(starts),
    )
    netlist = min((annealer.anneal(start, cases, int(moves)) for start in starts), key=price)
    *gates, last = _renumbered(netlist)
    return (*gates, Gate(last.table ^ ALWAYS, last.inputs) if table[0] else last)


def _moves(start: Netlist) -> int:
    work = _WORK if len(start) < _FORMLESS else _WORK // 6
    return min(_MOVES_PER_GATE * (len(start) + 10), work // (len(start) + 20))


def _truth_tables(table: bytes, totalistic: bool) -> tuple[list[int], int, int]:
    """Return the truth tables of the inputs, of the next state, and of a signal that is all 1."""
    outcomes: dict[tuple[int, ...], int] = {}
    for block, swapped in product(range(512), range(1 + totalistic)):
        rows = [block >> 6, block >> 3 & 7, block & 7]
        rows[:2] = rows[1::-1] if swapped else rows[:2]
        signals: list[int] = []
        for row in rows:
            cells = (0, 0, 0) if totalistic else (row >> 2, row >> 1 & 1, row & 1)
            signals += [*cells, row.bit_count() & 1, row.bit_count() >> 1]
        outcomes[(*signals, block >> 4 & 1)] = table[block]
    inputs = [_packed(column) for column in zip(*outcomes, strict=True)]
    return inputs, _packed(list(outcomes.values())), (1 << len(outcomes)) - 1


def _packed(bits: Sequence[int]) -> int:
    return sum(bit << case for case, bit in enumerate(bits))


def _starts(
    inputs: dict[int, int], on: int, cases: int, ternary: bool, base: Base, seed: int
) -> Iterator[Netlist]:
    """Yield circuits that split on the base's signals and then on the cells, in random orders."""
    shuffled = np.random.default_rng(seed).permutation
    cells = [cell for cell in _CELLS if cell in inputs]
    for _, davio in product(range(_ORDERS), (False, True)):
        decomposition = Decomposition(inputs, ternary)
        count = base(decomposition)
        first = [*count, B + CENTRE if cells else ALIVE] if count else []
        order = [*shuffled(first).tolist(), *shuffled(cells).tolist()]
        yield decomposition.netlist(on, cases ^ on, order, davio)


def _by_columns(circuit: Decomposition) -> list[int]:
    """Add up the three low bits, and the three high bits."""
    return [*circuit.add(*_SUMS[::2]), *circuit.add(*_SUMS[1::2])]


def _by_rows(circuit: Decomposition) -> list[int]:
    """Add rows A and B, which two cells share, and then the low bit of C."""
    low, carry = circuit.half_add(A + LOW, B + LOW)
    return [*circuit.add(carry, A + HIGH, B + HIGH), *circuit.half_add(low, C + LOW), C + HIGH]


def _uncounted(circuit: Decomposition) -> list[int]:
    return []


def _renumbered(netlist: Netlist) -> list[Gate]:
    numbers = {signal: number for number, signal in enumerate([*range(INPUTS), *netlist])}
    return [
        Gate(table, (numbers[a], numbers[b], numbers[c])) for table, (a, b, c) in netlist.values()
    ]
