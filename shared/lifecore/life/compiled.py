"""Numba's compiler, with the settings and the disk cache that every hot loop here shares.

This is the only module that uses Numba's internals: `numba.core` and its private names.
"""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import cache
from typing import Any, ParamSpec, TypeVar, cast

import numba
from llvmlite import binding, ir
from numba.core import cgutils, event
from numba.core.caching import FunctionCache
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.extending import register_jitable

from lifecore import __version__

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

RULES_KEPT = 8
"""How many rules keep their machine code loaded while nothing steps under them."""

# For intrinsics, which write LLVM instructions themselves.
alloca_once = cgutils.alloca_once
alloca_once_value = cgutils.alloca_once_value
for_range = cgutils.for_range
for_range_slice = cgutils.for_range_slice
get_or_insert_function = cgutils.get_or_insert_function
INT32, BYTE_POINTER = cgutils.int32_t, cgutils.voidptr_t


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile once per machine, and run without the GIL.

    It is compiled again when its module changes, or a module of ours that it imports, whole or
    for a function or class. A constant imported by name goes unnoticed until the next release.
    """
    return _dispatcher(function)


def compiled_lean(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile as `compiled` does, with no reference counting: for code that makes no arrays."""
    return _dispatcher(function, _nrt=False)


def inlined(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile into each `compiled_lean` caller, and spend no time on a way in from Python."""
    jitable = register_jitable(_nrt=False, error_model="numpy", forceinline=True)(function)
    return cast("Callable[Arguments, Result]", jitable)


def _dispatcher(
    function: Callable[Arguments, Result], **options: bool
) -> Callable[Arguments, Result]:
    dispatcher = numba.njit(nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)(
        function
    )
    _keep_on_disk(dispatcher, function.__module__)
    return cast("Callable[Arguments, Result]", dispatcher)


class MachineCode:
    """A function of integers, to be called by `address` for as long as this object lives.

    `write` is given a builder, the function's arguments and then the `design`, whose repr keys the
    disk cache. Numba never unloads code, so each function has an LLVM engine of its own.
    """

    def __init__(self, write: Callable[..., None], arguments: int, *design: object) -> None:
        with global_compiler_lock:
            code = binding.ObjectFileRef.from_data(_object_code(write, arguments, design))
            machine = binding.Target.from_default_triple().create_target_machine(jit=True)
            self._engine = binding.create_mcjit_compiler(binding.parse_assembly(""), machine)
            self._engine.add_object_file(code)
            self._engine.finalize_object()
            self.address: int = self._engine.get_function_address(write.__name__)


def _object_code(write: Callable[..., None], arguments: int, design: tuple[object, ...]) -> bytes:
    try:
        cached = FunctionCache(write)
    except RuntimeError:  # No folder can be written to.
        return _compile(write, arguments, design)
    files = _FilesByKey(cached._cache_file, _source_hash(write.__module__))
    key = design, cpu_target.target_context.codegen().magic_tuple()
    if (code := files.load(key)) is None:
        files.save(key, code := _compile(write, arguments, design))
    return cast("bytes", code)


def _compile(write: Callable[..., None], arguments: int, design: tuple[object, ...]) -> bytes:
    codegen = cpu_target.target_context.codegen()
    source = codegen._create_empty_module(write.__name__)
    kind = ir.FunctionType(ir.VoidType(), [ir.IntType(64)] * arguments)
    function = ir.Function(source, kind, write.__name__)
    function.attributes.add("nounwind")
    builder = ir.IRBuilder(function.append_basic_block())
    write(builder, function.args, *design)
    builder.ret_void()
    # The global context would keep every type and constant for ever.
    with (
        binding.create_context() as context,
        binding.parse_assembly(str(source), context) as module,
    ):
        passes, options = codegen._module_pass_manager()
        passes.run(module, options)
        # llvmlite's own `close` does not reach this, and so leaks what the passes allocated.
        binding.newpassmanagers.NewPassManager._dispose(passes)
        passes.detach()
        return cast("bytes", codegen._tm.emit_object(module))


def cpu_features() -> list[str]:
    """Return what the CPU that Numba compiles for can do, as in `+avx2`."""
    return str(cpu_target.target_context.codegen().magic_tuple()[2]).split(",")


def array_data(context: Any, builder: ir.IRBuilder, array_type: Any, array: ir.Value) -> ir.Value:
    """Return the pointer to an array's first item, inside an intrinsic."""
    return context.make_array(array_type)(context, builder, array).data


def make_tuple(
    context: Any, builder: ir.IRBuilder, tuple_type: Any, items: list[ir.Value]
) -> ir.Value:
    """Return the items as one of Numba's tuples, inside an intrinsic."""
    return context.make_tuple(builder, tuple_type, items)


def on_compile(tell: Callable[[], None]) -> None:
    """Call `tell` from now on as each compiler pass starts. Code loaded from disk runs none."""
    event.register("numba:run_pass", _Listener(tell, lambda: None))


def while_compiler_busy(
    start: Callable[[], None], end: Callable[[], None]
) -> AbstractContextManager[None]:
    """Call these, within the block, around each wait for code to be compiled or loaded.

    They are called on the thread that waits, and pairs of calls may nest.
    """
    listening = event.install_listener("numba:compiler_lock", _Listener(start, end))
    return cast("AbstractContextManager[None]", listening)


class _Listener(event.Listener):  # type: ignore[misc]
    def __init__(self, start: Callable[[], None], end: Callable[[], None]) -> None:
        self._start, self._end = start, end

    def on_start(self, _: object) -> None:
        self._start()

    def on_end(self, _: object) -> None:
        self._end()


def _keep_on_disk(compiler: Any, module: str) -> None:
    try:
        compiler.enable_caching()
    except RuntimeError:
        return  # No folder can be written to, so each process compiles for itself.
    compiler._cache._cache_file = _FilesByKey(compiler._cache._cache_file, _source_hash(module))


class _FilesByKey:
    """Numba's cache files, each named by a hash of what it holds.

    Numba itself numbers them and keeps an index, with no lock: two processes that compile at
    once can take the same number, and every later one would then load the wrong code.
    """

    def __init__(self, files: Any, source_hash: str) -> None:
        self._files = files
        self._source_hash = source_hash

    def load(self, key: object) -> object:
        with suppress(OSError, EOFError, pickle.UnpicklingError):
            return self._files._load_data(self._name(key))
        return None

    def save(self, key: object, code: object) -> None:
        with suppress(OSError):
            self._files._save_data(self._name(key), code)

    def _name(self, key: object) -> str:
        contents = _hash(repr((key, self._source_hash, __version__, numba.__version__)))
        return f"{self._files._index_name.removesuffix('.nbi')}.{contents}.nbc"


@cache
def _source_hash(name: str) -> str:
    """Return a hash of a module, and of those in its package that its globals come from."""
    module, package = sys.modules[name], name.partition(".")[0] + "."
    values = vars(module).values()
    origins = {str(getattr(value, "__module__", "")) for value in values if callable(value)}
    origins |= {value.__name__ for value in values if inspect.ismodule(value)}
    imported = sorted(origin for origin in origins - {name} if origin.startswith(package))
    return _hash(inspect.getsource(module) + "".join(map(_source_hash, imported)))


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:20]
