"""HashLife's base case under a rule tree: 16x16 cells in, a byte each, and their middle 8x8 out.

A cell is looked up in the tree only if a neighbour has just changed and it can still reach the
middle in time. Both are masks of 256 bits, one for each cell. At the start every cell that is not
in state 0 counts as changed, since empty space stays empty.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce

from lifecore.life.compiled import alloca_once, alloca_once_value, for_range_slice, ir
from lifecore.life.engines.registers import picked
from lifecore.life.rules.block import Offset

_SIDE, _CELLS, _MOST_GENERATIONS = 16, 256, 4
_MIDDLE = [_SIDE * y + x for y in range(4, 12) for x in range(4, 12)]


def write_tree_step(
    b: ir.IRBuilder, arguments: Sequence[ir.Value], order: tuple[Offset, ...], planes: int
) -> None:
    word, byte, mask = ir.IntType(64), ir.IntType(8), ir.IntType(_CELLS)
    *leaves, result = (b.inttoptr(address, word.as_pointer()) for address in arguments[:5])
    first, stop, nodes = *arguments[5:7], b.inttoptr(arguments[7], ir.IntType(32).as_pointer())
    shifts = [_SIDE * dy + dx for dx, dy in order]
    start = _unpacked(b, leaves, planes)
    before, after = alloca_once_value(b, start), alloca_once_value(b, start)
    old, new = (b.bitcast(block, byte.as_pointer()) for block in (before, after))
    changed = alloca_once_value(b, b.bitcast(b.icmp_unsigned("!=", start, start.type(None)), mask))
    stale = alloca_once(b, mask)
    with for_range_slice(b, first, stop, word(1)) as (generation, _):
        left = b.sub(stop, generation)
        near = reduce(b.or_, (_moved(b, b.load(changed), -shift) for shift in shifts))
        b.store(b.and_(near, _light_cone(b, left, shifts)), stale)
        with for_range_slice(b, word(0), word(_CELLS // 64), word(1)) as (part, _):
            bits = b.load(b.gep(b.bitcast(stale, word.as_pointer()), [part]))
            base = b.mul(part, word(64))
            _look_up(b, bits, b.gep(old, [base]), b.gep(new, [base]), nodes, shifts)
        differences = b.icmp_unsigned("!=", b.load(before), b.load(after))
        b.store(b.bitcast(differences, mask), changed)
        b.store(b.load(after), before)
    middle = picked(b, _MIDDLE, b.load(after), b.load(after))
    for digit in range(-(-planes // 4) * 4):  # Zeros fill the leaf's last slot.
        digits = b.and_(middle, middle.type([1 << digit if digit < planes else 0] * 64))
        square = b.bitcast(b.icmp_unsigned("!=", digits, middle.type(None)), word)
        b.store(square, b.gep(result, [word(digit)]), align=4)


def _unpacked(b: ir.IRBuilder, leaves: list[ir.Value], planes: int) -> ir.Value:
    """Return the states of the block of four leaves, row by row."""
    square, quadrants = ir.VectorType(ir.IntType(8), 64), []
    for leaf in leaves:
        states = square(None)
        for digit in range(planes):
            plane = b.load(b.gep(leaf, [ir.IntType(64)(digit)]), align=4)
            cells = b.bitcast(plane, ir.VectorType(ir.IntType(1), 64))
            states = b.select(cells, b.or_(states, square([1 << digit] * 64)), states)
        quadrants.append(states)
    rows = [64 * east + 8 * y + x for y in range(8) for east in (0, 1) for x in range(8)]
    return picked(
        b, range(_CELLS), picked(b, rows, *quadrants[:2]), picked(b, rows, *quadrants[2:])
    )


def _moved(b: ir.IRBuilder, mask: ir.Value, shift: int) -> ir.Value:
    return b.shl(mask, mask.type(shift)) if shift > 0 else b.lshr(mask, mask.type(-shift))


def _light_cone(b: ir.IRBuilder, left: ir.Value, shifts: list[int]) -> ir.Value:
    """Return the cells whose next state matters, with `left` generations to go. None is an edge."""
    mask, cells = ir.IntType(_CELLS), set(_MIDDLE)
    cone = mask(0)
    for generations in range(1, _MOST_GENERATIONS + 1):
        is_now = b.icmp_signed("==", left, left.type(generations))
        cone = b.select(is_now, mask(sum(1 << cell for cell in cells)), cone)
        cells = {cell + shift for cell in cells for shift in shifts}
    return cone


def _look_up(
    b: ir.IRBuilder,
    bits: ir.Value,
    old: ir.Value,
    new: ir.Value,
    nodes: ir.Value,
    shifts: list[int],
) -> None:
    """Write the next state of each cell whose bit is set."""
    word, remaining = bits.type, alloca_once_value(b, bits)
    with for_range_slice(b, word(0), b.ctpop(bits), word(1)):
        bits = b.load(remaining)
        b.store(b.and_(bits, b.sub(bits, word(1))), remaining)
        cell, at = b.cttz(bits, ir.IntType(1)(1)), word(0)
        for shift in shifts:
            state = b.zext(b.load(b.gep(old, [b.add(cell, word(shift))])), word)
            at = b.zext(b.load(b.gep(b.gep(nodes, [state]), [at])), word)
        b.store(b.trunc(at, ir.IntType(8)), b.gep(new, [cell]))
