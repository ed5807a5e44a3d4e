"""The sweeps for a rule tree: a small one becomes a circuit, and a large one is looked up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

import numpy as np

from lifecore.life.compiled import alloca_once, alloca_once_value, for_range, ir
from lifecore.life.kernel.families.band import Band, Vectors, word
from lifecore.life.kernel.logic import Gates
from lifecore.life.rules.block import Offset
from lifecore.life.rules.tree_rule import Level


def circuit_size(levels: Sequence[Level]) -> int:
    """Return about how large a tree's circuit is, counted in the ways down from its nodes.

    With many states, telling which way a state leads can cost more than following the ways.
    """
    ways = sum(len(level) + int(np.count_nonzero(np.diff(np.sort(level)))) for level in levels)
    changes = sum(int(np.count_nonzero(np.diff(level))) for level in levels)
    return max(ways, changes // 2)


def write_tree_circuit(
    b: ir.IRBuilder,
    arguments: Sequence[ir.Value],
    vectors: Vectors,
    order: tuple[Offset, ...],
    levels: tuple[Level, ...],
) -> None:
    """Send a whole vector of cells down the tree, with a mask for those that reach each node."""
    gates = Gates(b, levels[0].shape[1], vectors.lanes)
    band = Band(b, arguments, gates, vectors.folded)
    with band.columns() as (source, target), for_range(b, band.rows) as row:
        reached = {0: b.not_(gates.zero)}
        for offset, level in zip(order, levels, strict=True):
            planes = band.load(source, row.index, *offset)
            below: dict[int, ir.Value] = defaultdict(lambda: gates.zero)
            for node, cells in reached.items():
                ways: dict[int, int] = defaultdict(int)
                for state, child in enumerate(level[node].tolist()):
                    ways[child] |= 1 << state
                for child, states in ways.items():
                    below[child] = b.or_(below[child], b.and_(cells, gates.among(states, planes)))
            reached = below
        following = [
            reduce(b.or_, (reached[state] for state in reached if state >> digit & 1), gates.zero)
            for digit in range(gates.planes)
        ]
        band.store(target, row.index, following)


def write_tree_lookup(
    b: ir.IRBuilder,
    arguments: Sequence[ir.Value],
    vectors: Vectors,
    order: tuple[Offset, ...],
    states: int,
    b0: bool,
) -> None:
    """Descend `TreeRule.nodes`, the band's table, for each cell that is not in empty space.

    The cells are taken in eight turns, one for each bit of a byte.
    """
    gates = Gates(b, states, vectors.lanes)
    band, byte = Band(b, arguments, gates, vectors.folded), ir.IntType(8)
    as_bytes = ir.VectorType(byte, 8 * vectors.lanes)
    nodes = b.inttoptr(band.table, ir.IntType(32).as_pointer())
    *seen, result = (alloca_once(b, as_bytes) for _ in range(len(order) + 1))

    def splat(value: int) -> ir.Constant:
        return as_bytes([value] * as_bytes.count)

    def states_of(planes: list[ir.Value], bit: ir.Value) -> ir.Value:
        total = splat(0)
        for digit, plane in enumerate(planes):
            is_set = b.icmp_unsigned("!=", b.and_(b.bitcast(plane, as_bytes), bit), splat(0))
            total = b.or_(total, b.select(is_set, splat(1 << digit), splat(0)))
        # Margins may hold anything, and must not lead outside the table.
        return b.select(b.icmp_unsigned("<=", total, splat(states - 1)), total, splat(0))

    def look_up(marks: ir.Value) -> ir.Value:
        b.store(splat(0), result)
        left = alloca_once_value(b, marks)
        with for_range(b, b.ctpop(marks)):
            marks = b.load(left)
            b.store(b.and_(marks, b.sub(marks, word(1))), left)
            cell = b.cttz(marks, ir.IntType(1)(1))
            *inputs, output = (
                b.gep(b.bitcast(each, byte.as_pointer()), [cell]) for each in (*seen, result)
            )
            at = word(0)
            for state in inputs:
                entry = b.gep(nodes, [b.add(at, b.zext(b.load(state), at.type))])
                at = b.zext(b.load(entry), at.type)
            b.store(b.trunc(at, byte), output)
        return b.load(result)

    with band.columns() as (source, target), for_range(b, band.rows) as row:
        around = [band.load(source, row.index, *offset) for offset in order]
        any_state = reduce(b.or_, (plane for planes in around for plane in planes))
        occupied = splat(255) if b0 else b.bitcast(any_state, as_bytes)
        turn = alloca_once_value(b, splat(1))
        following = [alloca_once_value(b, splat(0)) for _ in range(gates.planes)]
        with for_range(b, word(8)):
            bit = b.load(turn)
            marks = b.icmp_unsigned("!=", b.and_(occupied, bit), splat(0))
            marks = b.zext(b.bitcast(marks, ir.IntType(as_bytes.count)), ir.IntType(64))
            with b.if_then(b.icmp_unsigned("!=", marks, word(0))):
                for planes, slot in zip(around, seen, strict=True):
                    b.store(states_of(planes, bit), slot)
                found = look_up(marks)
                for digit, slot in enumerate(following):
                    is_set = b.icmp_unsigned("!=", b.and_(found, splat(1 << digit)), splat(0))
                    b.store(b.or_(b.load(slot), b.select(is_set, bit, splat(0))), slot)
            b.store(b.add(bit, bit), turn)
        planes = [b.bitcast(b.load(slot), gates.vector) for slot in following]
        band.store(target, row.index, planes)
