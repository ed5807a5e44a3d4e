"""The client's methods for pets."""

from dataclasses import asdict
from typing import Unpack

from lifeservice.api.client.base import BaseClient, WriteOptions
from lifeservice.errors import Refused
from lifeservice.runtime.commands import NEW, Command
from lifeservice.runtime.snapshot import Snapshot
from lifeservice.simulations.pets import commands as pets
from lifeservice.store.records import Json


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

    def default_pet(self) -> str:
        """Return LIFECTL_PET, else the only living pet, else the last to die, else a new egg."""
        return self._writer.default_pet()

    def hint(self, name: str | None = None) -> Json:
        """Search ahead for a pet's best next action."""
        from lifecore.pet.hint import hint
        from lifeservice.runtime.fold import current_state

        head = self._session.head(self.default_pet() if name is None else name, pets.KIND)
        pet = current_state(self.stores.log, head)
        if pet.stage == "dead":
            raise Refused(f"{head.name} is dead. Start again with a new egg: lifectl pet new NAME")
        return {"name": head.name, "version": head.version, **asdict(hint(pet))}
