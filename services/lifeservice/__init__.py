"""The log, its client, the workers and the private service.

The names here are the public API. Each is imported when it is first used, to keep start-up quick.
"""

from importlib import import_module

TYPE_CHECKING = False  # `lifectl pet prompt` has no time to import `typing`.
if TYPE_CHECKING:
    from lifecore.decider import Decider, Frozen, Refusal, one_of
    from lifecore.errors import BadCommands, BadInput, LifectlError
    from lifecore.projection import Projection
    from lifecore.testing import given
    from lifeservice.api.async_client import AsyncClient
    from lifeservice.api.client import Client
    from lifeservice.errors import Conflict, Failed, NotFound, Refused, TimedOut, Unreachable
    from lifeservice.runtime.batches import Summary
    from lifeservice.runtime.commands import Command
    from lifeservice.runtime.simulation import Simulation
    from lifeservice.runtime.snapshot import Entity, Snapshot
    from lifeservice.simulations.worlds.queries.arrays import step
    from lifeservice.simulations.worlds.queries.pattern import Pattern

_EXPORTS = {
    "lifecore.decider": "Decider Frozen Refusal one_of",
    "lifecore.projection": "Projection",
    "lifecore.testing": "given",
    "lifeservice.api.async_client": "AsyncClient",
    "lifeservice.runtime.simulation": "Simulation",
    "lifecore.errors": "BadCommands BadInput LifectlError",
    "lifeservice.api.client": "Client",
    "lifeservice.errors": "Conflict Failed NotFound Refused TimedOut Unreachable",
    "lifeservice.runtime.batches": "Summary",
    "lifeservice.runtime.commands": "Command",
    "lifeservice.runtime.snapshot": "Entity Snapshot",
    "lifeservice.simulations.worlds.queries.arrays": "step",
    "lifeservice.simulations.worlds.queries.pattern": "Pattern",
}
__all__ = [
    "AsyncClient",
    "BadCommands",
    "BadInput",
    "Client",
    "Command",
    "Conflict",
    "Decider",
    "Entity",
    "Failed",
    "Frozen",
    "LifectlError",
    "NotFound",
    "Pattern",
    "Projection",
    "Refusal",
    "Refused",
    "Simulation",
    "Snapshot",
    "Summary",
    "TimedOut",
    "Unreachable",
    "given",
    "one_of",
    "step",
]


def __getattr__(name: str) -> object:
    for module, names in _EXPORTS.items():
        if name in names.split():
            return getattr(import_module(module), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
