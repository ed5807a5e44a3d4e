"""Running workers: the private service's, or a pool in the foreground."""

import time

from lifecore.errors import BadInput
from lifeservice.api.session import Session
from lifeservice.errors import TimedOut, Unreachable
from lifeservice.jobs import obstacles
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.settings import Settings, usable_cores

MAX_WORKERS = 1024
_READY_SECONDS = 180  # The first step worker on a machine compiles the kernels.
_OBSTACLE_SECONDS = 17  # A report that outlasts its 15 s has been renewed.
_GRACE_SECONDS = 8  # Less than the 10 s that Docker allows after SIGTERM.


def up(session: Session, step_workers: int | None) -> None:
    """Start or resize the private service, and return when its workers are ready."""
    service = LocalService.chosen_by(session.settings, "up")
    _check_count(step_workers)
    stores = session.stores
    service.want_step_workers(step_workers)
    wanted = ["commands"] + ["slices"] * service.home.step_workers()
    unhindered_at = time.monotonic()
    deadline = unhindered_at + _READY_SECONDS
    while time.monotonic() < deadline:
        stores.revive()
        suffix = f"-{service.supervisor.pid()}"
        ours = [each for each in live_workers(stores.scratch) if each.supervisor.endswith(suffix)]
        if sorted(each.queues[0] for each in ours if each.state != "starting") == wanted:
            return
        if not (obstacle := obstacles.latest(stores.scratch)):
            unhindered_at = time.monotonic()
        elif time.monotonic() > unhindered_at + _OBSTACLE_SECONDS:
            raise Unreachable(f"The workers did not get ready. {obstacle}")
        time.sleep(0.05)
    raise TimedOut(f"The workers did not get ready. See {service.home.logs / 'service.log'}.")


def down(session: Session) -> bool:
    """Stop the private service, and return whether it was running."""
    return LocalService.chosen_by(session.settings, "down", session.notify).stop()


def work(session: Session, step_workers: int | None) -> None:
    """Run a command worker and step workers until SIGTERM or SIGINT."""
    from lifeservice.workers.supervisor import Supervisor

    _check_count(step_workers)
    # Held open: the private service does not retire while a client is connected.
    settings, stores = session.settings, session.stores
    count = usable_cores() if step_workers is None else step_workers
    if not settings.url:
        settings = Settings(*LocalService(settings.home).urls, settings.home)
    stores.scratch.ping()
    Supervisor(settings, lambda _: count).run(_GRACE_SECONDS)


def _check_count(step_workers: int | None) -> None:
    if step_workers is not None and not 0 <= step_workers <= MAX_WORKERS:
        raise BadInput(f"The number of workers must be from 0 to {MAX_WORKERS}.")
