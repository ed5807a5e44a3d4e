"""A place in an entity's past, as people give it: a version or a time."""

import operator
import re
from contextlib import suppress
from datetime import datetime, time, timedelta
from typing import SupportsIndex

from lifecore.errors import BadInput
from lifecore.quantities import parse_count, parse_seconds
from lifecore.text import quote


def as_moment(at: object) -> int | datetime:
    """Return a version or a time, given as either or as text."""
    if isinstance(at, datetime):
        return at
    if isinstance(at, SupportsIndex):
        return operator.index(at)
    return parse_moment(str(at), datetime.now().astimezone())


def parse_moment(text: str, now: datetime) -> int | datetime:
    """Return a version for a whole number, or else a time, local unless it has an offset."""
    plain = text.strip().upper()
    if re.fullmatch(r"[0-9]{1,30}", plain):
        return int(plain)
    with suppress(BadInput):
        if re.search(r"^[\d.]+E|\^|^[\d_,+]+$", plain):
            return parse_count(plain, "A version")
    with suppress(ValueError, OverflowError, OSError):
        if re.match(r"\d\d?:", plain):
            hour, rest = plain.split(":", 1)
            of_day = time.fromisoformat(f"{hour:0>2}:{rest}")
            return datetime.combine(now.date(), of_day).astimezone()
        return datetime.fromisoformat(plain).astimezone()
    with suppress(BadInput, OverflowError):
        if plain[-1:].isalpha():
            return now - timedelta(seconds=parse_seconds(plain.removesuffix("AGO"), "A time"))
    raise BadInput(
        f"{quote(text)} is no place in the past. Give a version such as 12, a time such as "
        "2026-03-01T09:30 or 09:30, or a time ago such as 2h."
    )
