"""The simulations this service runs. To add one, give it a `Kind` and a line in `LOADERS`."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

from lifeservice.errors import Failed
from lifeservice.store.records import Head, Json, Problem

if TYPE_CHECKING:
    from lifecore.decider import Decider, Frozen
    from lifeservice.jobs.worker import JobFunction
    from lifeservice.store.stores import Stores


@dataclass(frozen=True)
class Conclusion:
    """The command that ends long work, and what to tell its sender if the work went wrong."""

    command: "Frozen"
    problem: Problem | None = None


class Process(Protocol):
    """Carries out the long work that makes an entity busy, outside the log."""

    def poll(self, stores: "Stores", head: Head, state: Any) -> Conclusion | None:
        """Start the work, or repair it, or say that it is over.

        Called several times a second while the entity is busy, perhaps by two workers at once.
        It runs where pets are fed, so it must be quick.
        """

    def abandon(self, head: Head, state: Any) -> "Frozen":
        """The command that ends the work when even `poll` keeps crashing."""

    def audit(self, stores: "Stores", head: Head) -> Iterator[tuple[int, str]]:
        """Redo the work, and yield each version whose record differs, with the difference."""

    def frames(
        self, stores: "Stores", head: Head, before: Any, after: Any, every: int
    ) -> Iterator[Json]:
        """Views from inside the work that led from one state to the next."""


@dataclass(frozen=True)
class Kind:
    decider: "Decider[Any, Any, Any]"
    process: Process | None = None
    jobs: Mapping[str, "JobFunction"] = field(default_factory=dict)
    """What step workers may run for this kind. Each takes the stores, then the job's arguments."""
    warm_up: Callable[[], None] = lambda: None
    """Run once by each step worker before it takes jobs."""


def _pet() -> Kind:
    from lifecore.pet.decider import PET

    return Kind(PET)


def _world() -> Kind:
    from lifeservice.simulations.worlds.simulation import WORLDS

    return WORLDS


# Loaded on demand: a client that only sends commands needs no decider.
LOADERS: dict[str, Callable[[], Kind]] = {"pet": _pet, "world": _world}


@cache
def kind_named(name: str) -> Kind:
    if name not in LOADERS:
        raise Failed(f"This lifectl does not know what a {name} is. Upgrade lifectl.")
    return LOADERS[name]()
