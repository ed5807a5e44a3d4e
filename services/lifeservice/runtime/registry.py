"""The installed simulations, found by entry point and loaded when first needed."""

from functools import cache
from importlib.metadata import entry_points

from lifeservice.errors import Failed
from lifeservice.runtime.simulation import Simulation

GROUP = "lifectl.simulations"


def installed_kinds() -> list[str]:
    return sorted(entry_points(group=GROUP).names)


@cache
def simulation_for(kind: str) -> Simulation:
    for entry in entry_points(group=GROUP, name=kind):
        simulation: Simulation = entry.load()
        return simulation
    raise Failed(f"This lifectl does not know what a {kind} is. Upgrade lifectl.")
