"""A pet's public commands. Feeding must start quickly, so only `new` loads the rules."""

import json
from collections.abc import Hashable, Mapping
from datetime import timedelta
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

from lifecore.errors import BadInput
from lifecore.pet import ACTIONS
from lifecore.quantities import parse_seconds
from lifecore.text import escape_controls
from lifeservice.files import read_file
from lifeservice.runtime.commands import NEW, Context, Encoded, Encoder
from lifeservice.store.records import to_json
from lifeservice.store.staging import Staging

Action = Literal["feed", "clean", "play", "sleep", "wait", "pause", "resume"]
RulesSource = Path | bytes | Mapping[str, object]
Duration = float | timedelta | str

KIND = "pet"
STATE_VERSION = 2
LIVES = "pet-lives"
"""The name of the hall of fame's projection."""


def new(
    context: Context,
    preset: str = "classic",
    rules: RulesSource | str | None = None,
    tick: Duration | None = None,
) -> Encoded:
    """Lay an egg."""
    from lifecore.pet.rules_file import MAX_RULES_BYTES

    source, tick_name = "The rules", "--tick" if context.read_file else "tick"
    if isinstance(rules, str) and context.read_file:
        source = "stdin" if rules == "-" else escape_controls(rules)
        rules = context.read_file(rules, MAX_RULES_BYTES)
    elif isinstance(rules, Path):
        source, rules = escape_controls(str(rules)), read_file(rules, MAX_RULES_BYTES)
    if not isinstance(rules, bytes | Mapping | None):
        raise BadInput("The rules must be a dict, the Path of a TOML file, or its bytes.")
    if isinstance(tick, str):
        tick = parse_seconds(tick, tick_name)
    seconds = tick.total_seconds() if isinstance(tick, timedelta) else tick
    # A file that makes many pets mostly gives them the same rules.
    create = (
        _create
        if isinstance(rules, Hashable) and isinstance(seconds, Hashable)
        else _create.__wrapped__
    )
    return create(str(preset), rules, seconds, source, tick_name)


@lru_cache(maxsize=64, typed=True)
def _create(preset: str, rules: Any, seconds: float | None, source: str, tick_name: str) -> Encoded:
    from lifecore.pet.rules_file import create_command

    command = create_command(preset, rules, seconds, file_name=source, tick_name=tick_name)
    return Encoded(to_json(command), stage=Staging)


def rebirth(
    context: Context,
    preset: str | None = None,
    rules: RulesSource | str | None = None,
    tick: Duration | None = None,
) -> Encoded:
    """Lay a new egg for a dead pet."""
    fields = json.loads(new(context, preset or "classic", rules, tick).text)
    if preset is None and rules is None:
        fields = {} if tick is None else {"turn_seconds": fields["rules"]["turn_seconds"]}
    return Encoded(to_json(fields | {"type": "Rebirth"}))


def _action(action: str) -> Encoder:
    encoded = Encoded(to_json({"type": action.title()}))

    def encode(_: Context) -> Encoded:
        return encoded

    encode.__doc__ = ACTIONS[action]
    return encode


COMMANDS: Mapping[str, Encoder] = {
    NEW: new,
    **{action: _action(action) for action in ACTIONS},
    "rebirth": rebirth,
}
