"""The one loop of a digest that is worth compiling, for grids large enough to repay loading it."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from lifecore.life.compiled import compiled, intrinsic, ir, make_tuple, types


def dot_product(words: NDArray[np.uint64], weights: NDArray[np.uint64]) -> int:
    """Return the exact sum of each word times its weight. There may be more weights than words."""
    words = np.ascontiguousarray(words).reshape(-1)
    low, middle, high = _limbs(words, weights)
    return int(low) | int(middle) << 64 | int(high) << 128


@compiled
def _limbs(words: NDArray[np.uint64], weights: NDArray[np.uint64]) -> tuple[np.uint64, ...]:
    total = (np.uint64(0), np.uint64(0), np.uint64(0))
    for index in range(len(words)):
        total = _add_product(total, words[index], weights[index])
    return total


def _define_add_product(_: Any, total: Any, word: Any, weight: Any) -> Any:
    """Add a 128-bit product to a number held as three words, lowest first."""

    def emit(context: Any, b: ir.IRBuilder, signature: Any, arguments: Any) -> Any:
        limbs, *factors = arguments
        double, triple = ir.IntType(128), ir.IntType(192)
        joined = triple(0)
        for index in range(3):
            limb = b.zext(b.extract_value(limbs, index), triple)
            joined = b.or_(joined, b.shl(limb, triple(64 * index)))
        product = b.mul(*(b.zext(factor, double) for factor in factors))
        joined = b.add(joined, b.zext(product, triple))
        parts = [b.trunc(b.lshr(joined, triple(64 * index)), ir.IntType(64)) for index in range(3)]
        return make_tuple(context, b, total, parts)

    return total(total, types.uint64, types.uint64), emit


_add_product = intrinsic(_define_add_product)
