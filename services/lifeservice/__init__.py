"""The log, its client, the workers and the private service.

The names here are the public API. Each is imported when it is first used, to keep start-up quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from lifecore.errors import BadCommands, BadInput, LifectlError
    from lifeservice.api.client import Client
    from lifeservice.errors import Failed, NotFound, Refused, TimedOut, Unreachable
    from lifeservice.runtime.batches import Summary
    from lifeservice.runtime.commands import Command
    from lifeservice.runtime.snapshot import Entity, Snapshot
    from lifeservice.simulations.worlds.queries.arrays import step

_EXPORTS = {
    "lifecore.errors": "BadCommands BadInput LifectlError",
    "lifeservice.api.client": "Client",
    "lifeservice.errors": "Failed NotFound Refused TimedOut Unreachable",
    "lifeservice.runtime.batches": "Summary",
    "lifeservice.runtime.commands": "Command",
    "lifeservice.runtime.snapshot": "Entity Snapshot",
    "lifeservice.simulations.worlds.queries.arrays": "step",
}
__all__ = [
    "BadCommands",
    "BadInput",
    "Client",
    "Command",
    "Entity",
    "Failed",
    "LifectlError",
    "NotFound",
    "Refused",
    "Snapshot",
    "Summary",
    "TimedOut",
    "Unreachable",
    "step",
]


def __getattr__(name: str) -> object:
    for module, names in _EXPORTS.items():
        if name in names.split():
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
