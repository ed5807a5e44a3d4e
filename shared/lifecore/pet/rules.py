"""The numbers of the game. A pet's first event holds them all, so this is a storage format."""

from typing import Annotated, Final, Literal, Self

from pydantic import Field, model_validator

from lifecore.decider import Frozen

Need = Literal["hunger", "waste", "boredom"]
Care = Literal["feed", "clean", "play"]
Action = Literal[Care, "sleep", "wait"]
Species = Literal["basic", "fairy", "ghoul", "dragon", "dave"]

NEED_MET_BY: Final[dict[Care, Need]] = {"feed": "hunger", "clean": "waste", "play": "boredom"}

MAX_AMOUNT = 10**15  # still exact for JSON readers that hold numbers as doubles
MIN_TURN_SECONDS = 0.01
MAX_TURN_SECONDS = 365 * 86_400

Amount = Annotated[int, Field(strict=True, ge=-MAX_AMOUNT, le=MAX_AMOUNT)]
Count = Annotated[int, Field(strict=True, ge=0, le=MAX_AMOUNT)]
Positive = Annotated[int, Field(strict=True, ge=1, le=MAX_AMOUNT)]
Percent = Annotated[int, Field(strict=True, ge=0, le=100)]


class Change(Frozen, frozen=True):
    hunger: Amount = 0
    waste: Amount = 0
    boredom: Amount = 0
    energy: Amount = 0


class Rates(Frozen, frozen=True):
    """The change in one turn. Energy changes by `energy` awake and by `rest` asleep."""

    hunger: Amount
    waste: Amount
    boredom: Amount
    energy: Amount
    rest: Amount


class AtLeast(Frozen, frozen=True):
    hunger: Percent = 0
    waste: Percent = 0
    boredom: Percent = 0
    energy: Percent = 0


class AtMost(Frozen, frozen=True):
    hunger: Percent = 100
    waste: Percent = 100
    boredom: Percent = 100
    energy: Percent = 100


class Evolution(Frozen, frozen=True):
    """A grown basic pet evolves when `command` finds its stats within these bounds."""

    command: Action
    min: AtLeast = AtLeast()
    max: AtMost = AtMost()
    shock: Change = Change()

    @model_validator(mode="after")
    def _can_happen(self) -> Self:
        for (stat, least), (_, most) in zip(self.min, self.max, strict=True):
            if least > most:
                raise ValueError(f"min.{stat} ({least}) must not be above max.{stat} ({most})")
        return self


class Thresholds(Frozen, frozen=True):
    need: Percent
    critical: Percent
    tired: Percent


class CareTable(Frozen, frozen=True):
    feed: Change
    clean: Change
    play: Change


class SpeciesTable(Frozen, frozen=True):
    basic: Rates
    fairy: Rates
    ghoul: Rates
    dragon: Rates
    dave: Rates


class EvolutionTable(Frozen, frozen=True):
    fairy: Evolution
    ghoul: Evolution
    dragon: Evolution
    dave: Evolution


class Rules(Frozen, frozen=True):
    turn_seconds: Annotated[
        float, Field(strict=True, ge=0, le=MAX_TURN_SECONDS, allow_inf_nan=False)
    ]
    hatch_age: Positive
    evolve_age: Count
    lifespan: Positive
    start_need: Count
    max_need: Positive
    max_energy: Positive
    care_wakes: Annotated[bool, Field(strict=True)]
    warn: Thresholds
    commands: CareTable
    species: SpeciesTable
    evolve: EvolutionTable

    def __hash__(self) -> int:
        """Hash cheaply: rules key a cache at every turn, and hashing every table is slow."""
        return self.lifespan

    @property
    def turn_ms(self) -> int:
        """Return the length of a turn in real time; 0 when only commands pass turns."""
        return round(self.turn_seconds * 1000)

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        if 0 < self.turn_seconds < MIN_TURN_SECONDS:
            raise ValueError(
                f"turn_seconds ({self.turn_seconds:g}) must be at least {MIN_TURN_SECONDS}, "
                "or 0 for a pet with no clock"
            )
        if self.lifespan <= self.hatch_age:
            raise ValueError(
                f"lifespan ({self.lifespan}) must be above hatch_age ({self.hatch_age})"
            )
        if self.max_need <= self.start_need:
            raise ValueError(
                f"max_need ({self.max_need}) must be above start_need ({self.start_need})"
            )
        return self
