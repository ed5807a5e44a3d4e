"""The population and fingerprint of rows, taken while they are in cache."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from lifecore.life.cells.bitmap import Words
from lifecore.life.compiled import (
    alloca_once_value,
    for_range,
    for_range_slice,
    get_or_insert_function,
    inlined,
    intrinsic,
    ir,
    types,
)
from lifecore.life.kernel.addresses import address_of
from lifecore.life.kernel.folding import FOLDS
from lifecore.life.kernel.strips import Strip
from lifecore.life.kernel.tiles import Tile

_GOLDEN = 0x9E3779B97F4A7C15


@lru_cache(maxsize=64)
def own_cells(strip: Strip) -> Words:
    """Return a folded row that marks the strip's own cells: no margins, nothing past the edge."""
    xs = np.arange(FOLDS * strip.length).reshape(FOLDS, -1) + 64 * strip.first
    own = (xs >= 64 * strip.left) & (xs < min(64 * strip.right, strip.width))
    return np.packbits(own, axis=0, bitorder="little").reshape(-1).view(np.uint64)


@inlined
def add_counts(
    counts: Words, age: int, tile: Tile, strip: Strip, own: Words, address: int, top: int, rows: int
) -> None:
    """Add to a trace's `counts` the tile's share of the rows at that address. `own` masks a row."""
    planes, length, pitch, mask = strip.planes, strip.length, strip.pitch, address_of(own)
    y = max(top, tile.counted[0])
    rows = min(top + rows, tile.counted[1]) - y
    address += (y - top) * planes * pitch
    place = ((y + tile.origin) * planes << 32) + 2 * strip.left
    counts[0, age] += _population(address, rows, planes, length, pitch, mask, place)
    if len(counts) > 1:
        counts[1, age] += _fingerprint(address, rows * planes, 1, length, pitch, mask, place)


def _count_bits(b: ir.IRBuilder, cells: ir.Value, keys: ir.Value) -> ir.Value:
    kind = ir.FunctionType(cells.type, [cells.type])
    return b.call(get_or_insert_function(b.module, kind, "llvm.ctpop.v8i64"), [cells])


def _hash_words(b: ir.IRBuilder, cells: ir.Value, keys: ir.Value) -> ir.Value:
    """Hash each word with its place, so that the sum may be taken in any order."""
    mixed = b.xor(cells, keys)
    for shift, factor in ((32, 0xBF58476D1CE4E5B9), (29, 0x94D049BB133111EB)):
        mixed = b.mul(b.xor(mixed, b.lshr(mixed, _splat(shift))), _splat(factor))
    return b.xor(mixed, b.lshr(mixed, _splat(32)))


def _summing(term: Any) -> Any:
    """Return an intrinsic that sums a term for each word of some rows, their planes or-ed.

    `own` is the address of a mask. The first word is at `place`; a row lower is 2^32 further.
    """

    def define(
        _: Any, address: Any, rows: Any, planes: Any, length: Any, pitch: Any, own: Any, place: Any
    ) -> Any:
        return types.uint64(*[types.int64] * 7), emit

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        address, rows, planes, length, pitch, own, place = arguments
        word, block = ir.IntType(64), _splat(0).type

        def load(*parts: ir.Value) -> ir.Value:
            return b.load(b.inttoptr(b.add(*parts), block.as_pointer()), align=8)

        total = alloca_once_value(b, _splat(0))
        with for_range_slice(b, word(0), length, word(64)) as (x, _):
            mask = load(own, x)
            first = b.insert_element(_splat(0), b.add(place, b.lshr(x, word(3))), word(0))
            first = b.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 8)([0] * 8))
            keys = alloca_once_value(b, b.mul(b.add(first, block(list(range(8)))), _splat(_GOLDEN)))
            with for_range(b, rows) as loop:
                row = b.add(b.add(address, x), b.mul(loop.index, b.mul(planes, pitch)))
                cells = alloca_once_value(b, load(row, word(0)))
                with for_range_slice(b, word(1), planes, word(1)) as (plane, _):
                    b.store(b.or_(b.load(cells), load(row, b.mul(plane, pitch))), cells)
                added = term(b, b.and_(b.load(cells), mask), b.load(keys))
                b.store(b.add(b.load(total), added), total)
                b.store(b.add(b.load(keys), _splat((_GOLDEN << 32) % 2**64)), keys)
        kind = ir.FunctionType(word, [block])
        add_up = get_or_insert_function(b.module, kind, "llvm.vector.reduce.add.v8i64")
        return b.call(add_up, [b.load(total)])

    return intrinsic(define)


def _splat(word: int) -> ir.Constant:
    return ir.VectorType(ir.IntType(64), 8)([word] * 8)


_population = _summing(_count_bits)
_fingerprint = _summing(_hash_words)
