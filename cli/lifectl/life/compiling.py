"""Code is compiled at its first use: say why there is a wait, and keep that time out of ours."""

import threading
import time
from contextlib import ExitStack
from functools import cache

from lifecore.life.compiling import on_compile, while_compiler_busy
from lifectl.common.output import notice


@cache
def announce_compiling() -> None:
    """From now on, explain the wait for the first compilation."""
    on_compile(_announce)


@cache
def _announce() -> None:
    notice("Compiling for this processor. The result is kept for the next time.")


class Stopwatch:
    """Times `with` blocks, but stands still while any thread compiles or loads compiled code."""

    def __init__(self) -> None:
        self.seconds = 0.0
        self._since = 0.0
        self._holds = 0
        self._lock = threading.Lock()
        self._listening = ExitStack()

    def __enter__(self) -> None:
        busy = while_compiler_busy(lambda: self._hold(+1), lambda: self._hold(-1))
        self._listening.enter_context(busy)
        self._since = time.perf_counter()

    def __exit__(self, *_: object) -> None:
        self._hold(0)
        self._listening.close()

    def _hold(self, change: int) -> None:
        with self._lock:
            now = time.perf_counter()
            if not self._holds:
                self.seconds += now - self._since
            self._since, self._holds = now, self._holds + change
