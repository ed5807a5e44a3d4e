"""What can be asked of a pet. Unlike an event, a command may be refused."""

from typing import Literal

from lifecore.decider import Frozen
from lifecore.pet.presets import PRESETS
from lifecore.pet.rules import Rules


class Create(Frozen, frozen=True):
    type: Literal["Create"] = "Create"
    rules: Rules = PRESETS["classic"]


class Rebirth(Frozen, frozen=True):
    """Lay a new egg for a dead pet: under these rules, or else those of its last life."""

    type: Literal["Rebirth"] = "Rebirth"
    rules: Rules | None = None
    turn_seconds: float | None = None
    """A new tick for the rules of its last life."""


class Feed(Frozen, frozen=True):
    type: Literal["Feed"] = "Feed"


class Clean(Frozen, frozen=True):
    type: Literal["Clean"] = "Clean"


class Play(Frozen, frozen=True):
    type: Literal["Play"] = "Play"


class Sleep(Frozen, frozen=True):
    type: Literal["Sleep"] = "Sleep"


class Wait(Frozen, frozen=True):
    type: Literal["Wait"] = "Wait"


class Pause(Frozen, frozen=True):
    type: Literal["Pause"] = "Pause"


class Resume(Frozen, frozen=True):
    type: Literal["Resume"] = "Resume"


Command = Create | Rebirth | Feed | Clean | Play | Sleep | Wait | Pause | Resume
