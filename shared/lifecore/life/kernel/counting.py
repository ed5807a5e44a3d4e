"""The population and fingerprint of folded rows, taken while they are in cache."""

from __future__ import annotations

from functools import lru_cache
from typing import Any

import numpy as np

from lifecore.life.cells.bitmap import Words
from lifecore.life.compiled import (
    alloca_once,
    alloca_once_value,
    for_range,
    for_range_slice,
    get_or_insert_function,
    intrinsic,
    ir,
    types,
)
from lifecore.life.kernel.folding import FOLDS
from lifecore.life.kernel.strips import Strip

_GOLDEN = 0x9E3779B97F4A7C15


@lru_cache(maxsize=64)
def own_cells(strip: Strip) -> Words:
    """Return a folded row that marks the strip's own cells: no margins, nothing past the edge."""
    xs = np.arange(FOLDS * strip.length).reshape(FOLDS, -1) + 64 * strip.first
    own = (xs >= 64 * strip.left) & (xs < min(64 * strip.right, strip.width))
    return np.packbits(own, axis=0, bitorder="little").reshape(-1).view(np.uint64)


def _population(b: ir.IRBuilder, cells: ir.Value, keys: ir.Value) -> ir.Value:
    count = get_or_insert_function(
        b.module,
        ir.FunctionType(ir.VectorType(ir.IntType(64), 8), [ir.VectorType(ir.IntType(64), 8)]),
        "llvm.ctpop.v8i64",
    )
    return b.call(count, [cells])


def _fingerprint(b: ir.IRBuilder, cells: ir.Value, keys: ir.Value) -> ir.Value:
    """Hash each word with its place, so that the sum may be taken in any order."""
    mixed = b.xor(cells, keys)
    for shift, factor in ((32, 0xBF58476D1CE4E5B9), (29, 0x94D049BB133111EB)):
        mixed = b.mul(b.xor(mixed, b.lshr(mixed, _splat(shift))), _splat(factor))
    return b.xor(mixed, b.lshr(mixed, _splat(32)))


def _summing(term: Any) -> Any:
    """Return an intrinsic that sums a term for each word in `rows` folded rows at `address`.

    `own` is the address of `own_cells`. The first word is at `place`; a row lower is 2^32 further.
    """

    def define(
        _: Any, address: Any, rows: Any, length: Any, stride: Any, own: Any, place: Any
    ) -> Any:
        return types.uint64(*[types.int64] * 6), emit

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        address, rows, length, stride, own, place = arguments

        def load(*parts: ir.Value) -> ir.Value:
            return b.load(
                b.inttoptr(b.add(*parts), ir.VectorType(ir.IntType(64), 8).as_pointer()), align=8
            )

        total, keys = (
            alloca_once_value(b, _splat(0)),
            alloca_once(b, ir.VectorType(ir.IntType(64), 8)),
        )
        with for_range_slice(b, ir.IntType(64)(0), length, ir.IntType(64)(64)) as (x, _):
            mask = load(own, x)
            first = b.insert_element(
                _splat(0), b.add(place, b.lshr(x, ir.IntType(64)(3))), ir.IntType(64)(0)
            )
            first = b.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), 8)([0] * 8))
            b.store(
                b.mul(
                    b.add(first, ir.VectorType(ir.IntType(64), 8)(list(range(8)))), _splat(_GOLDEN)
                ),
                keys,
            )
            with for_range(b, rows) as loop:
                cells = b.and_(load(b.add(address, x), b.mul(loop.index, stride)), mask)
                b.store(b.add(b.load(total), term(b, cells, b.load(keys))), total)
                b.store(b.add(b.load(keys), _splat((_GOLDEN << 32) % 2**64)), keys)
        add_up = get_or_insert_function(
            b.module,
            ir.FunctionType(ir.IntType(64), [ir.VectorType(ir.IntType(64), 8)]),
            "llvm.vector.reduce.add.v8i64",
        )
        return b.call(add_up, [b.load(total)])

    return intrinsic(define)


def _splat(word: int) -> ir.Constant:
    return ir.VectorType(ir.IntType(64), 8)([word] * 8)


population = _summing(_population)
fingerprint = _summing(_fingerprint)
