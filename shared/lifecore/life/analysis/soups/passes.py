"""One pass: four generations of a list of tiles, as vector code for a rule.

A tile is 24 rows of 24 cells, and a column of tiles is one run of rows in memory. So the 32 by 32
window that decides a tile's next four generations is three loads, and stays in registers.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache, reduce
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from lifecore.life.compiled import (
    RULES_KEPT,
    MachineCode,
    alloca_once_value,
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
TABLE_WIDTH = 16
_NEIGHBOURS = [TILES_A_SIDE * x + y for x in (0, -1, 1) for y in (0, -1, 1)]
_ARGUMENTS = 8

signed = cast(Callable[[Any], int], np.int64)
"""Widens a number in compiled code, where `int` would leave an unsigned one as it is."""


@lru_cache(maxsize=RULES_KEPT)
def pass_code(rule: MooreRule, lanes: int) -> tuple[MachineCode, MachineCode]:
    """Return the plain pass, and the one that also adds every live cell to the envelope."""
    plain, recording = (MachineCode(_write, _ARGUMENTS, rule.table, lanes, each) for each in (0, 1))
    return plain, recording


def neighbour_table() -> NDArray[np.int16]:
    """Return, for each set of the nine `_NEIGHBOURS` as bits, the steps to them."""
    table = np.zeros((1 << len(_NEIGHBOURS), TABLE_WIDTH), np.int16)
    for bits, row in enumerate(table):
        steps = [step for bit, step in enumerate(_NEIGHBOURS) if bits >> bit & 1]
        row[: len(steps)] = steps
    return table.ravel()


@intrinsic
def call_pass(_: Any, code: Any, count: Any, addresses: Any) -> Any:
    """Step `count` tiles, given the addresses of the arrays that `_write` names.

    `before` gets each tile's old rows. `results` gets the number of tiles to wake, the cells
    gained, and those tiles, with repeats.
    """

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * _ARGUMENTS)
        arrays = [b.extract_value(arguments[2], index) for index in range(_ARGUMENTS - 1)]
        b.call(b.inttoptr(arguments[0], kind.as_pointer()), [arguments[1], *arrays])

    return types.void(types.int64, types.int64, addresses), emit


def _write(
    b: ir.IRBuilder, arguments: Sequence[ir.Value], table: bytes, lanes: int, records: int
) -> None:
    count, tiles, rows, envelope, populations, neighbours, before, results = arguments
    half, word = ir.IntType(32), ir.IntType(64)
    window, core = ir.VectorType(half, _WINDOW), ir.VectorType(half, SIDE)
    woken, gained = alloca_once_value(b, word(0)), alloca_once_value(b, half(0))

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

    row, short_row = (ir.VectorType(ir.IntType(bits), TABLE_WIDTH) for bits in (32, 16))
    # No tile is written until all have been read.
    with for_range(b, count) as loop:
        place = at(rows, first_row(loop.index), core)
        spare = at(before, b.mul(loop.index, word(SIDE)), core)
        old, new = b.load(place, align=4), b.load(spare, align=4)
        b.store(new, place, align=4)
        b.store(old, spare, align=4)
        tile = b.load(at(tiles, loop.index, half))
        population, kept = _population(b, new), at(populations, b.zext(tile, word), half)
        b.store(b.add(b.load(gained), b.sub(population, b.load(kept))), gained)
        b.store(population, kept)
        # A table lists the neighbours to wake, since no branch here could be predicted.
        bits, listed = _neighbours_reached(b, b.xor(old, new)), b.load(woken)
        steps = b.load(at(neighbours, b.mul(bits, word(TABLE_WIDTH // 2)), short_row), align=2)
        own = _picked(b, b.insert_element(row(None), tile, half(0)), [0] * TABLE_WIDTH)
        b.store(b.add(own, b.sext(steps, row)), at(results, listed, row, 2), align=4)
        b.store(b.add(listed, b.ctpop(bits)), woken)
    for index, value in enumerate((b.trunc(b.load(woken), half), b.load(gained))):
        b.store(value, at(results, word(index), half))


def _neighbours_reached(b: ir.IRBuilder, changed: ir.Value) -> ir.Value:
    """Return as bits which of `_NEIGHBOURS` have one of a tile's changed cells in their window."""
    word, margin = ir.IntType(64), (1 << GENERATIONS) - 1
    sides, bits = (-1, margin, margin << SIDE - GENERATIONS), word(0)
    for column, across in enumerate(sides):
        is_changed = b.icmp_unsigned("!=", b.and_(changed, changed.type(across)), changed.type(0))
        rows = b.zext(b.bitcast(is_changed, ir.IntType(SIDE)), word)
        for row, down in enumerate(sides):
            is_reached = b.icmp_unsigned("!=", b.and_(rows, word(down)), word(0))
            bits = b.or_(bits, b.shl(b.zext(is_reached, word), word(3 * column + row)))
    return bits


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
