"""The one place that connects: to the given servers, or else to the private service."""

from lifeservice.local.service import LocalService
from lifeservice.settings import Settings
from lifeservice.store.server_check import check_server
from lifeservice.store.stores import Notify, Stores

CLIENT_RETRY_SECONDS = 10


def connect(settings: Settings, notify: Notify, role: str = "client") -> Stores:
    """Return stores that have answered, starting the private service if that is where they are."""
    if settings.url:
        stores, revive = Stores.at(settings.url, settings.scratch_url, role), None
        stores.log.redis.retry_seconds = 0.2
        if warning := check_server(stores.log.redis):
            notify(f"Warning: {warning}")
    else:
        service = LocalService(settings.home, notify)
        service.start()
        stores, revive = Stores.at(*service.urls, role), service.revive
    for server in (stores.log.redis, stores.scratch):
        server.retry_seconds, server.revive = CLIENT_RETRY_SECONDS, revive
    stores.log.check_format()
    return stores
