"""A hash of a function and of all the code and constants that it can reach.

It is taken from the objects in memory, and not from their files, which may have been replaced
since they were imported. So it is the same wherever the code is installed.
"""

import hashlib
from dataclasses import fields, is_dataclass
from functools import cached_property, partial
from importlib import import_module
from importlib.util import find_spec
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

_PLAIN = frozenset({int, bool, float, str, bytes, range, slice, type(None)})
_WRAPPED = {property: "fget", cached_property: "func", partial: "func"}


def reachable_hash(function: Any, *more: object) -> str:
    """Follow names through our package and the function's own. Other libraries count by name."""
    walk = _Walk({__name__.partition(".")[0], function.__module__.partition(".")[0]})
    walk.add((function, *more))
    return hashlib.sha256(repr(walk.found).encode()).hexdigest()[:40]


class _Walk:
    def __init__(self, packages: set[str]) -> None:
        self.found: list[object] = []
        self._packages = packages
        self._seen: dict[int, tuple[int, object]] = {}  # Holds each, so that no id is used again.

    def add(self, value: Any) -> None:
        kind = type(value)
        if kind in _PLAIN:
            self.found.append(value)
        elif isinstance(value, np.ndarray):
            self.found += (value.dtype.str, value.shape, hashlib.sha256(value.tobytes()).digest())
        elif isinstance(value, tuple | list | set | frozenset | dict):
            self._add_collection(value)
        elif isinstance(value, ModuleType):
            self.found.append(value.__name__)
        elif id(value) in self._seen:
            self.found.append(self._seen[id(value)][:1])
        else:
            self._seen[id(value)] = len(self._seen), value
            self._add_object(value)

    def _add_collection(self, items: Any) -> None:
        self.add(type(items))
        self.found.append(len(items))
        if isinstance(items, set | frozenset):
            items = sorted(items, key=repr)
        for item in items.items() if isinstance(items, dict) else items:
            self.add(item)

    def _add_object(self, value: Any) -> None:
        if isinstance(value, FunctionType | type):
            self.found.append((value.__module__, value.__qualname__))
            if isinstance(value, type) and self._is_ours(value.__module__):
                self._add_class(value)
            elif isinstance(value, FunctionType) and self._is_ours(value.__module__):
                self._add_function(value)
            if hasattr(value, "__wrapped__"):
                self.add(value.__wrapped__)
        elif inner := getattr(value, _WRAPPED.get(type(value), "__wrapped__"), None):
            self.add((type(value).__name__, inner))
            if isinstance(value, partial):
                self.add((value.args, value.keywords))
        elif is_dataclass(value):  # Its repr may leave fields out.
            self.add(
                (type(value), [getattr(value, each.name) for each in fields(value) if each.compare])
            )
        else:
            self.add(type(value))
            if " at 0x" not in (text := repr(value)):
                self.found.append(text)
            elif self._is_ours(type(value).__module__):
                self.add(getattr(value, "__dict__", None))

    def _add_class(self, kind: type) -> None:
        self.add(kind.__bases__)
        for name, member in vars(kind).items():
            # The rest are kept by Python itself, and some are filled in as the program runs.
            if callable(member) or name == "_fields" or not name.endswith("_"):
                self.add((name, member))

    def _add_function(self, function: FunctionType) -> None:
        names = list(dict.fromkeys(self._add_code(function.__code__)))
        self.add((function.__defaults__, function.__kwdefaults__))
        values = [cell.cell_contents for cell in function.__closure__ or ()]
        values += [function.__globals__[name] for name in names if name in function.__globals__]
        values += self._imported_inside(names)
        modules: set[ModuleType] = set()
        for value in values:  # It grows by each module's members, if the function names them.
            self.add(value)
            if (
                isinstance(value, ModuleType)
                and self._is_ours(value.__name__)
                and value not in modules
            ):
                modules.add(value)
                values += [vars(value)[name] for name in names if name in vars(value)]

    def _imported_inside(self, names: list[str]) -> list[ModuleType]:
        """Return our modules that a function with these names may import when it runs."""
        modules = [import_module(name) for name in names if "." in name and self._is_ours(name)]
        packages = [module.__name__ for module in modules if hasattr(module, "__path__")]
        members = [f"{each}.{name}" for each in packages for name in names if "." not in name]
        return modules + [import_module(member) for member in members if find_spec(member)]

    def _add_code(self, code: CodeType) -> list[str]:
        """Add the code and any nested in it, and return the names that they use."""
        names = list(code.co_names)
        self.found += (code.co_code, code.co_names, code.co_varnames, code.co_exceptiontable)
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                names += self._add_code(constant)
            else:
                self.add(constant)
        return names

    def _is_ours(self, module: str | None) -> bool:
        # This package counts by `disk.compiler_version`, since its globals change as it runs.
        package = (module or "").partition(".")[0]
        return package in self._packages and not (module or "").startswith(__package__)
