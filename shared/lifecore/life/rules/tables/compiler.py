"""Turns a table into a tree, by the subset construction that makes an automaton deterministic.

A node of the tree is the set of transitions that still match, each with the inputs it has left.
"""

from collections import defaultdict
from functools import lru_cache
from itertools import groupby

from lifecore.life.rules.block import Offset
from lifecore.life.rules.tables.sections import too_large
from lifecore.life.rules.tables.table import Table
from lifecore.life.rules.tree_rule import MOORE_ORDER, VON_NEUMANN_ORDER, Level, grown

MOST_ENTRIES = 2_000_000
MOST_STEPS = 25_000_000

Node = tuple[int, ...]
Remainder = tuple[int, int, int, tuple[int, ...]]
"""A transition's rank, output and centre, and the neighbours that it has yet to match."""


def compile_table(table: Table) -> tuple[Level, ...]:
    order = VON_NEUMANN_ORDER if set(table.ring) < set(VON_NEUMANN_ORDER) else MOORE_ORDER
    places = [table.ring.index(offset) for offset in order if offset in table.ring]
    automaton, start = _Automaton(table), set()
    # Successive transitions with one output share a rank, so that their remainders can merge.
    for rank, (output, run) in enumerate(groupby(table.transitions, lambda each: each.output)):
        for centre, ring, _ in run:
            inputs = sorted(ring) if table.permute else [ring[at] for at in places]
            start.add(automaton.number((rank, output, centre, tuple(inputs))))
    return grown(tuple(start), automaton.read, order)


class _Automaton:
    def __init__(self, table: Table) -> None:
        self._table = table
        self._numbers: dict[Remainder, int] = {}
        self._remainders: list[Remainder] = []
        self._moves: dict[int, list[tuple[int, int]]] = {}
        self._entries, self._steps = 0, 60 * len(table.transitions)

    def number(self, remainder: Remainder) -> int:
        number = self._numbers.setdefault(remainder, len(self._remainders))
        if number == len(self._remainders):
            self._remainders.append(remainder)
        return number

    def read(self, node: Node, offset: Offset) -> list[Node] | list[int]:
        states = self._table.states
        self._entries += states
        if self._entries > MOST_ENTRIES:
            raise too_large("entries in its tree", MOST_ENTRIES)
        self._spend(40 + 4 * states + 2 * len(node))
        if offset == (0, 0):
            return self._outputs(node)
        if offset not in self._table.ring:
            return [node] * states
        by_input: defaultdict[int, list[int]] = defaultdict(list)
        for number in node:
            for accepted, after in self._moves.get(number) or self._find_moves(number):
                by_input[accepted].append(after)
        matches: list[list[int]] = [[] for _ in range(states)]
        for accepted, numbers in by_input.items():
            self._spend(accepted.bit_count() * (len(numbers) + 1))
            for state in _members(accepted):
                matches[state] += numbers
        return [tuple(sorted(set(numbers))) for numbers in matches]

    def _find_moves(self, number: int) -> list[tuple[int, int]]:
        """Return each input that the next neighbour could match, and what would then remain."""
        rank, output, centre, inputs = self._remainders[number]
        places = {inputs.index(each) for each in inputs} if self._table.permute else {0}
        self._spend(60 * len(places))
        self._moves[number] = [
            (inputs[at], self.number((rank, output, centre, inputs[:at] + inputs[at + 1 :])))
            for at in places
        ]
        return self._moves[number]

    def _outputs(self, node: Node) -> list[int]:
        outputs, undecided = list(range(self._table.states)), -1
        self._spend(4 * len(node))
        for _, output, centre, _ in sorted(self._remainders[number] for number in node):
            if decided := centre & undecided:
                for state in _members(decided):
                    outputs[state] = output
                undecided ^= decided
        return outputs

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise too_large("steps to turn its table into a tree", MOST_STEPS)


@lru_cache(maxsize=4096)
def _members(states: int) -> list[int]:
    return [state for state in range(states.bit_length()) if states >> state & 1]
