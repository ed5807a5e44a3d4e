"""Hot loops, compiled once with Numba and from then on loaded without it.

Importing Numba takes longer than most commands do, so its machine code is kept on disk. That code
must stand alone: it allocates nothing and raises nothing. It takes numbers, arrays and tuples of
them, and returns nothing, a number or a flat tuple of numbers. It runs without the GIL.

A module that writes LLVM instructions takes `ir` and `types` from here, and uses them only inside
functions, since each is imported at its first use.
"""

from lifecore.life.compiled.functions import (
    RULES_KEPT,
    MachineCode,
    compiled,
    inlined,
    intrinsic,
)
from lifecore.life.compiled.loading import cpu_features
from lifecore.life.compiled.writing import (
    alloca_once,
    alloca_once_value,
    array_data,
    for_range,
    for_range_slice,
    get_or_insert_function,
    ir,
    make_tuple,
    types,
)

__all__ = [
    "RULES_KEPT",
    "MachineCode",
    "alloca_once",
    "alloca_once_value",
    "array_data",
    "compiled",
    "cpu_features",
    "for_range",
    "for_range_slice",
    "get_or_insert_function",
    "inlined",
    "intrinsic",
    "ir",
    "make_tuple",
    "types",
]
