"""Running workers: the private service's, or a pool in the foreground."""

import time

from lifecore.errors import BadInput
from lifeservice.api.client import Client
from lifeservice.api.connection import connect
from lifeservice.errors import TimedOut, Unreachable
from lifeservice.jobs import obstacles
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.settings import Settings
from lifeservice.store.stores import Notify

MAX_WORKERS = 1024
_READY_SECONDS = 180  # The first step worker on a machine compiles the kernels.
_OBSTACLE_SECONDS = 17  # A report that outlasts its 15 s has been renewed.
_GRACE_SECONDS = 8  # Less than the 10 s that Docker allows after SIGTERM.


def up(client: Client, step_workers: int | None) -> None:
    """Start or resize the private service, and return when its workers are ready."""
    service = LocalService.chosen_by(client.settings, "up")
    _check_count(step_workers)
    stores = client.stores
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


def work(settings: Settings, step_workers: int, notify: Notify) -> None:
    """Run a command worker and step workers until SIGTERM or SIGINT."""
    from lifeservice.workers.supervisor import Supervisor

    _check_count(step_workers)
    # Held open: the private service does not retire while a client is connected.
    stores = connect(settings, notify)
    if not settings.url:
        settings = Settings(*LocalService(settings.home).urls, settings.home)
    stores.scratch.ping()
    Supervisor(settings, lambda _: step_workers).run(_GRACE_SECONDS)


def _check_count(step_workers: int | None) -> None:
    if step_workers is not None and not 0 <= step_workers <= MAX_WORKERS:
        raise BadInput(f"The number of workers must be from 0 to {MAX_WORKERS}.")
