"""Worlds as the workers know them. What steps cells is loaded only by the workers that do."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from lifecore.world.decider import WORLD
from lifeservice.runtime.registry import Kind
from lifeservice.simulations.worlds.stepping.process import JOB, Stepping
from lifeservice.store.stores import Stores

if TYPE_CHECKING:
    from lifeservice.jobs.worker import Pause


def _work(stores: Stores, *arguments: object) -> Iterator["Pause"]:
    from lifeservice.simulations.worlds.stepping.job import work

    return work(stores, *arguments)


def _warm_up() -> None:
    """Load the compiled code that most steps use, so that the first is as quick as the rest."""
    import numpy as np

    import lifeservice.simulations.worlds.stepping.job  # noqa: F401
    from lifecore.life.cells.bitmap import Bitmap
    from lifecore.life.cells.dot_product import dot_product
    from lifecore.life.kernel.stepper import step
    from lifecore.life.rules.rule import LIFE

    words = step(Bitmap.from_array(np.ones((64, 64))), LIFE).words
    dot_product(words, np.frombuffer(words.tobytes(), np.uint64))


WORLDS = Kind(WORLD, Stepping(), {JOB: _work}, _warm_up)
