"""Look a pet up, and parse the moment in its past that a user asks for."""

import re
from contextlib import suppress
from datetime import datetime, time, timedelta

from lifecore.errors import BadInput
from lifecore.quantities import parse_seconds
from lifecore.text import quote
from lifeservice.api.client import Client
from lifeservice.errors import Refused
from lifeservice.runtime.snapshot import Snapshot, snapshot
from lifeservice.simulations.pets.requests import KIND
from lifeservice.store.records import Head

_MOST_EVENTS_IN_A_TURN = 4


def current_snapshot(client: Client, name: str) -> Snapshot:
    """Return the pet now, with enough events to tell its whole last turn."""
    head = client.head(name, KIND)
    since = max(head.version - _MOST_EVENTS_IN_A_TURN, 0)
    events = client.stores.log.events(head.uid, since, head.version)
    return snapshot(head, head.version, head.view, events)


def living_head(client: Client, name: str) -> Head:
    head = client.head(name, KIND)
    if head.view["stage"] == "dead":
        raise Refused(f"{head.name} is dead. Start again with a new egg: lifectl pet new NAME")
    return head


def parse_moment(text: str, now: datetime) -> int | datetime:
    """Return a version for a whole number, or else a time, local unless it has an offset."""
    plain = text.strip().upper()
    if re.fullmatch(r"[0-9]{1,30}", plain):
        return int(plain)
    with suppress(ValueError, OverflowError, OSError):
        if re.match(r"\d\d?:", plain):
            hour, rest = plain.split(":", 1)
            return datetime.combine(
                now.date(), time.fromisoformat(f"{hour:0>2}:{rest}")
            ).astimezone()
        return datetime.fromisoformat(plain).astimezone()
    with suppress(BadInput, OverflowError):
        if plain[-1:].isalpha():
            return now - timedelta(seconds=parse_seconds(plain.removesuffix("AGO"), "--at"))
    raise BadInput(
        "--at must be a version such as 12, a time such as 2026-03-01T09:30 or 09:30, "
        f"or a time ago such as 2h, not {quote(text)}."
    )
