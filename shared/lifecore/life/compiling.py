"""Hearing that code is being compiled or loaded. Listening imports nothing heavy."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

_told_of_compiling: list[Callable[[], None]] = []
_told_of_waits: list[tuple[Callable[[], None], Callable[[], None]]] = []


def on_compile(tell: Callable[[], None]) -> None:
    """Call `tell` from now on before anything is compiled. Loading from the cache is silent."""
    _told_of_compiling.append(tell)


@contextmanager
def while_compiler_busy(start: Callable[[], None], end: Callable[[], None]) -> Iterator[None]:
    """Call these, within the block, around each wait for code to be compiled or loaded.

    They are called on the thread that waits, and pairs of calls may nest.
    """
    _told_of_waits.append((start, end))
    try:
        yield
    finally:
        _told_of_waits.remove((start, end))


def tell_of_compiling() -> None:
    for tell in _told_of_compiling:
        tell()


@contextmanager
def telling_of_wait() -> Iterator[None]:
    with ExitStack() as stack:
        for start, end in tuple(_told_of_waits):
            start()
            stack.callback(end)
        yield
