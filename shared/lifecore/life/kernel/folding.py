"""Rows folded in eight, the layout that the kernel works in.

A row of 8n cells is cut into eight folds of n, which are stacked: bit f of byte x is cell
f * n + x. Cells that are neighbours in the row are then the same bit of neighbouring bytes, and
a load one byte to the left or right fetches them with no shifting. n is a multiple of 64.
"""

from __future__ import annotations

from typing import Any

from lifecore.life.compiled import for_range, intrinsic, ir, types

FOLDS = 8


def _fold(_: Any, plain: Any, folded: Any, blocks: Any) -> Any:
    """Fold the 8 * `blocks` words at address `plain` into the 64 * `blocks` bytes at `folded`."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        with for_range(b, arguments[2]) as loop:
            words, block = _pointers(b, loop.index, *arguments)
            stacked = _splat(0)
            for index, word in enumerate(words):
                alive = b.bitcast(b.load(word), ir.VectorType(ir.IntType(1), 64))
                stacked = b.select(alive, b.add(stacked, _splat(1 << index)), stacked)
            b.store(stacked, block, align=8)

    return types.void(*[types.int64] * 3), emit


def _unfold(_: Any, plain: Any, folded: Any, blocks: Any) -> Any:
    """Do the reverse of `fold`, with the same arguments."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> None:
        with for_range(b, arguments[2]) as loop:
            words, block = _pointers(b, loop.index, *arguments)
            stacked = b.load(block, align=8)
            for index, word in enumerate(words):
                alive = b.icmp_unsigned("!=", b.and_(stacked, _splat(1 << index)), _splat(0))
                b.store(b.bitcast(alive, ir.IntType(64)), word)

    return types.void(*[types.int64] * 3), emit


fold = intrinsic(_fold)
unfold = intrinsic(_unfold)


def _pointers(
    b: ir.IRBuilder, block: ir.Value, plain: ir.Value, folded: ir.Value, blocks: ir.Value
) -> tuple[list[ir.Value], ir.Value]:
    """Return a word from each fold, and the block of 64 bytes that holds the same cells."""
    row = b.inttoptr(plain, ir.IntType(64).as_pointer())
    words = [
        b.gep(row, [b.add(block, b.mul(blocks, blocks.type(index)))]) for index in range(FOLDS)
    ]
    return words, b.gep(b.inttoptr(folded, _splat(0).type.as_pointer()), [block])


def _splat(byte: int) -> ir.Constant:
    return ir.VectorType(ir.IntType(8), 64)([byte] * 64)
