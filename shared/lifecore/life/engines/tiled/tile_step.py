"""The base case: step each of a list of tiles, inside a margin taken from the tiles around it.

A tile and its margin are 64x64 cells, which stay in registers for the whole visit.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, reduce
from itertools import product
from typing import Any

from lifecore.life.compiled import (
    RULES_KEPT,
    MachineCode,
    alloca_once,
    for_range,
    get_or_insert_function,
    intrinsic,
    ir,
    types,
)
from lifecore.life.engines.registers import dealt, in_order, step_block
from lifecore.life.engines.tiled.store import AROUND, CENTRE, MARGIN, OWN_BITS, SIDE
from lifecore.life.kernel.logic import Logic
from lifecore.life.rules.rule import MooreRule

_ARGUMENTS = 8
_LOOKAHEAD = 2  # tiles
_LINE = 64  # bytes
_EDGE = (1 << MARGIN) - 1
_WEST_TO_EAST = (_EDGE << MARGIN, OWN_BITS, _EDGE << SIDE)


@lru_cache(maxsize=RULES_KEPT)
def tile_step_code(rule: MooreRule, lanes: int) -> MachineCode:
    """Return the base case for a rule, to be called through `call_tile_step`."""
    tables = list(dict.fromkeys(phase.table for phase in rule.phases()))
    return MachineCode(_write_tile_step, _ARGUMENTS, lanes, tables, rule.states)


@intrinsic
def call_tile_step(_: Any, code: Any, addresses: Any, count: Any, first: Any, stop: Any) -> Any:
    """Step `count` tiles from generation `first` to `stop`.

    The addresses are those of slot 0's two buffers, source then target; of the links; of the slots
    to step; and of their changes, which get a bit for each tile around that the change can reach.
    """

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * _ARGUMENTS)
        five = [b.extract_value(arguments[1], index) for index in range(5)]
        b.call(b.inttoptr(arguments[0], kind.as_pointer()), [*five, *arguments[2:]])

    return types.void(types.int64, types.UniTuple(types.int64, 5), *[types.int64] * 3), emit


def _write_tile_step(
    b: ir.IRBuilder, arguments: Sequence[ir.Value], lanes: int, tables: list[bytes], states: int
) -> None:
    word, half = ir.IntType(64), ir.IntType(32)
    source, target, *indexes, count, first, stop = arguments
    links, slots, changes = (b.inttoptr(address, half.as_pointer()) for address in indexes)
    phases = [Logic(b, MooreRule(table, states), lanes) for table in tables]
    writer = _TileWriter(b, phases[0].vector, phases[0].planes)

    def around(index: ir.Value) -> list[ir.Value]:
        """Return the tiles around one of the list, and then its own target."""
        slot = b.zext(b.load(b.gep(slots, [index])), word)
        own_links = b.gep(links, [b.mul(slot, word(AROUND))])
        linked = (b.zext(b.load(b.gep(own_links, [word(each)])), word) for each in range(AROUND))
        return [*(writer.tile(source, each) for each in linked), writer.tile(target, slot)]

    with for_range(b, count) as loop:
        ahead = b.add(loop.index, word(_LOOKAHEAD))
        writer.prefetch(around(b.select(b.icmp_signed("<", ahead, count), ahead, loop.index)))
        tiles = around(loop.index)
        writer.read(tiles)
        step_block(b, phases, writer.registers, first, stop)
        reached = writer.write(tiles[AROUND], tiles[CENTRE])
        b.store(reached, b.gep(changes, [loop.index]))


class _TileWriter:
    def __init__(self, builder: ir.IRBuilder, vector: ir.VectorType, planes: int) -> None:
        self._builder, self._vector = builder, vector
        self._margin, self._side = MARGIN // vector.count, SIDE // vector.count  # in vectors
        self.registers = [
            [alloca_once(builder, vector) for _ in range(64 // vector.count)] for _ in range(planes)
        ]

    def tile(self, buffer: ir.Value, slot: ir.Value) -> ir.Value:
        b, size = self._builder, 2 * len(self.registers) * SIDE * 8
        return b.inttoptr(b.add(buffer, b.mul(slot, slot.type(size))), self._vector.as_pointer())

    def prefetch(self, tiles: list[ir.Value]) -> None:
        """Fetch what a tile will need. The awake tiles of an old soup are far apart in memory."""
        b, half, bytes_ = self._builder, ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [bytes_, half, half, half])
        fetch = get_or_insert_function(b.module, kind, "llvm.prefetch.p0")
        lines = range(0, 8 * SIDE, _LINE)
        for index, tile in enumerate(tiles):
            needed = (lines[-1:], lines, lines[:1], lines)[index // 3]
            for plane, line in product(range(len(self.registers)), needed):
                address = b.gep(b.bitcast(tile, bytes_), [half(8 * SIDE * plane + line)])
                to_read, every_cache, as_data = half(0), half(3), half(1)
                b.call(fetch, [address, to_read, every_cache, as_data])

    def read(self, around: list[ir.Value]) -> None:
        """Fill the registers from a tile and its eight neighbours."""
        b, across = self._builder, self._splat(SIDE)
        for plane, registers in enumerate(self.registers):
            vectors = []
            for y in range(-self._margin, self._side + self._margin):
                down, index = divmod(y, self._side)
                three = around[CENTRE + 3 * down - 1 :][:3]
                west, own, east = (b.load(self._at(each, plane, index), align=8) for each in three)
                vectors.append(b.or_(own, b.or_(b.lshr(west, across), b.shl(east, across))))
            for cells, register in zip(dealt(b, vectors), registers, strict=True):
                b.store(cells, register)

    def write(self, target: ir.Value, source: ir.Value) -> ir.Value:
        """Store the tile, and return which tiles around it are within reach of a change."""
        b, differences = self._builder, [self._splat(0)] * self._side
        for plane, registers in enumerate(self.registers):
            vectors = in_order(b, [b.load(register) for register in registers])
            for index, vector in enumerate(vectors[self._margin : -self._margin]):
                cells = b.and_(vector, self._splat(OWN_BITS))
                old = b.load(self._at(source, plane, index), align=8)
                b.store(cells, self._at(target, plane, index), align=8)
                differences[index] = b.or_(differences[index], b.xor(cells, old))
        flags: list[ir.Value] = []
        for rows in (differences[: self._margin], differences, differences[-self._margin :]):
            merged = self._merged(reduce(b.or_, rows))
            for columns in _WEST_TO_EAST:
                is_changed = b.icmp_unsigned(
                    "!=", b.and_(merged, merged.type(columns)), merged.type(0)
                )
                flags.append(b.shl(b.zext(is_changed, ir.IntType(32)), ir.IntType(32)(len(flags))))
        return reduce(b.or_, flags)

    def _merged(self, vector: ir.Value) -> ir.Value:
        kind = ir.FunctionType(self._vector.element, [self._vector])
        name = f"llvm.vector.reduce.or.v{self._vector.count}i64"
        return self._builder.call(
            get_or_insert_function(self._builder.module, kind, name), [vector]
        )

    def _at(self, tile: ir.Value, plane: int, index: int) -> ir.Value:
        return self._builder.gep(tile, [ir.IntType(64)(plane * self._side + index)])

    def _splat(self, word: int) -> ir.Value:
        return self._vector([word] * self._vector.count)
