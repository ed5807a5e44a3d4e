"""How long work is stopped: it calls `check_stop` between bounded pieces, and that may raise."""

from collections.abc import Callable

CheckStop = Callable[[], None]


def never_stop() -> None:
    """Let the work go on."""
