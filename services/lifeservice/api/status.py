"""How the service is doing. Asking starts nothing."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress

from lifecore.text import redact
from lifeservice.api.health import obstacle
from lifeservice.errors import Unreachable
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.settings import Settings
from lifeservice.store import sizes
from lifeservice.store.backlog import Backlog, backlog
from lifeservice.store.connection.checks import if_allowed
from lifeservice.store.documents import Progress, all_progress
from lifeservice.store.log import Log
from lifeservice.store.records import Json
from lifeservice.store.scripts import FORMAT
from lifeservice.store.stores import Stores
from lifeservice.store.subscriptions import places


def status(settings: Settings, largest: int) -> Json:
    """Return the report of `lifectl status`, with that many of the largest entities."""
    service = None if settings.url else LocalService(settings.home)
    url, scratch_url = service.urls if service else (settings.url or "", settings.scratch_url)
    report: Json = {
        "url": redact(url),
        "scratch_url": redact(scratch_url or url),
        "running": False,
        "healthy": False,
        "server_pid": service.servers["log"].pid() if service else None,
        "workers": [],
        "pending": 0,
        "pending_is_exact": True,
        "oldest_pending_seconds": 0,
        "steps": [],
        "storage": None,
        "largest": [],
        "obstacle": None,
        "format": None,
        "position": None,
        "subscriptions": {},
        "projections": [],
        "logs": str(service.home.logs) if service else None,
    }
    with running_stores(settings) as stores:
        if stores:
            report |= examine(stores)
            report["largest"] = [
                {"name": head.name, "kind": head.kind, "events": head.version, "bytes": size}
                for head, size in sizes.largest(stores.log, largest)
            ]
    return report


@contextmanager
def running_stores(settings: Settings) -> Iterator[Stores | None]:
    """Yield the stores, or None if they are those of a private service that is stopped."""
    service = None if settings.url else LocalService(settings.home)
    if service and service.servers["log"].pid() is None:
        yield None
        return
    urls = service.urls if service else (settings.url or "", settings.scratch_url)
    with closing(Stores.at(*urls)) as stores:
        stores.log.redis.retry_seconds = 1 if service else 0
        yield stores


def examine(stores: Stores) -> Json:
    """Return the part of the report whose cost does not grow with the store."""
    pending = backlog(stores.log)
    report: Json = _log_status(stores.log) | _backlog_status(pending) | {"workers": []}
    with suppress(Unreachable):
        report["workers"] = _workers(stores)
    try:
        report |= _feed_status(stores.log)
    except Unreachable as error:  # No position is shown until the replicas hold it.
        report |= {"position": None, "projections": []}
        reason: str | None = error.message
    else:
        reason = obstacle(stores, pending)
    return report | {"obstacle": reason, "healthy": reason is None}


def _log_status(log: Log) -> Json:
    info = if_allowed(log.redis.info)
    return {
        "running": True,
        "format": FORMAT if log.is_migrated() else 1,
        "subscriptions": places(log.redis),
        "storage": {
            "memory_bytes": info.get("used_memory"),
            "disk_bytes": info.get("aof_current_size"),
        },
    }


def _feed_status(log: Log) -> Json:
    projections, end = all_progress(log.redis), log.feed.end()
    lines = [_projection(name, projections[name], end) for name in sorted(projections)]
    return {"position": end, "projections": lines}


def _backlog_status(pending: Backlog) -> Json:
    return {
        "pending": pending.requests,
        "pending_is_exact": not pending.unread,
        "oldest_pending_seconds": pending.oldest_seconds,
        "steps": [
            {
                "name": head.name,
                **{key: (head.progress or {}).get(key) for key in ("done", "total")},
                "unit": (head.progress or {}).get("unit", "generations"),
            }
            for head in pending.heads
            if head.busy
        ],
    }


def _projection(name: str, progress: Progress, end: int) -> Json:
    position = progress.served.position if progress.served else 0
    latest = progress.rebuilding or progress.served
    error = latest.error if latest else None
    return {"name": name, "position": position, "lag": max(end - position, 0), "error": error}


def _workers(stores: Stores) -> list[Json]:
    fields = ("pid", "host", "queues", "jobs_done", "state")
    workers = sorted(live_workers(stores.scratch), key=lambda w: (w.host, w.queues, w.pid))
    return [{field: getattr(worker, field) for field in fields} for worker in workers]
