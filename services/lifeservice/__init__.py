"""The log, its client, the workers and the private service.

The names here are the public API. Each is imported when it is first used, to keep start-up quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lifecore.errors import BadInput, LifectlError
    from lifeservice.api.client import Client
    from lifeservice.errors import Failed, NotFound, Refused, TimedOut, Unreachable
    from lifeservice.runtime.snapshot import Snapshot
    from lifeservice.simulations.worlds.queries.arrays import step

__all__ = [
    "BadInput",
    "Client",
    "Failed",
    "LifectlError",
    "NotFound",
    "Refused",
    "Snapshot",
    "TimedOut",
    "Unreachable",
    "step",
]

_MODULES = {
    "BadInput": "lifecore.errors",
    "LifectlError": "lifecore.errors",
    "Client": "lifeservice.api.client",
    "Snapshot": "lifeservice.runtime.snapshot",
    "step": "lifeservice.simulations.worlds.queries.arrays",
}


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES.get(name, "lifeservice.errors")), name)
