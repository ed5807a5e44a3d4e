import numpy as np
import pytest

from lifecore.life.kernel.circuits import known
from lifecore.life.kernel.circuits.gates import formulas, output
from lifecore.life.kernel.circuits.known import circuit_for
from lifecore.life.kernel.circuits.synthesis import (
    HIGH,
    INPUTS,
    LOW,
    A,
    B,
    is_totalistic,
    synthesise,
)
from lifecore.life.rules.rule import LIFE, life_like


def evaluated(circuit, swapped=False):
    """The circuit's output for each of the 512 blocks, worked out apart from the synthesiser."""
    blocks = np.arange(512)
    rows = [[blocks >> 8 - 3 * y - x & 1 for x in range(3)] for y in range(3)]
    signals = []
    for cells in (rows[1], rows[0], rows[2]) if swapped else rows:
        signals += [*cells, sum(cells) & 1, sum(cells) >> 1]
    signals.append(rows[1][1])
    for table, (a, b, c) in circuit:
        signals.append(table >> 4 * signals[a] + 2 * signals[b] + signals[c] & 1)
    return bytes(signals[-1].tolist())


def check(circuit, table, ternary):
    assert evaluated(circuit) == table
    if is_totalistic(table):
        assert evaluated(circuit, swapped=True) == table
    if not ternary:
        assert all(formulas()[gate.table].cost <= 1 for gate in circuit[:-1])


def gates_for_two_cells(circuit):
    shared = {A + LOW, A + HIGH, B + LOW, B + HIGH}
    for signal, gate in enumerate(circuit, INPUTS):
        shared |= {signal} if shared.issuperset(gate.inputs) else set()
    return 2 * len(circuit) - (len(shared) - 4)


def random_table(seed):
    """Totalistic, nearly so, or anything at all with any share of live outcomes."""
    random = np.random.default_rng(seed)
    counts = life_like(*(np.flatnonzero(random.integers(0, 2, 9)).tolist() for _ in "BS")).table
    changed = random.random(512) < (0, 0.01, 0.5)[seed % 3]
    return bytes((np.frombuffer(counts, np.uint8) ^ changed).tolist())


TRIVIAL = {
    "none": bytes(512),
    "all": bytes([1]) * 512,
    "the centre": bytes(block >> 4 & 1 for block in range(512)),
    "north-west": bytes(block >> 8 for block in range(512)),
    "not south": bytes(~block >> 1 & 1 for block in range(512)),
    "one block": bytes(block == 300 for block in range(512)),
}


@pytest.mark.parametrize("ternary", [False, True])
@pytest.mark.parametrize(
    "table", [*map(random_table, range(9)), *TRIVIAL.values()], ids=[*range(9), *TRIVIAL]
)
def test_a_circuit_follows_its_rule_for_every_block_of_cells(table, ternary):
    check(synthesise(table, ternary, effort=0.1), table, ternary)


@pytest.mark.parametrize("ternary", [False, True])
def test_the_known_circuits_follow_their_rules(ternary):
    for table in known._KNOWN:
        check(circuit_for(table, ternary), table, ternary)


def test_life_takes_eleven_three_input_gates_for_two_cells():
    assert gates_for_two_cells(circuit_for(LIFE.table, ternary=True)) == 11


def test_annealing_shrinks_a_circuit_and_always_to_the_same_one():
    table = life_like({2}, ()).table
    annealed = synthesise(table, False, effort=0.2)
    assert gates_for_two_cells(annealed) < gates_for_two_cells(synthesise(table, False, effort=0))
    assert synthesise.__wrapped__(table, False, effort=0.2) == annealed


def test_a_gate_on_the_three_inputs_gives_its_own_table():
    assert [output(table, 0xF0, 0xCC, 0xAA) & 0xFF for table in range(256)] == list(range(256))
