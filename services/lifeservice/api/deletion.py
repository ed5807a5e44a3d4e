"""Deleting an entity from the log, and its traces from everywhere else."""

from contextlib import nullcontext, suppress

from lifecore.errors import LifectlError
from lifeservice.api.session import Session
from lifeservice.jobs import obstacles
from lifeservice.last_seen import LastSeen
from lifeservice.local.service import LocalService
from lifeservice.runtime.registry import simulation_for


def delete(session: Session, name: str) -> None:
    head, stores, settings = session.find(name), session.stores_as_found, session.settings
    names = [head.name, *stores.log.former_names(head.uid)]
    with nullcontext() if settings.url else LocalService(settings.home).deleting(names):
        stores.log.delete(head)
    LastSeen.by_user(settings.home, settings.url).rename(head.name, None)
    if not settings.url:
        LastSeen.by_service(settings.home).rename(head.name, None)
    with suppress(LifectlError):  # What is in scratch expires in any case.
        obstacles.clear(stores.scratch, head.uid)  # A note may name it.
        simulation_for(head.kind).on_delete(stores, head)
    if not stores.log.is_migrated():
        session.notify(
            "This log is in format 1, which keeps command ids in the clear. "
            "To migrate it, and so erase those too, run: lifectl list"
        )
