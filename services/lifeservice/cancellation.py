"""Cancelling a blocking call from another thread. Whatever waits or computes at length checks."""

from contextvars import ContextVar
from threading import Event

from lifeservice.errors import Unreachable

cancelled: ContextVar[Event | None] = ContextVar("cancelled", default=None)
"""Set, in a call's context, to an event that ends the call."""


class Closed(Unreachable):
    """The call was cancelled, or another thread closed the client."""


def is_cancelled() -> bool:
    event = cancelled.get()
    return event is not None and event.is_set()


def check_cancelled() -> None:
    if is_cancelled():
        raise Closed("The call was cancelled.")
