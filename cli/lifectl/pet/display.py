"""A display turns a snapshot of a pet into text.

Displays draw from plain JSON: feeding a pet must not wait for the rules and their models to load.
"""

import json
from collections.abc import Callable
from functools import partial

from lifectl.pet.pretty import pretty
from lifeservice import Snapshot

Display = Callable[[Snapshot], str]

EVENTS_IN_A_TURN = 4
"""At most. A display needs them all to tell what the last turn brought."""
STYLES = ("pretty", "naive")
_RAW_FIELDS = (
    "name",
    "version",
    "stage",
    "species",
    "age",
    "hunger",
    "waste",
    "boredom",
    "energy",
    "asleep",
    "cause",
)


def naive(snapshot: Snapshot) -> str:
    """Return the raw data on one line."""
    values = (snapshot.state[field] for field in _RAW_FIELDS)
    texts = (value if isinstance(value, str) else json.dumps(value) for value in values)
    return " ".join(f"{field}={text}" for field, text in zip(_RAW_FIELDS, texts, strict=True))


def display_for(style: str, *, in_game: bool = False) -> Display:
    return naive if style == "naive" else partial(pretty, in_game=in_game)


def render(snapshot: Snapshot) -> str:
    """Return how a pet looks when no style is asked for."""
    return pretty(snapshot)
