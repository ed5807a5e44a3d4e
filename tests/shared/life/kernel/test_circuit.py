from itertools import product

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from lifecore.life.kernel.circuit import (
    A_HIGH,
    A_LOW,
    ALIVE,
    B_HIGH,
    B_LOW,
    C_HIGH,
    C_LOW,
    circuit_for,
)
from lifecore.life.rules.rule import LIFE, Rule
from tests.shared.life.grids import rule

counts = st.frozensets(st.integers(0, 8))


@pytest.mark.parametrize("ternary", [False, True])
@given(rule=st.builds(Rule, counts, counts))
@example(rule=LIFE)
@example(rule=rule("", ""))
@example(rule=rule("012345678", "012345678"))
@example(rule=rule("", "012345678"))
def test_a_circuit_follows_its_rule_for_every_block_of_cells(ternary, rule):
    gates = circuit_for(rule, ternary)
    for alive, beside, next_row, far_row, middle_first in product(
        (0, 1), range(3), range(4), range(4), (0, 1)
    ):
        pair = (alive + beside, next_row) if middle_first else (next_row, alive + beside)
        bits = [bit for total in (*pair, far_row) for bit in (total & 1, total >> 1)]
        lows, highs = sum(bits[::2]), sum(bits[1::2])
        signals = [alive, lows & 1, lows >> 1, highs & 1, highs >> 1, *bits]
        for table, (a, b, c) in gates:
            signals.append(table >> 4 * signals[a] + 2 * signals[b] + signals[c] & 1)
        assert signals[-1] == (
            beside + next_row + far_row in (rule.survival if alive else rule.birth)
        )


def test_life_takes_eleven_three_input_gates_for_two_cells():
    cells_served = dict.fromkeys((A_LOW, A_HIGH, B_LOW, B_HIGH), 2)
    cells_served |= dict.fromkeys((ALIVE, C_LOW, C_HIGH), 1)
    gates = 0
    for signal, gate in enumerate(circuit_for(LIFE, ternary=True), C_HIGH + 1):
        cells_served[signal] = min(cells_served[source] for source in gate.inputs)
        gates += 2 // cells_served[signal]
    assert gates == 11
