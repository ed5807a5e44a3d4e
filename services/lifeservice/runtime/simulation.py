"""What a simulation gives the runtime: its decider, and the hooks that it needs."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

from lifeservice.runtime.commands import PublicCommand
from lifeservice.runtime.upcasting import Upcasters
from lifeservice.runtime.waiting import OnProgress
from lifeservice.store.records import Head, Json, Rejection
from lifeservice.store.staging import Staging
from lifeservice.store.stores import Stores

if TYPE_CHECKING:
    from lifecore.decider import Decider, Frozen
    from lifeservice.jobs.worker import JobFunction

Frames = Callable[[Any, Any], Iterator[Json]]
"""Yields views from inside the long work that led from one state to the next."""


@dataclass(frozen=True)
class Completion:
    """The command that ends long work or reports on it, and any rejection for its sender."""

    command: "Frozen"
    rejection: Rejection | None = None


class ProcessManager(Protocol):
    """Carries out the long work that makes an entity busy, outside the log."""

    def poll(self, stores: Stores, head: Head, state: Any) -> Completion | None:
        """Start the work, or repair it, or say that it is over.

        Called several times a second while the entity is busy, perhaps by two workers at once.
        It runs where pets are fed, so it must be quick.
        """

    def abandon(self, head: Head, state: Any) -> "Frozen":
        """Return the command that ends the work when even `poll` keeps crashing."""


@dataclass(frozen=True)
class Simulation:
    """One kind of entity. Only the decider is required."""

    decider: "Decider[Any, Any, Any]"
    _: KW_ONLY
    commands: Mapping[str, PublicCommand] = field(default_factory=dict)
    """What users may send, by verb. "new" creates an entity."""
    state_version: int = 1
    """Raise it when `evolve`, `view` or the state changes, and cached states are folded again."""
    upcasters: Upcasters = field(default_factory=dict)

    # The rest is not public.
    ends_decision: Callable[[Any, Any], bool] = lambda *_: False
    """Whether an event belongs with the one that led to a state, so that no fork parts them."""
    process_manager: ProcessManager | None = None
    jobs: Mapping[str, "JobFunction"] = field(default_factory=dict)
    """What step workers may run for this kind. Each takes the stores, then the job's arguments."""
    warm_up: Callable[[], None] = lambda: None
    """Run once by each step worker before it takes jobs."""
    audit: Callable[[Stores, Head, OnProgress | None], Iterable[tuple[int, str]]] = lambda *_: ()
    """Redoes the long work, and yields each version whose record differs, with the difference."""
    frames: Callable[[Stores, Head, int], Frames] | None = None
    """Opens one replay's source of frames, which come every so many units of work."""
    on_delete: Callable[[Stores, Head], None] = lambda *_: None
    """Frees what a deleted entity has outside the log."""
    stage_fork: Callable[[Stores, Head, int, int | None], tuple[Staging, list[str]]] | None = None
    """Copies an entity up to a version or a generation. Returns that, and the copy's commands."""
