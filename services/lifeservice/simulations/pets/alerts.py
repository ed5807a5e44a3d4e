"""Telling when a pet needs care, as a subscriber to the feed."""

from collections.abc import Iterator
from contextlib import closing
from typing import cast

from lifecore.pet.decider import PET
from lifecore.pet.forecast import NEEDS, REMEDIES
from lifecore.pet.hint import advice
from lifecore.pet.rules import Action
from lifecore.pet.state import Pet
from lifecore.pet.view import vitals
from lifecore.pet.words import COMPLAINTS
from lifeservice.errors import NotFound
from lifeservice.runtime.feed import FeedReader
from lifeservice.runtime.fold import current_state, past_state
from lifeservice.runtime.snapshot import iso_time
from lifeservice.store.log import Log
from lifeservice.store.records import Head, Json
from lifeservice.store.subscriptions import Subscription, places


def alerts(
    log: Log, head: Head, reader: FeedReader, subscription: Subscription, follow: bool
) -> Iterator[Json]:
    """Yield what has happened since the subscription's place. A new one begins with what is due."""
    pet, version, start = None, 0, None
    if subscription.name not in places(log.redis):
        start = log.feed.end()
        head = log.head(head.uid) or head  # Read after the position, so that nothing falls between.
        pet, version = current_state(log, head), head.version
        now = {"name": head.name, "version": version, "time": iso_time(log.now())}
        yield from (_care_due(now, pet, need) for need in _due(pet))
    told_up_to = version
    with closing(reader.subscribe(subscription, start, follow)) as records:
        for record in records:
            if record["type"] == "Deleted":
                raise NotFound(f"{head.name} has been deleted.")
            if (record["version"] or 0) <= told_up_to:
                continue
            if record["version"] != version + 1:
                pet = past_state(log, head, record["version"] - 1)[1]
            event = PET.events.validate_python({"type": record["type"], **record["data"]})
            before, pet, version = pet, PET.evolve(pet, event), record["version"]
            if event.type == "Died":
                message = f"{record['name']} has died of {event.cause.replace('_', ' ')}."
                yield _alert(record, None, "rebirth", message)
            yield from (_care_due(record, pet, n) for n in _due(pet) if n not in _due(before))


def _due(pet: Pet | None) -> list[str]:
    return [need for need in vitals(pet)["warnings"] if need in NEEDS] if pet else []


def _care_due(record: Json, pet: Pet, need: str) -> Json:
    message = f"{record['name']} is {COMPLAINTS[need, vitals(pet)['warnings'][need]]}."
    return _alert(record, need, str(advice(pet, [cast(Action, REMEDIES[need])]).action), message)


def _alert(record: Json, need: str | None, remedy: str, message: str) -> Json:
    place = {key: record[key] for key in ("name", "version", "time")}
    return place | {"need": need, "remedy": remedy, "message": message}
