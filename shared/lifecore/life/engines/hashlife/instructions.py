"""The few machine instructions that HashLife needs and Numba has no words for.

Arrays are turned into bare pointers once, so the hot loops count no references.
"""

from __future__ import annotations

from typing import Any, Protocol

from lifecore.life.compiled import array_data, get_or_insert_function, intrinsic, ir, types
from lifecore.life.engines.hashlife.leaves import SLOT


class Pointer(Protocol):
    def __getitem__(self, index: int) -> int: ...

    def __setitem__(self, index: int, value: int) -> None: ...


@intrinsic
def pointer(_: Any, base: Any, offset: Any) -> Any:
    """Return a pointer that many items into a contiguous array, or past another pointer."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        start = arguments[0]
        if isinstance(base, types.Array):
            start = array_data(context, b, base, start)
        return b.gep(start, [arguments[1]])

    return types.CPointer(base.dtype)(base, types.int64), emit


@intrinsic
def prefetch(_: Any, target: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        half, bytes_ = ir.IntType(32), ir.IntType(8).as_pointer()
        kind = ir.FunctionType(ir.VoidType(), [bytes_, half, half, half])
        fetch = get_or_insert_function(b.module, kind, "llvm.prefetch.p0")
        to_read, every_cache, as_data = half(0), half(3), half(1)
        b.call(fetch, [b.bitcast(arguments[0], bytes_), to_read, every_cache, as_data])

    return types.void(target), emit


@intrinsic
def high_product(_: Any, first: Any, second: Any) -> Any:
    """Return the top half of the 128-bit product of two words, read as unsigned."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        wide = ir.IntType(128)
        product = b.mul(*(b.zext(word, wide) for word in arguments))
        return b.trunc(b.lshr(product, wide(64)), ir.IntType(64))

    return types.int64(types.int64, types.int64), emit


@intrinsic
def count_ones(_: Any, word: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return b.ctpop(arguments[0])

    return types.int64(types.int64), emit


@intrinsic
def slot_hash(_: Any, slot: Any) -> Any:
    """Return the sum of a slot's words, each times its own odd constant: 0 for an empty slot."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        words = ir.VectorType(ir.IntType(64), SLOT)
        factors = words([pow(0x9E3779B97F4A7C15, word + 1, 1 << 63) for word in range(SLOT)])
        terms = b.mul(b.zext(_load_slot(b, arguments[0]), words), factors)
        kind = ir.FunctionType(words.element, [words])
        add = get_or_insert_function(b.module, kind, f"llvm.vector.reduce.add.v{SLOT}i64")
        return b.call(add, [terms])

    return types.int64(slot), emit


@intrinsic
def slots_differ(_: Any, first: Any, second: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        mask = ir.IntType(SLOT)
        differences = b.icmp_unsigned("!=", *(_load_slot(b, slot) for slot in arguments))
        return b.icmp_unsigned("!=", b.bitcast(differences, mask), mask(0))

    return types.boolean(first, second), emit


def _load_slot(b: ir.IRBuilder, slot: ir.Value) -> ir.Value:
    return b.load(b.bitcast(slot, ir.VectorType(ir.IntType(32), SLOT).as_pointer()), align=4)
