"""How the service is doing. Asking starts nothing."""

from contextlib import suppress

from lifecore.text import redact
from lifeservice.errors import Unreachable
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.runtime.waiting import why_stalled
from lifeservice.settings import Settings
from lifeservice.store.connection.checks import if_allowed
from lifeservice.store.log import pages
from lifeservice.store.records import Json
from lifeservice.store.scripts import FORMAT
from lifeservice.store.stores import Stores
from lifeservice.store.subscriptions import places

_MOST_EXAMINED = 10


def status(settings: Settings) -> Json:
    service = None if settings.url else LocalService(settings.home)
    url, scratch_url = service.urls if service else (settings.url or "", settings.scratch_url)
    report: Json = {
        "url": redact(url),
        "scratch_url": redact(scratch_url or url),
        "running": False,
        "server_pid": service.servers["log"].pid() if service else None,
        "workers": [],
        "pending": None,
        "steps": [],
        "storage": None,
        "obstacle": None,
        "format": None,
        "position": None,
        "subscriptions": {},
        "logs": str(service.home.logs) if service else None,
    }
    if service and report["server_pid"] is None:
        return report | {"pending": 0}
    stores = Stores.at(url, scratch_url)
    stores.log.redis.retry_seconds = 1 if service else 0
    try:
        report |= _log_status(stores)
        with suppress(Unreachable):
            report["workers"] = _workers(stores)
        report["obstacle"] = _obstacle(stores)
    finally:
        stores.close()
    return report


def _log_status(stores: Stores) -> Json:
    log = stores.log
    heads = [head for page in pages(log.due(0)) for head in log.heads_of(page)]
    info = if_allowed(log.redis.info)
    return {
        "running": True,
        "format": FORMAT if log.is_migrated() else 1,
        "position": log.feed.end(),
        "subscriptions": places(log.redis),
        "pending": sum(head.pending for head in heads),
        "steps": [
            {
                "name": head.name,
                **{key: (head.progress or {}).get(key) for key in ("done", "total")},
            }
            for head in heads
            if head.busy
        ],
        "storage": {
            "memory_bytes": info.get("used_memory"),
            "disk_bytes": info.get("aof_current_size"),
        },
    }


def _obstacle(stores: Stores) -> str | None:
    waiting = (stores.log.head(uid) for uid in stores.log.due(0, _MOST_EXAMINED))
    return next(filter(None, (why_stalled(stores, head) for head in (*waiting, None))), None)


def _workers(stores: Stores) -> list[Json]:
    fields = ("pid", "host", "queues", "jobs_done", "state")
    workers = sorted(live_workers(stores.scratch), key=lambda w: (w.host, w.queues, w.pid))
    return [{field: getattr(worker, field) for field in fields} for worker in workers]
