"""One pass: four generations of a list of tiles, as vector code for a rule.

A tile is 24 rows of 24 cells, and a column of tiles is one run of rows in memory. So the 32 by 32
window that decides a tile's next four generations is three loads, and stays in registers.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce
from typing import Any

from lifecore.life.compiled import (
    RULES_KEPT,
    MachineCode,
    for_range,
    get_or_insert_function,
    intrinsic,
    ir,
    types,
)
from lifecore.life.kernel.logic import Logic
from lifecore.life.rules.rule import MooreRule

SIDE, GENERATIONS = 24, 4
TILES_A_SIDE = 255  # Not a power of two, or neighbouring columns would share cache sets.
COLUMN = SIDE * TILES_A_SIDE
_WINDOW = SIDE + 2 * GENERATIONS
_ARGUMENTS = 6


@lru_cache(maxsize=RULES_KEPT)
def pass_code(rule: MooreRule, lanes: int) -> tuple[MachineCode, MachineCode]:
    """Return the plain pass, and the one that also adds every live cell to the envelope."""
    plain, recording = (MachineCode(_write, _ARGUMENTS, rule.table, lanes, each) for each in (0, 1))
    return plain, recording


@intrinsic
def call_pass(
    _: Any, code: Any, rows: Any, envelope: Any, tiles: Any, count: Any, before: Any, changes: Any
) -> Any:
    """Step `count` tiles. All but that are addresses.

    For each tile, `before` gets its old rows, and `changes` four numbers: its rows that changed,
    those that did so within four cells of its left edge, of its right edge, and its population.
    """

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * _ARGUMENTS)
        b.call(b.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])

    return types.void(*[types.int64] * 7), emit


def _write(
    b: ir.IRBuilder, arguments: Sequence[ir.Value], table: bytes, lanes: int, records: int
) -> None:
    rows, envelope, tiles, count, before, changes = arguments
    half, word = ir.IntType(32), ir.IntType(64)
    window, core = ir.VectorType(half, _WINDOW), ir.VectorType(half, SIDE)

    def at(base: ir.Value, offset: ir.Value, kind: ir.Type, more: int = 0) -> ir.Value:
        return b.inttoptr(b.add(base, b.shl(b.add(offset, word(more)), word(2))), kind.as_pointer())

    def first_row(index: ir.Value) -> ir.Value:
        return b.mul(b.zext(b.load(at(tiles, index, half)), word), word(SIDE))

    def inner(cells: ir.Value) -> ir.Value:
        middle = _picked(b, cells, range(GENERATIONS, GENERATIONS + SIDE))
        return b.and_(b.lshr(middle, core(GENERATIONS)), core((1 << SIDE) - 1))

    with for_range(b, count) as loop:
        top = first_row(loop.index)
        west, centre, east = (
            b.load(at(rows, top, window, side * COLUMN - GENERATIONS), align=4)
            for side in (-1, 0, 1)
        )
        sides = b.or_(
            b.lshr(west, window(SIDE - GENERATIONS)), b.shl(east, window(SIDE + GENERATIONS))
        )
        start = b.or_(b.shl(centre, window(GENERATIONS)), sides)
        history = _generations(b, Logic(b, MooreRule(table), lanes), start)
        after = inner(history[-1])
        b.store(after, at(before, b.mul(loop.index, word(SIDE)), core), align=4)
        if records:
            place = at(envelope, top, core)
            b.store(b.or_(b.load(place, align=4), inner(reduce(b.or_, history))), place, align=4)

    # No tile is written until all have been read.
    with for_range(b, count) as loop:
        place = at(rows, first_row(loop.index), core)
        spare = at(before, b.mul(loop.index, word(SIDE)), core)
        old, new = b.load(place, align=4), b.load(spare, align=4)
        b.store(new, place, align=4)
        b.store(old, spare, align=4)
        margin = (1 << GENERATIONS) - 1
        results = [
            b.icmp_unsigned("!=", b.and_(b.xor(old, new), core(mask)), core(0))
            for mask in (-1, margin, margin << SIDE - GENERATIONS)
        ]
        numbers = [b.zext(b.bitcast(each, ir.IntType(SIDE)), half) for each in results]
        for index, number in enumerate([*numbers, _population(b, new)]):
            b.store(number, at(changes, b.shl(loop.index, word(2)), half, index))


def _generations(b: ir.IRBuilder, logic: Logic, start: ir.Value) -> list[ir.Value]:
    """Return the window in each generation of the pass. Its rim goes wrong, a cell each time."""
    # Vector k holds every `count`th row from row k, so most rows' neighbours need no shuffle.
    size = 2 * logic.vector.count
    count, rows = _WINDOW // size, ir.VectorType(ir.IntType(32), size)
    one = logic.vector(1)

    def rotated(items: Sequence[ir.Value], by: int) -> tuple[ir.Value, ...]:
        order = [(lane + by) % size for lane in range(size)]
        return tuple(b.bitcast(_picked(b, b.bitcast(x, rows), order), logic.vector) for x in items)

    def joined(parts: Sequence[ir.Value]) -> ir.Value:
        parts = [b.bitcast(part, rows) for part in parts]
        while len(parts) > 1:
            both = range(2 * parts[0].type.count)
            parts = [_picked(b, x, both, y) for x, y in zip(parts[::2], parts[1::2], strict=True)]
        return _picked(b, parts[0], [y % count * size + y // count for y in range(_WINDOW)])

    parts = [
        b.bitcast(_picked(b, start, range(k, _WINDOW, count)), logic.vector) for k in range(count)
    ]
    history = [start]
    for _ in range(GENERATIONS):
        sums = [logic.row(b.shl(part, one), part, b.lshr(part, one)) for part in parts]
        sums = [rotated(sums[-1], -1), *sums, rotated(sums[0], 1)]
        parts = [
            logic.step(sums[k], sums[k + 1], sums[k + 2], [parts[k]], k)[0] for k in range(count)
        ]
        history.append(joined(parts))
    return history


def _picked(
    b: ir.IRBuilder, vector: ir.Value, lanes: Sequence[int], second: ir.Value | None = None
) -> ir.Value:
    mask = ir.VectorType(ir.IntType(32), len(lanes))(list(lanes))
    return b.shuffle_vector(vector, second or vector, mask)


def _population(b: ir.IRBuilder, rows: ir.Value) -> ir.Value:
    words = ir.VectorType(ir.IntType(64), SIDE // 2)
    ones, total = (
        get_or_insert_function(
            b.module, ir.FunctionType(result, [words]), f"{name}.v{SIDE // 2}i64"
        )
        for name, result in (("llvm.ctpop", words), ("llvm.vector.reduce.add", words.element))
    )
    return b.trunc(b.call(total, [b.call(ones, [b.bitcast(rows, words)])]), ir.IntType(32))


@intrinsic
def lowest_bit(_: Any, word: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return b.cttz(arguments[0], ir.IntType(1)(0))

    return types.int64(types.int64), emit


@intrinsic
def bit_length(_: Any, word: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return b.sub(ir.IntType(64)(64), b.ctlz(arguments[0], ir.IntType(1)(0)))

    return types.int64(types.int64), emit
