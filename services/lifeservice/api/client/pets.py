"""The client's methods for pets."""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Unpack

from lifecore.names import canonical_name
from lifeservice.api import projections
from lifeservice.api.client.base import BaseClient, WriteOptions, timeout_seconds
from lifeservice.errors import Refused
from lifeservice.runtime.commands import NEW, Command
from lifeservice.runtime.feed import FeedReader, Filter, entity_events
from lifeservice.runtime.snapshot import Snapshot
from lifeservice.simulations.pets import commands as pets
from lifeservice.store.feed import Selection
from lifeservice.store.log import pages
from lifeservice.store.records import Head, Json
from lifeservice.store.subscriptions import Subscription


class PetMethods(BaseClient):
    def new_pet(
        self,
        name: str,
        *,
        preset: str = "classic",
        rules: pets.RulesSource | None = None,
        tick: pets.Duration | None = None,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Lay an egg. `rules` changes the preset, and `tick` makes it live in real time."""
        fields = {"preset": preset, "rules": rules, "tick": tick}
        return self._execute(Command(name, NEW, fields, pets.KIND), **options)

    def act(
        self, action: pets.Action, name: str | None = None, **options: Unpack[WriteOptions]
    ) -> Snapshot:
        """Have a pet, or the default pet, take an action."""
        return self._execute(Command(name, action, kind=pets.KIND), **options)

    def rebirth(
        self,
        name: str | None = None,
        *,
        preset: str | None = None,
        rules: pets.RulesSource | None = None,
        tick: pets.Duration | None = None,
        **options: Unpack[WriteOptions],
    ) -> Snapshot:
        """Lay a new egg for a dead pet: with its old rules, unless `preset` or `rules` is given."""
        fields = {"preset": preset, "rules": rules, "tick": tick}
        return self._execute(Command(name, "rebirth", fields, pets.KIND), **options)

    def default_pet(self) -> str:
        """Return LIFECTL_PET, else the only living pet, else the last to die, else a new egg."""
        return self._writer.default_pet()

    def hint(self, name: str | None = None) -> Json:
        """Search ahead for a pet's best next action."""
        from lifecore.pet.hint import hint
        from lifeservice.runtime.fold import current_state

        head = self._pet_head(name)
        pet = current_state(self.stores.log, head)
        if pet.stage == "dead":
            raise Refused(
                f"{head.name} is dead. Start again with a new egg: lifectl pet rebirth {head.name}"
            )
        return {"name": head.name, "version": head.version, **asdict(hint(pet))}

    def diary(self, name: str | None = None) -> Json:
        """Return a pet's lives as `entries` in words, and samples of its `needs` in the latest."""
        from lifecore.pet.lives.diary import diary

        head = self._pet_head(name)
        events = entity_events(self.stores.log, head, Filter(), lambda _: {})
        return {"name": head.name, "version": head.version, **diary(head.name, events)}

    def pet_stats(self, *, timeout: float | None = None) -> Json:
        """Return the hall of fame, once its projection has counted all that has happened."""
        from lifecore.pet.lives.hall_of_fame import totals

        log = self.stores.log
        for uids in pages(log.due(log.now())):  # A pet may have died while the service was down.
            self._session.up_to_date([h for h in log.heads_of(uids) if h.kind == pets.KIND])
        lives = projections.read_current(self._session, pets.LIVES, timeout_seconds(timeout))
        return totals(lives.values())

    def alerts(
        self, name: str | None = None, *, subscription: str | None = None, follow: bool = True
    ) -> Iterator[Json]:
        """Yield an alert when a need begins to warn, or the pet dies: in order, at least once.

        Its place is kept in the pet's own subscription, or in the one that is named.
        """
        from lifeservice.simulations.pets.alerts import alerts

        head = self._pet_head(name)
        place = canonical_name(subscription or f"pet-watch-{head.uid}")
        self._session.subscriptions.add(held := Subscription(self.stores.log.redis, place))
        wanted = Filter(Selection(head.uid))
        reader = FeedReader(self.stores, wanted, lambda _: {}, self._session.notify)
        return alerts(self.stores.log, head, reader, held, follow)

    def _pet_head(self, name: str | None) -> Head:
        return self._session.head(self.default_pet() if name is None else name, pets.KIND)
