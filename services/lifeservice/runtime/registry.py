"""The installed simulations and projections, found by entry point and loaded when first needed."""

from functools import cache
from importlib.metadata import EntryPoint, entry_points
from typing import TypeVar

from lifecore.projection import Projection
from lifecore.text import escape_controls, quote
from lifeservice.errors import Failed
from lifeservice.runtime.simulation import Simulation
from lifeservice.runtime.upcasting import Upcasters

SIMULATIONS, PROJECTIONS = "lifectl.simulations", "lifectl.projections"

PlugIn = TypeVar("PlugIn")


class NotInstalled(Failed):
    """No package here provides a simulation or a projection of that name."""


def installed(group: str) -> dict[str, EntryPoint]:
    """Return a group's entry points by name. lifectl's own cannot be replaced."""
    found = sorted(
        entry_points(group=group), key=lambda each: each.module.startswith("lifeservice.")
    )
    return dict(sorted({each.name: each for each in found}.items(), key=lambda item: item[0]))


@cache
def simulation_for(kind: str) -> Simulation:
    """Return a kind's simulation, or raise `Failed` with why it cannot be had."""
    simulation = _load(SIMULATIONS, kind, Simulation)
    if fault := _fault(kind, simulation):
        raise Failed(f"The simulation {kind} failed to load: {fault}")
    return simulation


@cache
def projection_named(name: str) -> Projection:
    return _load(PROJECTIONS, name, Projection)


def upcasters_of(kind: str) -> Upcasters:
    """Return a kind's upcasters. Without its simulation, events are shown as they are stored."""
    try:
        return simulation_for(kind).upcasters
    except Failed:
        return {}


def _fault(kind: str, simulation: Simulation) -> str | None:
    """Return what does not fit together in a simulation, and how to mend it."""
    if (own_kind := simulation.decider.kind) != kind:
        return (
            f"its decider's kind is {quote(own_kind)}. Give it and the entry point the same name."
        )
    # Workers would take such a command for a newer release's, and leave it pending for good.
    for public in (each for each in simulation.commands.values() if isinstance(each, type)):
        schema = simulation.decider.commands.core_schema
        tag = getattr(public, "model_fields", {}).get("type")
        if schema["type"] == "tagged-union" and not (tag and tag.default in schema["choices"]):
            return f"its decider does not take {public.__name__}. Add it to `commands` there."
    return None


def _load(group: str, name: str, expected: type[PlugIn]) -> PlugIn:
    what = expected.__name__.lower()
    if (entry := installed(group).get(name)) is None:
        raise NotInstalled(
            f"The {what} {quote(name)} is not installed. Install its package beside lifectl, "
            "wherever workers run too."
        )
    try:
        if not name.replace("-", "_").isidentifier():
            raise ValueError("its name must be letters, digits, - and _")
        if not isinstance(loaded := entry.load(), expected):
            raise TypeError(f"{entry.value} is not a lifeservice.{expected.__name__}")
    except (Exception, SystemExit) as error:
        package = entry.dist.name if entry.dist else entry.module
        cause = escape_controls(" ".join(f"{type(error).__name__}: {error}".split()))
        raise Failed(
            f"The {what} {name} failed to load ({cause}). Mend or uninstall the package {package}."
        ) from error
    return loaded
