"""Progress bars for work whose phases count different things."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import Any

from lifectl.common.progress import progress_bar


@contextmanager
def phase_bars() -> Iterator[Callable[[Mapping[str, Any]], None]]:
    """Yield a function to call with `done`, `total` and `unit`. Each unit starts a new bar."""
    with ExitStack() as stack:
        bar_for = cache(lambda unit: stack.enter_context(progress_bar(unit)))
        yield lambda progress: bar_for(progress["unit"])(progress)
