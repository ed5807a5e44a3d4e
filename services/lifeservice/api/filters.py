"""From the filters that users give to those that the feed is read with."""

from collections.abc import Collection
from datetime import datetime

from lifecore.errors import BadInput
from lifecore.text import quote
from lifeservice.api.session import Session
from lifeservice.runtime.feed import Filter
from lifeservice.runtime.past.moments import as_moment
from lifeservice.runtime.snapshot import epoch_milliseconds
from lifeservice.store.feed import Selection

Names = str | Collection[str] | None
Time = datetime | str | None


def feed_filter(
    session: Session, kind: Names, type: Names, name: str | None, since: Time, until: Time
) -> Filter:
    span = _milliseconds(since, "since", "-inf"), _milliseconds(until, "until", "inf")
    if span[0] > span[1]:
        raise BadInput("The time for since comes after that for until. Swap them.")
    kinds = _several(kind)
    for each in kinds:
        session.check_kind(each)
    uid = "" if name is None else session.find(name).uid
    return Filter(Selection(uid, kinds), _several(type), *span)


def _several(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else [str(each) for each in names or ()]


def _milliseconds(time: Time, what: str, default: str) -> float:
    if time is None:
        return float(default)
    if not isinstance(moment := as_moment(time), datetime):
        raise BadInput(
            f"{quote(str(time))} is not a time. For {what}, give one such as 2026-03-01T09:30 "
            "or 09:30, or a time ago such as 2h."
        )
    return epoch_milliseconds(moment)
