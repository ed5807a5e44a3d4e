"""How the service is doing. Asking starts nothing."""

from contextlib import suppress

from lifeservice.errors import Unreachable
from lifeservice.jobs.heartbeats import live_workers
from lifeservice.local.service import LocalService
from lifeservice.settings import Settings
from lifeservice.store.records import Json
from lifeservice.store.server import redact
from lifeservice.store.stores import Stores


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
    finally:
        stores.close()
    return report


def _log_status(stores: Stores) -> Json:
    log = stores.log
    heads = [head for uid in log.due(0) if (head := log.head(uid))]
    info = log.redis.info()
    return {
        "running": True,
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
            "memory_bytes": info["used_memory"],
            "disk_bytes": info.get("aof_current_size"),
        },
    }


def _workers(stores: Stores) -> list[Json]:
    fields = ("pid", "host", "queues", "jobs_done", "state")
    workers = sorted(live_workers(stores.scratch), key=lambda w: (w.host, w.queues, w.pid))
    return [{field: getattr(worker, field) for field in fields} for worker in workers]
