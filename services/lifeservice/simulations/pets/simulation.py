"""Pets as the runtime knows them."""

from lifecore.pet.decider import PET
from lifecore.pet.turn import ends_turn
from lifeservice.runtime.simulation import Simulation
from lifeservice.simulations.pets.commands import COMMANDS, STATE_VERSION

PETS = Simulation(PET, commands=COMMANDS, state_version=STATE_VERSION, ends_decision=ends_turn)
