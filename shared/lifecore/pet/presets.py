"""The rule sets that come with the game."""

from collections.abc import Mapping

from lifecore.pet.rules import Rules

Table = Mapping[str, object]


def merge(base: Table, changes: Table) -> dict[str, object]:
    """Lay `changes` over `base`, key by key at every depth."""
    merged = dict(base)
    for key, new in changes.items():
        old = base.get(key)
        merged[key] = merge(old, new) if isinstance(old, dict) and isinstance(new, dict) else new
    return merged


_CLASSIC: Table = {
    "turn_seconds": 0,
    "hatch_age": 3,
    "evolve_age": 15,
    "lifespan": 80,
    "start_need": 1,
    "max_need": 12,
    "max_energy": 9,
    "care_wakes": False,
    "warn": {"need": 55, "critical": 80, "tired": 35},
    "commands": {
        "feed": {"hunger": -8},
        "clean": {"waste": -8},
        "play": {"boredom": -4, "energy": -2},
    },
    "species": {
        "basic": {"hunger": 1, "waste": 1, "boredom": 1, "energy": -1, "rest": 2},
        "fairy": {"hunger": 1, "waste": 1, "boredom": 0, "energy": -2, "rest": 2},
        "ghoul": {"hunger": 3, "waste": 1, "boredom": 0, "energy": -1, "rest": 2},
        "dragon": {"hunger": 2, "waste": 2, "boredom": 1, "energy": 1, "rest": 3},
        "dave": {"hunger": 1, "waste": 1, "boredom": 2, "energy": 0, "rest": 5},
    },
    "evolve": {
        "fairy": {"command": "play", "max": {"hunger": 50, "waste": 50, "boredom": 20}},
        "ghoul": {"command": "feed", "min": {"hunger": 90}, "shock": {"waste": 3}},
        "dragon": {
            "command": "feed",
            "min": {"hunger": 65, "energy": 90},
            "max": {"waste": 35, "boredom": 50},
        },
        "dave": {"command": "sleep", "min": {"boredom": 55, "energy": 65}},
    },
}

_EASY: Table = {
    "max_need": 20,
    "max_energy": 12,
    "care_wakes": True,
    "commands": {"feed": {"hunger": -14}, "clean": {"waste": -14}, "play": {"boredom": -10}},
    "evolve": {"fairy": {"max": {"boredom": 10}}},
}

_COMPANION: Table = {
    "turn_seconds": 600,
    "evolve_age": 144,
    "lifespan": 3024,
    "start_need": 36,
    "max_need": 432,
    "max_energy": 96,
    "care_wakes": True,
    "commands": {
        "feed": {"hunger": -288},
        "clean": {"waste": -288},
        "play": {"boredom": -216, "energy": -6},
    },
    "evolve": {"fairy": {"max": {"boredom": 1}}, "ghoul": {"shock": {"waste": 108}}},
}

PRESETS: Mapping[str, Rules] = {
    "classic": Rules.model_validate(_CLASSIC),
    "easy": Rules.model_validate(merge(_CLASSIC, _EASY)),
    "companion": Rules.model_validate(merge(_CLASSIC, _COMPANION)),
}
