"""Epochs: the stretches of a world's history between edits.

An edit changes the cells but not the generation, so a generation alone does not name a grid. An
epoch and a generation do. Epochs form a tree, since an undo goes back to an earlier one, and each
names some of its ancestors by their events' versions. So the state stays small, and the log can be
searched without being read from the start.
"""

import hashlib
from typing import NamedTuple

from lifecore.decider import Frozen
from lifecore.life.cycle import Cycle
from lifecore.world.edits import Change, SetRule
from lifecore.world.facts import GenerationSummary


class Ancestor(NamedTuple):
    edits: int
    version: int
    generation: int


class Epoch(Frozen, frozen=True):
    """A world's first epoch has only its `start`."""

    start: GenerationSummary
    id: str = ""
    """A hash of the edits that lead here. Cells that are cached under it can never be stale."""
    edits: int = 0
    """How many they are."""
    version: int = 1
    """The version of the event that opened it."""
    edit_version: int = 1
    """The version of the event that holds its edit."""
    rule_version: int = 1
    """The version of the event that holds its rule."""
    ancestors: tuple[Ancestor, ...] = ()
    """The parent, then ever more distant ones, as in a skip list. The last is the first epoch."""

    def next_id(self, generation: int, edit: Change) -> str:
        """Return the id of the epoch that this edit opens."""
        text = f"{self.id} {generation} {edit.model_dump_json()}"
        return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()

    def child(
        self, edit: Change, edit_version: int, version: int, start: GenerationSummary
    ) -> "Epoch":
        # An ancestor whose number is a multiple of 2^k stays listed for 2^k edits.
        kept = (
            each
            for each in self.ancestors
            if not each.edits or self.edits - each.edits < each.edits & -each.edits
        )
        return Epoch(
            start=start,
            id=self.next_id(start.generation, edit),
            edits=self.edits + 1,
            version=version,
            edit_version=edit_version,
            rule_version=edit_version if isinstance(edit, SetRule) else self.rule_version,
            ancestors=(Ancestor(self.edits, self.version, self.start.generation), *kept),
        )

    def toward(self, generation: int) -> int:
        """Return the version of the next ancestor to read, to find an earlier generation."""
        later = [each for each in self.ancestors if each.generation > generation]
        return (later[-1] if later else self.ancestors[0]).version


class Place(Frozen, frozen=True):
    """Where a world is in its history: all that an undo puts back, but for the rule."""

    epoch: Epoch
    now: GenerationSummary
    repeat: Cycle | None = None
    previous: int = 0
    """The version just before the latest edit or step that still stands, or 0 if none does."""
