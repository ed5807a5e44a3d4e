"""What can be asked of a pet. Unlike an event, a command may be refused."""

from typing import ClassVar, Literal

from lifecore.decider import Frozen
from lifecore.pet.presets import PRESETS
from lifecore.pet.rules import Action, Rules


class Create(Frozen, frozen=True):
    type: Literal["Create"] = "Create"
    rules: Rules = PRESETS["classic"]


class Rebirth(Frozen, frozen=True):
    """Lay a new egg for a dead pet: under these rules, or else those of its last life."""

    type: Literal["Rebirth"] = "Rebirth"
    rules: Rules | None = None


class Move(Frozen, frozen=True):
    """A command that takes a turn."""

    action: ClassVar[Action]


class Feed(Move, frozen=True):
    type: Literal["Feed"] = "Feed"
    action = "feed"


class Clean(Move, frozen=True):
    type: Literal["Clean"] = "Clean"
    action = "clean"


class Play(Move, frozen=True):
    type: Literal["Play"] = "Play"
    action = "play"


class Sleep(Move, frozen=True):
    type: Literal["Sleep"] = "Sleep"
    action = "sleep"


class Wait(Move, frozen=True):
    type: Literal["Wait"] = "Wait"
    action = "wait"


class Pause(Frozen, frozen=True):
    type: Literal["Pause"] = "Pause"


class Resume(Frozen, frozen=True):
    type: Literal["Resume"] = "Resume"


Command = Create | Rebirth | Feed | Clean | Play | Sleep | Wait | Pause | Resume
