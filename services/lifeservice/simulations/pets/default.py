"""Which pet is meant when none is named."""

import os
from collections.abc import Callable
from contextlib import suppress

from lifecore.errors import BadInput
from lifecore.names import canonical_name
from lifeservice.errors import Refused
from lifeservice.simulations.pets.commands import KIND
from lifeservice.store.log import Log, pages
from lifeservice.store.records import Head, Request, fresh_id, to_json
from lifeservice.store.stores import Stores

FIRST_PET = "tama"

_MOST_LISTED = 20


def chosen_in_environment() -> str | None:
    name = os.environ.get("LIFECTL_PET")
    return canonical_name(name) if name else None


def default_pet(stores: Stores, up_to_date: Callable[[list[Head]], list[Head]]) -> str:
    """Return the only living pet, else the last to die, else a new egg.

    A pet that is found dead is marked in its kind's index, so a graveyard is read only once.
    """
    log = stores.log
    living: list[str] = []
    for candidates in pages(log.unended(KIND), _MOST_LISTED + 1):
        heads = up_to_date(log.heads_of(candidates))
        living += [head.name for head in heads if head.view.get("stage") != "dead"]
        dead = [head for head in heads if head.view.get("stage") == "dead"]
        log.mark_ended(KIND, [(head, _time_of_death(log, head)) for head in dead])
        if len(living) > _MOST_LISTED:
            break
    if len(living) > 1:
        names = ", ".join(sorted(living)[:_MOST_LISTED]) + (
            ", ..." if living[_MOST_LISTED:] else ""
        )
        raise BadInput(f"Several pets are alive: {names}. Name one, or set LIFECTL_PET.")
    if name := living[0] if living else log.name_of(log.last_ended(KIND)):
        return name
    stores.check_writable()
    # Of the commands that race to get here, one lays the egg and the rest find the name taken.
    create = [to_json({"type": "Create"})]
    with suppress(Refused):
        stores.log.append(
            Request(fresh_id(), FIRST_PET, KIND, create, new_uid=fresh_id(), only_new=True)
        )
    return FIRST_PET


def _time_of_death(log: Log, head: Head) -> int:
    return max((event.time for event in log.events(head.uid, head.version - 1)), default=0)
