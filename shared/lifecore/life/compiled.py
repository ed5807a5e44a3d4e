"""Numba's compiler, with the settings every hot loop here shares."""

from collections.abc import Callable
from typing import ParamSpec, TypeVar, cast

import numba

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def compiled(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile once per machine, and run without the GIL.

    Numba's disk cache only notices changes to the function's own file, so compiled functions
    that call each other belong in one file.
    """
    options = {"cache": True, "nogil": True, "error_model": "numpy"}
    return cast("Callable[Arguments, Result]", numba.njit(**options)(function))
