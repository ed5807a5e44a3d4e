"""A world at one moment. It is only ever derived from events, so its shape is free to change."""

from dataclasses import asdict
from typing import Any

from lifecore.decider import Frozen
from lifecore.world.edits import AnyEdit
from lifecore.world.epochs import Place
from lifecore.world.facts import Definition, GenerationSummary, StoredRule, optional


class Running(Frozen, frozen=True):
    """A step under way, from generation `start` of an epoch to `goal` at most."""

    number: int
    start: int
    goal: int
    until_stable: bool = False
    until_settled: bool = optional(False)
    epoch: str = optional("")


class World(Place, frozen=True):
    """A world's state. `now` stays as it was until a step or an edit has finished.

    `definition` has the present rule, and `first` is the generation that the world was made with.
    """

    definition: Definition
    first: GenerationSummary
    version: int = 1
    steps: int = 0
    running: Running | None = None
    editing: AnyEdit | None = None
    busy_since: int = 0
    """The version at which the latest step or edit started."""
    last_cancelled: int = 0

    @property
    def busy(self) -> bool:
        return bool(self.running or self.editing)

    def place(self) -> Place:
        return Place(epoch=self.epoch, now=self.now, repeat=self.repeat, previous=self.previous)


def view(
    world: World, at: GenerationSummary | None = None, rule: StoredRule | None = None
) -> dict[str, Any]:
    """Return the world as clients are shown it: now, or at another generation with its rule."""
    summary, rule = at or world.now, rule or world.definition
    repeat = world.repeat if summary == world.now else None
    return {
        "generation": summary.generation,
        "population": summary.population,
        "rule": rule.rule,
        "states": rule.states,
        "topology": world.definition.topology.name,
        "width": summary.width,
        "height": summary.height,
        "digest": summary.digest,
        "seed": world.definition.seed,
        **(asdict(repeat) if repeat else dict.fromkeys(("period", "dx", "dy"))),
        "running": world.running is not None,
    }
