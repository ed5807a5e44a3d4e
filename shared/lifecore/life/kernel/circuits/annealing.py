"""Shrinking a netlist by simulated annealing among equivalent ones.

A move is a resubstitution: one gate is made again from other signals, and need be right only in
the cases where the output can tell (the rest are its observability don't-cares). Gates that
nothing reads any more then drop out.
"""

from collections.abc import Iterator, Sequence, Set
from functools import cache
from itertools import count
from math import exp

import numpy as np

from lifecore.life.kernel.circuits.gates import (
    ALWAYS,
    Gate,
    Netlist,
    fit,
    formulas,
    output,
    partition,
    pruned,
)

_TRIES = 6  # For each gate whose don't-cares have been worked out.
_HOTTEST, _COLDEST = 2.0, 0.7  # In the units of `cost`.


def cost(netlist: Netlist, shared_inputs: Set[int]) -> int:
    """Return the time for two cells, which share the gates that read only `shared_inputs`."""
    shared, total, weights = set(shared_inputs), 0, _weights()
    for signal, (table, inputs) in netlist.items():
        if shared.issuperset(inputs):
            shared.add(signal)
            total += weights[table]
        else:
            total += 2 * weights[table]
    return total


@cache
def _weights() -> list[int]:
    """Return each table's cost. Some CPUs take twice as long over three inputs, and some do not."""
    return [2 if formulas()[table].cost <= 1 else 3 for table in range(256)]


class Annealer:
    """Anneals netlists on the given inputs' truth tables. The same seed gives the same result."""

    def __init__(
        self, inputs: dict[int, int], shared_inputs: Set[int], ternary: bool, seed: int
    ) -> None:
        self._inputs, self._shared = inputs, shared_inputs
        self._arity = 3 if ternary else 2
        self._uniform = _uniform(seed).__next__
        self._values: dict[int, int] = {}
        self._new_signals = count()

    def anneal(self, netlist: Netlist, cases: int, moves: int) -> Netlist:
        """Return the cheapest netlist met in that many moves. `cases` has a bit for each case."""
        self._new_signals = count(max(netlist) + 1)
        best, least = netlist, cost(netlist, self._shared)
        current = least
        self._simulate(netlist)
        for move in range(moves):
            temperature = _HOTTEST + (_COLDEST - _HOTTEST) * move / moves
            for changed in self._resubstitutions(netlist, self._pick(list(netlist)), cases):
                rise = cost(changed, self._shared) - current
                if rise <= 0 or self._uniform() < exp(-rise / temperature):
                    netlist, current = changed, current + rise
                    self._simulate(netlist)
                    break
            if current < least:
                best, least = netlist, current
        return best

    def _simulate(self, netlist: Netlist) -> None:
        self._values = values = dict(self._inputs)
        for signal, (table, (a, b, c)) in netlist.items():
            values[signal] = output(table, values[a], values[b], values[c])

    def _resubstitutions(self, netlist: Netlist, target: int, cases: int) -> Iterator[Netlist]:
        """Yield netlists that do without the target's gate."""
        values = self._values
        flipped = {target: values[target] ^ cases}
        before: Netlist = {}
        after: Netlist = {}
        for signal, gate in netlist.items():
            table, (a, b, c) = gate
            if a in flipped or b in flipped or c in flipped:
                after[signal] = gate
                inputs = flipped.get(a, values[a]), flipped.get(b, values[b])
                flipped[signal] = output(table, *inputs, flipped.get(c, values[c]))
            elif signal != target:
                before[signal] = gate
        last = next(reversed(netlist))
        care = flipped[last] ^ values[last] | 1
        on = values[target] & care
        free = [*self._inputs, *before]
        if after and (equal := [signal for signal in free if values[signal] & care == on]):
            yield pruned(before | _rewired(after, target, self._pick(equal)))
            return
        near = [*netlist[target].inputs[: self._arity]] * 2
        near += [far for signal in set(near) if signal in before for far in before[signal].inputs]
        for _ in range(_TRIES):
            gates = self._solve(target, on, care ^ on, near, free, 4 - self._arity)
            if gates and gates[target] != netlist[target]:
                yield pruned(before | gates | after)

    def _solve(
        self, signal: int, on: int, off: int, near: list[int], free: list[int], spare: int
    ) -> Netlist | None:
        """Return a gate that separates `on` from `off`, after at most `spare` new ones it reads.

        All its inputs but one are drawn at random, mostly from `near`, and the last is sought.
        """
        values, uniform = self._values, self._uniform
        inputs = [self._pick(near if uniform() < 0.8 else free) for _ in range(self._arity - 1)]
        parts = partition(on | off, [values[kept] for kept in inputs])
        mixed = [(part, part & on, part & off) for part in parts if part & on and part & off]
        found = free
        for part, ones, zeros in mixed:
            found = [other for other in found if values[other] & part in (ones, zeros)]
        gates: Netlist | None = {}
        if found:
            inputs.append(self._pick(found))
        elif spare:
            ones = zeros = 0
            for part, *sides in mixed:
                side = sides[uniform() < 0.5]
                ones, zeros = ones | side, zeros | part ^ side
            inputs.append(next(self._new_signals))
            gates = self._solve(inputs[-1], ones, zeros, near, free, spare - 1)
        if gates is None or len(inputs) < self._arity:
            return None
        ones, zeros = fit(on, off, [values[source] for source in inputs])
        either = int(uniform() * 256)
        if self._arity == 2:
            either = (either & 0x55) * 3
        table = ones | either & ~zeros
        gate = Gate(table ^ ALWAYS if table & 1 else table, (inputs[0], inputs[1], inputs[-1]))
        if signal not in self._values:
            values[signal] = output(gate.table, *(values[source] for source in gate.inputs))
        return gates | {signal: gate}

    def _pick(self, signals: Sequence[int]) -> int:
        return signals[int(self._uniform() * len(signals))]


def _rewired(netlist: Netlist, old: int, new: int) -> Netlist:
    return {
        signal: Gate(
            table, (new if a == old else a, new if b == old else b, new if c == old else c)
        )
        for signal, (table, (a, b, c)) in netlist.items()
    }


def _uniform(seed: int) -> Iterator[float]:
    generator = np.random.default_rng(seed)
    while True:
        yield from generator.random(4096).tolist()
