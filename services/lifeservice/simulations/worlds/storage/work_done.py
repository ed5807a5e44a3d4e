"""Totals of what the step workers have done. They are in scratch, and start again if it is lost."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

from lifeservice.store.connection.server import Server
from lifeservice.store.keys import PREFIX

_KEY = PREFIX + "stepped"
_sender = ThreadPoolExecutor(1, "work-done")


def add(scratch: Server, generations: int, cells: int) -> None:
    """Count generations of that many cells. No step waits for this, or fails with it."""
    # Floats, since one step on the plane can overflow a 64-bit counter.
    _sender.submit(
        scratch.batch,
        lambda pipe: (
            pipe.hincrbyfloat(_KEY, "generations", float(generations)),
            pipe.hincrbyfloat(_KEY, "cell_updates", float(generations * cells)),
        ),
    )


def totals(scratch: Server) -> tuple[float, float]:
    """Return the generations and the cell updates so far."""
    stored: Any = scratch.hmget(_KEY, ["generations", "cell_updates"])
    return float(stored[0] or 0), float(stored[1] or 0)
