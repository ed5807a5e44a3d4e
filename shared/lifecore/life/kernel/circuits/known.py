"""Circuits for Life, HighLife and Day & Night, from longer searches than a first use can wait for.

Those of the last two are the best of a few dozen seeds, each annealed for some seconds.
"""

from lifecore.life.kernel.circuits.gates import Circuit, Gate
from lifecore.life.kernel.circuits.synthesis import synthesise
from lifecore.life.rules.rule import LIFE, life_like

# For each rule, three-input gates and then two-input gates: a table in hex, and the signals read.
_KNOWN = {
    LIFE.table: (
        "2b:9,4,3 96:16,9,4 8e:16,8,3 96:13,8,3 4d:18,16,19 94:17,20,14 e0:21,19,15",
        "3c:4,9 3c:3,16 3c:3,8 3c:13,18 3c:8,19 fc:18,20 fc:21,17 c0:9,4 3c:23,22 fc:15,19 "
        "3c:14,16 3c:21,26 30:25,27 c0:28,24",
    ),
    life_like({3, 6}, {2, 3}).table: (
        "66:4,8,3 42:13,16,15 9a:8,16,9 96:4,18,14 f6:18,4,9 36:13,14,16 c6:17,20,21 18:19,17,22",
        "3c:3,8 30:3,16 3c:17,4 3c:13,16 fc:19,15 3c:16,20 3c:9,17 0c:19,21 fc:18,22 3c:4,22 "
        "3c:23,25 3c:26,14 3c:20,26 0c:23,28 3c:24,29 c0:30,27",
    ),
    life_like({3, 6, 7, 8}, {3, 4, 6, 7, 8}).table: (
        "66:4,3,8 ee:8,16,13 9c:8,9,16 ac:18,9,4 66:3,18,4 6a:13,16,20 e8:14,20,17 96:14,21,15 "
        "e8:23,22,19",
        "3c:4,3 3c:13,4 3c:8,3 3c:15,18 3c:19,13 fc:16,18 0c:17,18 3c:9,3 30:23,21 3c:24,9 "
        "3c:22,15 3c:25,26 fc:27,20 3c:21,9 3c:14,29 c0:30,28 3c:26,31",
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
