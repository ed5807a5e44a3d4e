"""The `Simulation` record of searches. What runs soups is loaded only by the workers that do."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lifecore.search.decider import SEARCH
from lifeservice.runtime.simulation import Simulation
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.searches.commands import COMMANDS
from lifeservice.simulations.searches.manager import RunManager
from lifeservice.simulations.searches.rounds import JOB, SearchBoard
from lifeservice.store.records import Head
from lifeservice.store.stores import Stores

if TYPE_CHECKING:
    from lifeservice.jobs.worker import Pause


def _work(stores: Stores, *arguments: object) -> Iterator["Pause"]:
    from lifeservice.simulations.searches.job import work

    return work(stores, *arguments)


def _warm_up() -> None:
    """Load the job and LLVM, so that a worker which cannot run soups says so as it starts."""
    import lifeservice.simulations.searches.job  # noqa: F401
    from lifecore.life.kernel.sweep import native_lanes

    native_lanes()


def _audit(stores: Stores, head: Head, on_progress: OnProgress | None) -> Iterator[tuple[int, str]]:
    from lifeservice.simulations.searches.audit import audit

    return audit(stores, head, on_progress)


def _forget(stores: Stores, head: Head) -> None:
    SearchBoard(stores.scratch, head.uid).clear()


SEARCHES = Simulation(
    SEARCH,
    commands=COMMANDS,
    process_manager=RunManager(),
    jobs={JOB: _work},
    warm_up=_warm_up,
    audit=_audit,
    on_delete=_forget,
)
