"""Circuits for the most used rules, from far longer searches than a first use can wait for."""

from lifecore.life.kernel.circuits.gates import Circuit, Gate
from lifecore.life.kernel.circuits.synthesis import synthesise
from lifecore.life.rules.rule import LIFE

# For each rule, three-input gates and then two-input gates: a table in hex, and the signals read.
_KNOWN = {
    LIFE.table: (
        "2b:9,4,3 96:16,9,4 8e:16,8,3 96:13,8,3 4d:18,16,19 94:17,20,14 e0:21,19,15",
        "3c:4,9 3c:3,16 3c:3,8 3c:13,18 3c:8,19 fc:18,20 fc:21,17 c0:9,4 3c:23,22 fc:15,19 "
        "3c:14,16 3c:21,26 30:25,27 c0:28,24",
    ),
}


def circuit_for(table: bytes, ternary: bool) -> Circuit:
    """Return a rule's circuit. `ternary` says whether gates may have three inputs."""
    if table not in _KNOWN:
        return synthesise(table, ternary)
    return tuple(map(_gate, _KNOWN[table][not ternary].split()))


def _gate(text: str) -> Gate:
    table, signals = text.split(":")
    inputs = [int(signal) for signal in signals.split(",")]
    return Gate(int(table, 16), (inputs[0], inputs[1], inputs[-1]))
