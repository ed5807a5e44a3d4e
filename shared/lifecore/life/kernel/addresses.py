"""Memory by its address, for compiled code. These compile far sooner than loops over arrays."""

from __future__ import annotations

from typing import Any

from lifecore.life.compiled import (
    array_data,
    for_range_slice,
    get_or_insert_function,
    intrinsic,
    ir,
    types,
)
from lifecore.life.kernel.strips import CACHE_LINE


@intrinsic
def copy_bytes(_: Any, source: Any, target: Any, count: Any) -> Any:
    """Copy that many bytes. The two places may overlap."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        source, target = (_pointer(b, address) for address in arguments[:2])
        _call(b, "llvm.memmove.p0.p0.i64", target, source, arguments[2], ir.IntType(1)(0))

    return types.void(*[types.int64] * 3), emit


@intrinsic
def clear_bytes(_: Any, target: Any, count: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        zero, volatile = ir.IntType(8)(0), ir.IntType(1)(0)
        _call(b, "llvm.memset.p0.i64", _pointer(b, arguments[0]), zero, arguments[1], volatile)

    return types.void(*[types.int64] * 2), emit


@intrinsic
def prefetch(_: Any, start: Any, count: Any) -> Any:
    """Have that many bytes brought into the second-level cache. They need not be valid."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        for_reading, locality, is_data = map(ir.IntType(32), (0, 2, 1))
        line = ir.IntType(64)(CACHE_LINE)
        with for_range_slice(b, arguments[0], b.add(b.add(*arguments), line), line) as (at, _):
            _call(b, "llvm.prefetch.p0", _pointer(b, at), for_reading, locality, is_data)

    return types.void(*[types.int64] * 2), emit


@intrinsic
def address_of(_: Any, array: Any) -> Any:
    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        return b.ptrtoint(array_data(context, b, array, arguments[0]), ir.IntType(64))

    return types.int64(array), emit


@intrinsic
def put_bits(_: Any, source: Any, first: Any, target: Any, at: Any, most: Any, mask: Any) -> Any:
    """Copy bits, and-ed with `mask`, from bit `first` after one address to bit `at` after another.

    It stops at the end of either word, and returns how many it copied, `most` at most. The rest of
    the word written is cleared.
    """

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> ir.Value:
        source, first, target, at, many, mask = arguments
        word = ir.IntType(64)
        read, written = (
            b.gep(b.inttoptr(address, word.as_pointer()), [b.lshr(bit, word(6))])
            for address, bit in ((source, first), (target, at))
        )
        skipped, kept = b.and_(first, word(63)), b.and_(at, word(63))
        for room in (b.sub(word(64), skipped), b.sub(word(64), kept)):
            many = b.select(b.icmp_signed("<", room, many), room, many)
        mask = b.and_(mask, b.lshr(word(-1), b.sub(word(64), many)))
        bits = b.shl(b.and_(b.lshr(b.load(read), skipped), mask), kept)
        b.store(b.or_(b.and_(b.load(written), b.not_(b.shl(word(-1), kept))), bits), written)
        return many

    return types.int64(*[types.int64] * 6), emit


def _pointer(b: ir.IRBuilder, address: ir.Value) -> ir.Value:
    return b.inttoptr(address, ir.IntType(8).as_pointer())


def _call(b: ir.IRBuilder, name: str, *arguments: ir.Value) -> None:
    kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
    b.call(get_or_insert_function(b.module, kind, name), arguments)
