"""Machine code for this CPU: found in the cache or else compiled, then linked into the process."""

import marshal
import threading
from collections.abc import Callable
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from lifecore import __version__
from lifecore.life.compiled import disk
from lifecore.life.compiled.keys import reachable_hash
from lifecore.life.compiled.writing import LazyModule
from lifecore.life.compiling import tell_of_compiling, telling_of_wait

ENTRY = "lifectl_entry"

compiler = LazyModule("lifecore.life.compiled.compiler")
_llvm = LazyModule("llvmlite.binding")
_lock = threading.RLock()


class ObjectCode(NamedTuple):
    """Object files, one of which defines `ENTRY`, and how to read what that returns."""

    files: tuple[bytes, ...]
    result_format: str = ""  # For `struct`.
    returns_tuple: bool = False


class Linked:
    """Code that can be called at `address` for as long as this object lives."""

    def __init__(self, code: ObjectCode) -> None:
        self.result_format, self.returns_tuple = code.result_format, code.returns_tuple
        # An engine never unloads code, so each function has one of its own.
        machine = _llvm.Target.from_default_triple().create_target_machine(jit=True)
        self._engine = _llvm.create_mcjit_compiler(_llvm.parse_assembly(""), machine)
        for file in code.files:
            self._engine.add_object_file(_llvm.ObjectFileRef.from_data(file))
        self._engine.finalize_object()
        self.address: int = self._engine.get_function_address(ENTRY)


def load(function: Any, variant: object, build: Callable[[], ObjectCode]) -> Linked:
    """Return the code for that variant of a function, calling `build` unless it is in the cache."""
    with telling_of_wait(), _lock:
        return Linked(ObjectCode(*_kept(function, variant, lambda: tuple(build()))))


@cache
def cpu_features() -> list[str]:
    """Return what the CPU that code is compiled for can do, as in `+avx2`."""
    with telling_of_wait(), _lock:
        # Numba is asked, since its settings may hide some of what this CPU can do.
        return str(_kept(cpu_features, (), lambda: compiler.cpu_features())).split(",")


def _kept(function: Any, variant: object, build: Callable[[], Any]) -> Any:
    key = reachable_hash(function, variant, _target())
    if kept := disk.read(key):
        return marshal.loads(kept)
    tell_of_compiling()
    disk.write(key, marshal.dumps(built := build()))
    return built


@cache
def _host() -> tuple[str, str, str]:
    _llvm.initialize_native_target()
    _llvm.initialize_native_asmprinter()
    try:
        features = _llvm.get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot list them on every system, and then goes by the name.
        features = ""
    return _llvm.get_process_triple(), _llvm.get_host_cpu_name(), features


@cache
def _target() -> str:
    """Return all that machine code depends on, but for its own source."""
    versions = __version__, np.__version__, _llvm.llvm_version_info, disk.compiler_version()
    return repr((_host(), disk.numba_settings(), versions))
