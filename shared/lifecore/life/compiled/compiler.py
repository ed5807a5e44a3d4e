"""Numba's compiler, made to give object files that need nothing of Numba's when they run.

It is imported only when the cache lacks some code, and is the only user of Numba's internals.
"""

import ctypes
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count
from typing import Any, cast

import numba
import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.core import cgutils
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import intrinsic, register_jitable
from numba.np.arrayobj import populate_array

from lifecore.life.compiled.loading import ENTRY, ObjectCode

_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_WORD, _BYTES = ir.IntType(64), ir.IntType(8).as_pointer()
# Which words of NumPy's array object point to its data, its shape and its strides.
_DATA, _SHAPE, _STRIDES = (object.__basicsize__ // 8 + field for field in (0, 2, 3))


@cache
def callee_type(function: Callable[..., Any], inline: bool) -> Any:
    return _type_of_global(register_jitable(forceinline=inline, **_OPTIONS)(function))


@cache
def intrinsic_type(definition: Callable[..., Any]) -> Any:
    return _type_of_global(intrinsic(definition))


def _type_of_global(value: object) -> Any:
    cpu_target.typing_context.refresh()
    return cpu_target.typing_context.resolve_value_type(value)


def cpu_features() -> str:
    return str(cpu_target.target_context.codegen().magic_tuple()[2])


def compile_for(function: Callable[..., Any], arguments: tuple[Any, ...]) -> ObjectCode:
    """Compile a function for such arguments, with an entry that takes and gives them as words."""
    kinds = tuple(map(_type_of, arguments))
    with global_compiler_lock:
        dispatcher = numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)
        dispatcher.compile(kinds)
        compiled = dispatcher.overloads[kinds]
        _check_stands_alone(function, compiled.library._final_module)
        returned = compiled.signature.return_type
        is_tuple = isinstance(returned, types.BaseTuple)
        results = list(returned) if is_tuple else [] if returned == types.none else [returned]
        entry = _object_file(_entry(compiled, results, is_tuple))
        body = compiled.library._get_compiled_object()
    return ObjectCode((body, entry), "".join(map(_result_format, results)), is_tuple)


def assemble(write: Callable[..., None], arguments: int, design: tuple[object, ...]) -> ObjectCode:
    """Compile the instructions that `write` gives, as a function of that many integers."""
    with global_compiler_lock:
        builder = _start_entry(ir.FunctionType(ir.VoidType(), [_WORD] * arguments))
        write(builder, builder.function.args, *design)
        builder.ret_void()
        return ObjectCode((_object_file(builder.module, optimise=True),))


def _type_of(value: Any) -> Any:
    if isinstance(value, tuple):
        return types.BaseTuple.from_types([_type_of(item) for item in value], type(value))
    if isinstance(value, np.ndarray):
        layout = "C" if value.flags.c_contiguous else "A"
        return types.Array(numba.from_dtype(value.dtype), value.ndim, layout)
    return (
        types.int64 if isinstance(value, int) and type(value) is not bool else numba.typeof(value)
    )


def _word_type(kind: Any) -> Any:
    """Return the type of the eight bytes that carry a number."""
    if isinstance(kind, types.Float):
        return types.float64
    if not isinstance(kind, types.Integer | types.Boolean):
        raise TypeError(f"Compiled code returns numbers or a flat tuple of them, not {kind}")
    return types.int64 if getattr(kind, "signed", False) else types.uint64


def _result_format(kind: Any) -> str:
    if isinstance(kind, types.Boolean):
        return "?7x"
    return {types.float64: "d", types.int64: "q", types.uint64: "Q"}[_word_type(kind)]


def _start_entry(kind: ir.FunctionType) -> ir.IRBuilder:
    function = ir.Function(cpu_target.target_context.create_module(ENTRY), kind, ENTRY)
    function.attributes.add("nounwind")
    return ir.IRBuilder(function.append_basic_block())


def _entry(compiled: Any, results: list[Any], is_tuple: bool) -> ir.Module:
    """Write `int entry(words in, words out)`, which returns 1 for an exception."""
    context, signature = compiled.target_context, compiled.signature
    b = _start_entry(ir.FunctionType(ir.IntType(32), [_WORD.as_pointer()] * 2))
    given, room = b.function.args
    words = (b.gep(given, [_WORD(index)]) for index in count())
    arguments = [_read(context, b, kind, words) for kind in signature.args]
    body = context.declare_function(b.module, compiled.fndesc)
    status, returned = context.call_conv.call_function(
        b, body, signature.return_type, signature.args, arguments
    )
    for index, kind in enumerate(results):
        value = b.extract_value(returned, index) if is_tuple else returned
        word = context.cast(b, value, types.unliteral(kind), _word_type(kind))
        b.store(word, b.bitcast(b.gep(room, [_WORD(index)]), word.type.as_pointer()), align=1)
    b.ret(b.zext(status.is_error, ir.IntType(32)))
    return b.module


def _read(context: Any, b: ir.IRBuilder, kind: Any, words: Iterator[ir.Value]) -> ir.Value:
    """Return an argument as Numba holds it, made from the next words."""
    if isinstance(kind, types.BaseTuple):
        return context.make_tuple(b, kind, [_read(context, b, part, words) for part in kind])
    if isinstance(kind, types.Boolean):
        return b.trunc(b.load(next(words)), ir.IntType(1))
    if not isinstance(kind, types.Array):
        pointer = context.get_value_type(_word_type(kind)).as_pointer()
        return context.cast(b, b.load(b.bitcast(next(words), pointer)), _word_type(kind), kind)

    def field(address: ir.Value, index: int) -> ir.Value:
        return b.load(b.gep(b.inttoptr(address, _WORD.as_pointer()), [_WORD(index)]))

    source, array = b.load(next(words)), context.make_array(kind)(context, b)
    shape, strides = (
        cgutils.pack_array(b, [field(field(source, at), axis) for axis in range(kind.ndim)], _WORD)
        for at in (_SHAPE, _STRIDES)
    )
    data = b.inttoptr(field(source, _DATA), array.data.type)
    size = context.get_abi_sizeof(context.get_data_type(kind.dtype))
    populate_array(array, data, shape, strides, _WORD(size), meminfo=None)
    return array._getvalue()


def _check_stands_alone(function: Callable[..., Any], module: Any) -> None:
    """Refuse code that calls Numba's runtime, since linking it without Numba would abort."""
    process = ctypes.CDLL(None)
    for symbol in (*module.functions, *module.global_variables):
        name = symbol.name
        is_missing = symbol.is_declaration and not name.startswith("llvm.")
        if (is_missing and not hasattr(process, name)) or name.startswith("numba.dynamic"):
            raise TypeError(f"{function.__name__} cannot run without Numba: it needs {name}")


def _object_file(source: ir.Module, optimise: bool = False) -> bytes:
    codegen = cpu_target.target_context.codegen()
    # The global context would keep every type and constant for ever.
    with (
        binding.create_context() as context,
        binding.parse_assembly(str(source), context) as module,
    ):
        if optimise:
            passes, options = codegen._module_pass_manager()
            passes.run(module, options)
            # llvmlite's own `close` does not reach this, and so leaks what the passes allocated.
            binding.newpassmanagers.NewPassManager._dispose(passes)
            passes.detach()
        return cast("bytes", codegen._tm.emit_object(module))
