"""Warnings about a request, such as that its pattern is cut short, go to whoever made it."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from lifecore.text import redact

_MOST, _LONGEST = 5, 200  # Proxies refuse large headers.
_collected: ContextVar[list[str] | None] = ContextVar("collected", default=None)


def to_requester(otherwise: Callable[[str], None]) -> Callable[[str], None]:
    """Return a client's `notify`, which passes on only what no request is collecting."""

    def notify(message: str) -> None:
        if (collected := _collected.get()) is None:
            otherwise(message)
        elif len(collected) < _MOST and message not in collected:
            collected.append(message)

    return notify


@contextmanager
def collecting(into: list[str]) -> Iterator[None]:
    token = _collected.set(into)
    try:
        yield
    finally:
        _collected.reset(token)


def as_headers(collected: list[str]) -> dict[str, str]:
    texts = [redact(message)[:_LONGEST] for message in collected]
    return {"Lifectl-Warnings": json.dumps(texts)} if texts else {}
