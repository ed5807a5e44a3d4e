"""The innermost loop: one generation of a band of rows, compiled for a rule and a CPU.

This is the only code that depends on the rule and the vector width, and it is small, so a new
rule compiles quickly. Every family's sweep is called in the same way.
"""

from __future__ import annotations

from functools import cache, lru_cache
from typing import Any

import numpy as np

from lifecore.life.compiled import RULES_KEPT, MachineCode, cpu_features, intrinsic, ir, types
from lifecore.life.kernel.families.band import ARGUMENTS, Vectors
from lifecore.life.kernel.families.moore import write_moore_sweep
from lifecore.life.kernel.families.ranged import write_range_sweep
from lifecore.life.kernel.families.tree import circuit_size, write_tree_circuit, write_tree_lookup
from lifecore.life.rules.range_rule import RangeRule
from lifecore.life.rules.rule import MooreRule, Rule
from lifecore.life.rules.tree_rule import as_tree

LANE_CHOICES = (1, 2, 4, 8)
_LARGEST_CIRCUIT = 600  # A circuit for a larger tree takes too long to compile.
_LOOKUP_COST = 1000


@cache
def native_lanes() -> int:
    """Return how many 64-bit words this CPU's vectors hold."""
    features = cpu_features()
    return 8 if "+avx512f" in features else 4 if "+avx" in features else 2


class Sweep:
    """A rule's sweep, to be called through `call_sweep` for as long as this object lives."""

    def __init__(self, rule: Rule, lanes: int, folded: bool) -> None:
        if lanes not in LANE_CHOICES:
            raise ValueError(f"A vector has 1, 2, 4 or 8 lanes, not {lanes}")
        vectors, self._table = Vectors(lanes, folded), np.zeros(0, np.int32)
        if isinstance(rule, MooreRule):
            code = MachineCode(write_moore_sweep, ARGUMENTS, vectors, rule.table, rule.states)
        elif isinstance(rule, RangeRule):
            design = rule.half_widths, rule.birth_spans, rule.survival_spans, rule.states
            code = MachineCode(write_range_sweep, ARGUMENTS, vectors, *design)
        elif circuit_size((tree := as_tree(rule)).levels) <= _LARGEST_CIRCUIT:
            code = MachineCode(write_tree_circuit, ARGUMENTS, vectors, tree.order, tree.levels)
        else:
            self._table = tree.nodes
            code = MachineCode(
                write_tree_lookup, ARGUMENTS, vectors, tree.order, tree.states, tree.b0
            )
        self._code = code
        self.addresses: tuple[int, int] = code.address, self._table.ctypes.data


@lru_cache(maxsize=RULES_KEPT)
def sweep_code(rule: Rule, lanes: int, folded: bool = True) -> Sweep:
    return Sweep(rule, lanes, folded)


@lru_cache(maxsize=64)
def relative_cost(rule: Rule) -> float:
    """Return about how long a cell takes to step, with B3/S23 as 1. Nothing is compiled."""
    if isinstance(rule, MooreRule):
        return rule.planes + (0 if rule.totalistic else 4)
    if isinstance(rule, RangeRule):
        return rule.planes * 4 * rule.range
    size = circuit_size(as_tree(rule).levels)
    return 2 * rule.planes + size / 5 if size <= _LARGEST_CIRCUIT else _LOOKUP_COST


def _call_sweep(
    _: Any, sweep: Any, source: Any, target: Any, rows: Any, length: Any, pitch: Any
) -> Any:
    """Step a band, as `families.band.Band` describes it. `sweep` is `Sweep.addresses`."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        code, table = (b.extract_value(arguments[0], index) for index in range(2))
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * ARGUMENTS)
        b.call(b.inttoptr(code, kind.as_pointer()), [*arguments[1:], table])

    return types.void(sweep, *[types.int64] * 5), emit


call_sweep = intrinsic(_call_sweep)
