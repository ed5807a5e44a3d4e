"""Counting what the step workers have done, in the log's metrics.

A thread does the writing, a few times a second at most, so no step waits for it or fails with it.
"""

import time
from collections import Counter, defaultdict, deque
from concurrent.futures import ThreadPoolExecutor

from lifeservice.store.connection.server import Server
from lifeservice.store.keys import PREFIX

KEY = PREFIX + "metrics"
_PAUSE_SECONDS = 0.25  # Each write costs the log server a sync of its disk.

_unsent: deque[tuple[Server, dict[str, int]]] = deque()
_sender = ThreadPoolExecutor(1, "work-done")


def add(log_server: Server, generations: int, cells: int) -> None:
    """Count generations of that many cells."""
    _unsent.append((log_server, {"generations": generations, "cell_updates": generations * cells}))
    _sender.submit(_send)


def _send() -> None:
    totals: defaultdict[Server, Counter[str]] = defaultdict(Counter)
    while _unsent:
        server, counts = _unsent.popleft()
        totals[server].update(counts)
    for server, total in totals.items():
        _increment(server, total)
        time.sleep(_PAUSE_SECONDS)


def _increment(server: Server, counts: Counter[str]) -> None:
    # Floats, since one step on the plane can overflow a 64-bit counter.
    server.batch(
        lambda pipe: [pipe.hincrbyfloat(KEY, name, float(n)) for name, n in counts.items()]
    )
