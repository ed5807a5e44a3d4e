"""Functions that become machine code at their first call, and the way into it from Python."""

import ctypes
from collections.abc import Callable
from functools import update_wrapper
from struct import Struct
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from lifecore.life.compiled.loading import Linked, compiler, load

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

RULES_KEPT = 8
"""How many rules keep their machine code loaded while nothing steps under them."""

_ENTRY_TYPE = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_char_p, ctypes.c_void_p)


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile a function for each combination of types that it is called with."""
    return cast("Callable[Arguments, Result]", _Compiled(function))


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile a function into each compiled caller. Called from Python, it is plain Python."""
    return cast("Callable[Arguments, Result]", _Inlined(function))


def intrinsic(definition: Callable[..., Any]) -> Callable[..., Any]:
    """Do as `numba.extending.intrinsic` does, once a caller is compiled."""
    return _Intrinsic(definition)


class MachineCode:
    """A function of integers, to be called by `address` for as long as this object lives.

    Unless the code is in the cache, `write` is given a builder, the function's arguments and then
    the `design`, which is part of the cache's key.
    """

    def __init__(self, write: Callable[..., None], arguments: int, *design: object) -> None:
        self._linked = load(
            write, (arguments, design), lambda: compiler.assemble(write, arguments, design)
        )
        self.address = self._linked.address


class _Deferred:
    """A function that Numba learns of only when it compiles a caller, and asks for its type."""

    __wrapped__: Callable[..., Any]

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)

    def __call__(self, *arguments: Any) -> Any:
        return self.__wrapped__(*arguments)


class _Inlined(_Deferred):
    @property
    def _numba_type_(self) -> Any:
        return compiler.callee_type(self.__wrapped__, inline=True)


class _Intrinsic(_Deferred):
    @property
    def _numba_type_(self) -> Any:
        return compiler.intrinsic_type(self.__wrapped__)

    def __call__(self, *arguments: Any) -> Any:
        raise TypeError(f"Only compiled code can call {self.__wrapped__.__name__}")


class _Compiled(_Deferred):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        self._entries: dict[tuple[object, ...], _Entry] = {}

    @property
    def _numba_type_(self) -> Any:
        return compiler.callee_type(self.__wrapped__, inline=False)

    def __call__(self, *arguments: Any) -> Any:
        kinds: list[object] = []
        words: list[Any] = []
        _flatten(arguments, kinds, words)
        entry = self._entries.get(key := tuple(kinds))
        if entry is None:
            entry = self._entries.setdefault(key, self._entry_for(arguments))
        return entry.call(words)

    def _entry_for(self, arguments: tuple[Any, ...]) -> "_Entry":
        function = self.__wrapped__
        described, layout = _described(arguments)
        linked = load(function, described, lambda: compiler.compile_for(function, arguments))
        return _Entry(linked, layout)


class _Entry:
    """Calls machine code with its arguments in one buffer, eight bytes each."""

    def __init__(self, linked: Linked, layout: str) -> None:
        self._linked, self._function = linked, _ENTRY_TYPE(linked.address)
        self._pack, result = Struct("=" + layout).pack, Struct("=" + linked.result_format)
        self._unpack, self._room = result.unpack, ctypes.c_char * result.size

    def call(self, words: list[Any]) -> Any:
        room = self._room()
        if self._function(self._pack(*words), room):
            raise RuntimeError("Compiled code tried to raise an exception")
        values = self._unpack(room)
        return values if self._linked.returns_tuple else values[0] if values else None


def _flatten(values: tuple[Any, ...], kinds: list[object], words: list[Any]) -> None:
    """List the types of the values, and a word for each number or array among them."""
    for value in values:
        kind = type(value)
        if kind is int:
            kinds.append(kind)
            words.append(value)
        elif isinstance(value, np.ndarray):
            kinds += (value.dtype, value.ndim, value.flags.c_contiguous)
            words.append(id(value))  # The object's address. Machine code reads its fields.
        elif isinstance(value, tuple):
            kinds += (kind, len(value))
            _flatten(value, kinds, words)
        else:
            kinds.append(kind)
            words.append(bool(value) if kind is np.bool_ else value)


def _described(value: Any) -> tuple[object, str]:
    """Return a value's type for the cache's key, and the `struct` format of its words."""
    if isinstance(value, tuple):
        parts = [_described(item) for item in value]
        fields = getattr(value, "_fields", None)
        return (fields, [part for part, _ in parts]), "".join(layout for _, layout in parts)
    if isinstance(value, np.ndarray):
        return (value.dtype.str, value.ndim, value.flags.c_contiguous), "Q"
    if not isinstance(value, int | float | np.integer | np.floating | np.bool_):
        raise TypeError(f"Compiled code takes numbers, arrays and tuples, not {type(value)}")
    dtype = np.dtype(type(value) if isinstance(value, np.generic | bool | float) else np.int64)
    return dtype.str, {"u": "Q", "f": "d"}.get(dtype.kind, "q")
