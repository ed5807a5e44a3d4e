"""The ways to divide a round into tasks. `base` has the interface, and each other file one way."""

from typing import Any

from lifecore.world.state import World
from lifeservice.simulations.worlds.stepping.decompositions.base import Decomposition
from lifeservice.simulations.worlds.stepping.decompositions.blocks import InBlocks
from lifeservice.simulations.worlds.stepping.decompositions.saving import Saving
from lifeservice.simulations.worlds.stepping.decompositions.slices import InSlices
from lifeservice.simulations.worlds.stepping.decompositions.whole import Undivided
from lifeservice.simulations.worlds.stepping.rounds import Blocks, Save, Slices, Whole
from lifeservice.simulations.worlds.stepping.run import Run
from lifeservice.store.stores import Stores

_BY_ROUND: dict[type, type[Decomposition[Any]]] = {
    Whole: Undivided,
    Slices: InSlices,
    Blocks: InBlocks,
    Save: Saving,
}


def decomposition_of(stores: Stores, uid: str, world: World, run: Run) -> Decomposition[Any]:
    """Return what carries out the run's round."""
    return _BY_ROUND[type(run.round)](stores, uid, world, run, run.round)
