"""Numba compiles on first use: say why there is a wait, and keep that time out of ours."""

import threading
import time
from collections.abc import Callable
from functools import cache

import numpy.ma  # noqa: F401 (Numba would import it during the first call, which is timed)
from numba.core import event

from lifectl.common.output import notice


class _Hook(event.Listener):  # type: ignore[misc]
    def __init__(self, tell: Callable[[int], None]) -> None:
        self._tell = tell

    def on_start(self, _: object) -> None:
        self._tell(+1)

    def on_end(self, _: object) -> None:
        self._tell(-1)


@cache
def announce_compiling() -> None:
    """From now on, explain the first compilation. Code loaded from disk runs no pass."""
    event.register("numba:run_pass", _Hook(lambda _: _announce()))


@cache
def _announce() -> None:
    notice("Compiling for this processor. The result is kept, so this wait comes only once.")


class Stopwatch:
    """Times `with` blocks, but stands still while any thread compiles or loads compiled code."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._since = 0.0
        self._holds = 0
        self._lock = threading.Lock()
        self._hook = _Hook(self._hold)

    def __enter__(self) -> None:
        event.register("numba:compiler_lock", self._hook)
        self._since = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self._hold(0)
        event.unregister("numba:compiler_lock", self._hook)

    def _hold(self, change: int) -> None:
        with self._lock:
            now = time.perf_counter()
            if not self._holds:
                self.seconds += now - self._since
            self._since, self._holds = now, self._holds + change
