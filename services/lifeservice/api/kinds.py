"""What a client needs to know of a simulation, loaded no sooner than it must be."""

from collections.abc import Mapping
from typing import NamedTuple

from lifeservice.runtime.commands import Encoder
from lifeservice.runtime.registry import simulation_for
from lifeservice.simulations.pets import commands as pets
from lifeservice.simulations.worlds import commands as worlds


class ClientSide(NamedTuple):
    commands: Mapping[str, Encoder]
    state_version: int


# The registry gives the same, but loading a decider would add half to the time of `pet feed`.
_BUILT_IN = {each.KIND: ClientSide(each.COMMANDS, each.STATE_VERSION) for each in (pets, worlds)}


def client_side(kind: str) -> ClientSide:
    if kind in _BUILT_IN:
        return _BUILT_IN[kind]
    simulation = simulation_for(kind)
    return ClientSide(simulation.commands, simulation.state_version)
