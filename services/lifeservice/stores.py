"""The one place that connects: to the given servers, or else to the private service."""

from collections.abc import Callable
from dataclasses import dataclass

from lifeservice.fitness import check_fitness
from lifeservice.log.store import Log
from lifeservice.private.service import PrivateService
from lifeservice.server import Server
from lifeservice.settings import Settings

Notify = Callable[[str], None]

CLIENT_PATIENCE = 10


@dataclass(frozen=True)
class Stores:
    """The log is the only truth. Whatever is in `scratch` may vanish at any moment."""

    log: Log
    scratch: Server

    @staticmethod
    def at(url: str, scratch_url: str | None, role: str = "client") -> "Stores":
        return Stores(Log(Server.at(url, role)), Server.at(scratch_url or url, role))

    def revive(self) -> None:
        """Restart whatever part of the private service has died."""
        if self.log.redis.revive:
            self.log.redis.revive()

    def close(self) -> None:
        self.log.redis.close()
        self.scratch.close()


def connect(settings: Settings, notify: Notify, role: str = "client") -> Stores:
    """Return stores that have answered, starting the private service if that is where they are."""
    if settings.url:
        stores, revive = Stores.at(settings.url, settings.scratch_url, role), None
        stores.log.redis.patience = 0.2
        if warning := check_fitness(stores.log.redis):
            notify(f"Warning: {warning}")
    else:
        service = PrivateService(settings.home, notify)
        service.start()
        stores, revive = Stores.at(*service.urls, role), service.revive
    for server in (stores.log.redis, stores.scratch):
        server.patience, server.revive = CLIENT_PATIENCE, revive
    stores.log.check_format()
    return stores
