"""Pets as the runtime knows them."""

from lifecore.pet.decider import PET
from lifeservice.runtime.simulation import Simulation

PETS = Simulation(PET)
