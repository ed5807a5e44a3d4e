"""A world at one moment. It is only ever derived from events, so its shape is free to change."""

from dataclasses import asdict
from typing import Any

from lifecore.decider import Frozen
from lifecore.life.cycle import Cycle
from lifecore.world.facts import Definition, GenerationSummary


class Running(Frozen, frozen=True):
    """A step under way, from generation `start` to `goal` at most."""

    number: int
    start: int
    goal: int
    until_stable: bool = False


class World(Frozen, frozen=True):
    """A world's state. `now` stays at the running step's start until it finishes."""

    definition: Definition
    first: GenerationSummary
    now: GenerationSummary
    repeat: Cycle | None = None
    steps: int = 0
    running: Running | None = None
    last_cancelled: int = 0


def view(world: World, at: GenerationSummary | None = None) -> dict[str, Any]:
    """Return the world as clients are shown it, now or at another generation."""
    summary = at or world.now
    repeat = world.repeat if summary == world.now else None
    return {
        "generation": summary.generation,
        "population": summary.population,
        "rule": world.definition.rule,
        "topology": world.definition.topology.name,
        "width": summary.width,
        "height": summary.height,
        "digest": summary.digest,
        "seed": world.definition.seed,
        **(asdict(repeat) if repeat else dict.fromkeys(("period", "dx", "dy"))),
        "running": world.running is not None,
    }
