from itertools import product

from hypothesis import example, given
from hypothesis import strategies as st

from lifecore.life.kernel.circuit import circuit_for
from lifecore.life.rule import LIFE, Rule
from tests.shared.life.grids import rule

counts = st.frozensets(st.integers(0, 8))


@given(st.builds(Rule, counts, counts))
@example(LIFE)
@example(rule("", ""))
@example(rule("012345678", "012345678"))
@example(rule("", "012345678"))
def test_a_circuit_of_at_most_seven_gates_follows_its_rule_in_every_case(rule):
    gates = circuit_for(rule)
    assert len(gates) <= 7
    for alive, ones, twos, more_twos, fours in product((0, 1), repeat=5):
        signals = [alive, ones, twos, more_twos, fours]
        for table, (a, b, c) in gates:
            signals.append(table >> 4 * signals[a] + 2 * signals[b] + signals[c] & 1)
        neighbours = ones + 2 * twos + 2 * more_twos + 4 * fours - alive
        if 0 <= neighbours <= 8:
            assert signals[-1] == (neighbours in (rule.survival if alive else rule.birth))
