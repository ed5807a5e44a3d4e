"""Change the terminal for a while, and always leave it as it was found."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType


def is_capable() -> bool:
    """Whether stdout is a terminal that understands colour and cursor codes."""
    return sys.stdout.isatty() and os.getenv("TERM") != "dumb"


@contextmanager
def borrowed(take: Callable[[], object], give_back: Callable[[], None]) -> Iterator[None]:
    """`give_back` runs however the block ends, and for the length of a Ctrl-Z. These can nest."""

    def suspend(number: int, frame: FrameType | None) -> None:
        give_back()
        if callable(outer := before[signal.SIGTSTP]):
            outer(number, frame)
        else:
            signal.raise_signal(signal.SIGSTOP)
        take()

    def leave(number: int, _: FrameType | None) -> None:
        sys.exit(128 + number)

    handlers = {signal.SIGTSTP: suspend, signal.SIGTERM: leave, signal.SIGQUIT: leave}
    before = {number: signal.signal(number, handler) for number, handler in handlers.items()}
    try:
        take()
        yield
    finally:
        give_back()
        for number, handler in before.items():
            signal.signal(number, handler)
