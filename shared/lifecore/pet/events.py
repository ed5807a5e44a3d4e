"""What can happen to a pet.

Events are the storage format, for ever: never rename or remove a field, or change its meaning.
Each holds the outcome of a decision, not its inputs, so reading one back needs no game rules.
Times are milliseconds since the Unix epoch.
"""

from typing import Literal

from lifecore.decider import Frozen
from lifecore.pet.rules import Action, Care, Rules, Species
from lifecore.pet.state import Cause


class Fact(Frozen, frozen=True):
    type: str
    v: Literal[1] = 1


class Created(Fact, frozen=True):
    """An egg was laid. It holds its rules, so retuning a preset never changes a stored life."""

    type: Literal["Created"] = "Created"
    rules: Rules
    next_turn_at: int | None = None


class Turn(Fact, frozen=True):
    """The pet is a turn older, and each stat has changed by this much. One a turn."""

    hunger: int
    waste: int
    boredom: int
    energy: int


class Warmed(Turn, frozen=True):
    type: Literal["Warmed"] = "Warmed"
    care: Care


class Fed(Turn, frozen=True):
    type: Literal["Fed"] = "Fed"


class Cleaned(Turn, frozen=True):
    type: Literal["Cleaned"] = "Cleaned"


class Played(Turn, frozen=True):
    type: Literal["Played"] = "Played"


class PutToBed(Turn, frozen=True):
    type: Literal["PutToBed"] = "PutToBed"


class Waited(Turn, frozen=True):
    """A turn passed with no care. `next_turn_at` is set only if the clock played it."""

    type: Literal["Waited"] = "Waited"
    next_turn_at: int | None = None


class SleptThrough(Turn, frozen=True):
    """The pet slept through a turn. `next_turn_at` is as in Waited."""

    type: Literal["SleptThrough"] = "SleptThrough"
    action: Action
    next_turn_at: int | None = None


class Hatched(Fact, frozen=True):
    type: Literal["Hatched"] = "Hatched"


class Evolved(Fact, frozen=True):
    type: Literal["Evolved"] = "Evolved"
    species: Species


class FellAsleep(Fact, frozen=True):
    type: Literal["FellAsleep"] = "FellAsleep"


class Woke(Fact, frozen=True):
    type: Literal["Woke"] = "Woke"


class Died(Fact, frozen=True):
    type: Literal["Died"] = "Died"
    cause: Cause


class Reborn(Fact, frozen=True):
    """A dead pet is an egg again, one generation on. The fields are as in Created."""

    type: Literal["Reborn"] = "Reborn"
    rules: Rules
    next_turn_at: int | None = None


class Paused(Fact, frozen=True):
    type: Literal["Paused"] = "Paused"
    at: int


class Resumed(Fact, frozen=True):
    type: Literal["Resumed"] = "Resumed"
    next_turn_at: int


Event = (
    Created
    | Warmed
    | Fed
    | Cleaned
    | Played
    | PutToBed
    | Waited
    | SleptThrough
    | Hatched
    | Evolved
    | FellAsleep
    | Woke
    | Died
    | Reborn
    | Paused
    | Resumed
)
