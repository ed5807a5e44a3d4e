"""The `Simulation` record of worlds. What steps cells is loaded only by the workers that do."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lifecore.world.decider import WORLD
from lifeservice.runtime.simulation import Frames, Simulation
from lifeservice.runtime.waiting import OnProgress
from lifeservice.simulations.worlds.commands import COMMANDS, STATE_VERSION
from lifeservice.simulations.worlds.editing import board as edit_board
from lifeservice.simulations.worlds.editing.manager import WorldManager
from lifeservice.simulations.worlds.forking import stage_world_fork
from lifeservice.simulations.worlds.stepping.run_store import JOB, RunStore
from lifeservice.store.records import Head
from lifeservice.store.stores import Stores

if TYPE_CHECKING:
    from lifeservice.jobs.worker import Pause


def _work(stores: Stores, *arguments: object) -> Iterator["Pause"]:
    from lifeservice.simulations.worlds.stepping.job import work

    return work(stores, *arguments)


def _edit(stores: Stores, *arguments: object) -> None:
    from lifeservice.simulations.worlds.editing.job import work

    work(stores, *arguments)


def _warm_up() -> None:
    """Load the compiled code that most steps use, so that the first is as quick as the rest."""
    import numpy as np

    import lifeservice.simulations.worlds.editing.job
    import lifeservice.simulations.worlds.stepping.job  # noqa: F401
    from lifecore.life.cells.bitmap import Bitmap
    from lifecore.life.cells.dot_product import dot_product
    from lifecore.life.kernel.stepper import step
    from lifecore.life.rules.rule import LIFE

    block = Bitmap.from_array(np.ones((64, 64)))
    words = step(block, LIFE).window(block.box).words
    dot_product(words, np.frombuffer(words.tobytes(), np.uint64))


def _audit(stores: Stores, head: Head, on_progress: OnProgress | None) -> Iterator[tuple[int, str]]:
    from lifeservice.simulations.worlds.queries.audit import audit

    return audit(stores, head, on_progress)


def _frames(stores: Stores, head: Head, every: int) -> Frames:
    from lifeservice.simulations.worlds.queries.audit import frames

    return frames(stores, head, every)


def _forget(stores: Stores, head: Head) -> None:
    RunStore(stores.scratch, head.uid).forget()
    edit_board.EditBoard(stores.scratch, head.uid).clear()


WORLDS = Simulation(
    WORLD,
    commands=COMMANDS,
    state_version=STATE_VERSION,
    process_manager=WorldManager(),
    jobs={JOB: _work, edit_board.JOB: _edit},
    warm_up=_warm_up,
    audit=_audit,
    frames=_frames,
    on_delete=_forget,
    stage_fork=stage_world_fork,
)
