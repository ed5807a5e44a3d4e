"""Pets as the runtime knows them."""

from lifecore.pet.decider import PET
from lifeservice.runtime.simulation import Simulation
from lifeservice.simulations.pets.commands import COMMANDS, STATE_VERSION

PETS = Simulation(PET, commands=COMMANDS, state_version=STATE_VERSION)
