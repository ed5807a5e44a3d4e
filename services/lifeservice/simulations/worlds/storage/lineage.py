"""Reading a world's epochs and edits from its log, one event at a time. It loads no NumPy."""

from collections.abc import Iterator
from typing import TypeVar

from pydantic import ValidationError

from lifecore.decider import Frozen
from lifecore.world.edits import Change, SetRule
from lifecore.world.epochs import Epoch
from lifecore.world.events import Created, EditFinished, EditStarted
from lifecore.world.facts import Definition
from lifecore.world.state import World
from lifeservice.errors import Failed, NotFound
from lifeservice.store.log import Log

Event = TypeVar("Event", bound=Frozen)


class Lineage:
    """The epochs that lead to a world's state."""

    def __init__(self, log: Log, uid: str, world: World) -> None:
        self._log, self._uid, self._world = log, uid, world
        self._epochs = {1: Epoch(start=world.first), world.epoch.version: world.epoch}
        self._definitions = {world.epoch.rule_version: world.definition}

    def epoch_at(self, generation: int) -> Epoch:
        """Return the epoch of a generation, after the last edit at it that still stands."""
        epoch = self._world.epoch
        while epoch.start.generation > generation:
            epoch = self._epoch(epoch.toward(generation))
        return epoch

    def back_from(self, epoch: Epoch, generation: int) -> Iterator[tuple[Epoch, int]]:
        """Yield that place, and then each ancestor with the generation at which it was edited."""
        yield epoch, generation
        while epoch.ancestors:
            epoch, generation = self._epoch(epoch.ancestors[0].version), epoch.start.generation
            yield epoch, generation

    def edit(self, epoch: Epoch) -> Change:
        """Return the edit that opened an epoch."""
        edit = self._event(epoch.edit_version, EditStarted).edit
        assert isinstance(edit, Change)
        return edit

    def definition(self, epoch: Epoch) -> Definition:
        """Return the world's definition with an epoch's rule."""
        if (version := epoch.rule_version) not in self._definitions:
            rule = self._event(version, EditStarted).edit if version > 1 else self.created()
            assert isinstance(rule, SetRule | Created)
            self._definitions[version] = self._world.definition.under(rule)
        return self._definitions[version]

    def created(self) -> Created:
        return self._event(1, Created)

    def _epoch(self, version: int) -> Epoch:
        if version not in self._epochs:
            self._epochs[version] = self._event(version, EditFinished).epoch
        return self._epochs[version]

    def _event(self, version: int, model: type[Event]) -> Event:
        stored = next(self._log.events(self._uid, version - 1, version), None)
        if stored is None and self._log.head(self._uid) is None:
            raise NotFound("The world has been deleted.")
        try:
            return model.model_validate_json(stored.event if stored else "")
        except ValidationError:
            raise Failed(
                f"Version {version} of the world is missing or damaged. Restore a backup."
            ) from None
