"""What an intrinsic needs to write LLVM instructions, each part imported at its first use."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import TYPE_CHECKING, Any


class LazyModule:
    """Stands in for a module until one of its names is wanted."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # Tools that look over a module's globals ask for such names.
            raise AttributeError(name)
        return getattr(import_module(self._name), name)

    def __repr__(self) -> str:
        return f"LazyModule({self._name!r})"


if TYPE_CHECKING:
    from llvmlite import ir as ir
    from numba import types as types
else:
    ir, types = LazyModule("llvmlite.ir"), LazyModule("numba.core.types")


def _from_numba(name: str) -> Callable[..., Any]:
    def call(*arguments: Any, **options: Any) -> Any:
        return getattr(import_module("numba.core.cgutils"), name)(*arguments, **options)

    return call


alloca_once = _from_numba("alloca_once")
alloca_once_value = _from_numba("alloca_once_value")
for_range = _from_numba("for_range")
for_range_slice = _from_numba("for_range_slice")
get_or_insert_function = _from_numba("get_or_insert_function")


def array_data(context: Any, builder: ir.IRBuilder, array_type: Any, array: ir.Value) -> ir.Value:
    """Return the pointer to an array's first item."""
    return context.make_array(array_type)(context, builder, array).data


def make_tuple(
    context: Any, builder: ir.IRBuilder, tuple_type: Any, items: list[ir.Value]
) -> ir.Value:
    """Return the items as one of Numba's tuples."""
    return context.make_tuple(builder, tuple_type, items)
