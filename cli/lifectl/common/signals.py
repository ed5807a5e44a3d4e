"""Turn the signals that end or suspend a command into ordinary clean-up."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import FrameType

_CLEAN_UP_SECONDS = 10


class Terminated(SystemExit):
    """SIGTERM, SIGHUP or SIGQUIT, raised so that `finally` blocks run."""

    def __init__(self, number: int) -> None:
        self.signal_name, self.status = signal.Signals(number).name, 128 + number
        super().__init__(self.status)


def raise_on_termination() -> None:
    """From now on, raise Terminated for each signal that is not ignored, as under `nohup`."""
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _terminate)


def _terminate(number: int, _: FrameType | None) -> None:
    signal.alarm(_CLEAN_UP_SECONDS)  # Ends a clean-up that blocks, say on a pipe nobody reads.
    raise Terminated(number)


@contextmanager
def suspendable(enter: Callable[[], object], leave: Callable[[], None]) -> Iterator[None]:
    """Call `enter`, then `leave` however the block ends. Ctrl-Z leaves, and `fg` enters again."""

    def suspend(number: int, frame: FrameType | None) -> None:
        leave()
        if callable(outer):
            outer(number, frame)
        else:
            signal.raise_signal(signal.SIGSTOP)
        enter()

    outer = signal.signal(signal.SIGTSTP, suspend)
    try:
        enter()
        yield
    finally:
        leave()
        signal.signal(signal.SIGTSTP, outer)
