"""Requests for pets, and which pet is meant when none is named."""

import os
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, get_args

from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifecore.text import quote
from lifeservice.errors import Refused
from lifeservice.store.log import Log
from lifeservice.store.records import Head, Request, command_id, fresh_id, to_json

Action = Literal["feed", "clean", "play", "sleep", "wait", "pause", "resume"]

KIND = "pet"
FIRST_PET = "tama"
COMMANDS = {action: to_json({"type": action.title()}) for action in get_args(Action)}

_MOST_LISTED = 20


def action_request(action: str, name: str, id: str | None = None) -> Request:
    if action not in COMMANDS:
        raise BadInput(f"{quote(action)} is not an action. Choose from: {', '.join(COMMANDS)}.")
    return Request(command_id(id), canonical_name(name), KIND, [COMMANDS[action]])


def create_request(name: str, command: str, id: str | None = None) -> Request:
    """`command` is the JSON of a Create."""
    return Request(command_id(id), canonical_name(name), KIND, [command], new_uid=fresh_id())


def named_pet(name: str | None) -> str | None:
    """The pet that the user chose, by argument or by LIFECTL_PET."""
    chosen = name if name is not None else os.environ.get("LIFECTL_PET") or None
    return None if chosen is None else canonical_name(chosen)


def default_pet(log: Log, heads: Callable[[], list[Head]]) -> str:
    """The only living pet, else the last to die, else a new egg. `heads` lists the pets."""
    pets = [head for head in heads() if head.version or head.pending]
    living = [head.name for head in pets if head.view.get("stage") != "dead"]
    if len(living) > 1:
        names = ", ".join(living[:_MOST_LISTED]) + (", ..." if living[_MOST_LISTED:] else "")
        raise BadInput(f"Several pets are alive: {names}. Name one, or set LIFECTL_PET.")
    if living:
        return living[0]
    if pets:
        return max(pets, key=lambda head: _time_of_death(log, head)).name
    # Of the commands that race to get here, one lays the egg and the rest find the name taken.
    create = [to_json({"type": "Create"})]
    with suppress(Refused):
        log.append(Request(fresh_id(), FIRST_PET, KIND, create, new_uid=fresh_id(), only_new=True))
    return FIRST_PET


def _time_of_death(log: Log, head: Head) -> int:
    return max((event.time for event in log.events(head.uid, head.version - 1)), default=0)
