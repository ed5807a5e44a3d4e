"""The log and the scratch server, as one value."""

from collections.abc import Callable
from dataclasses import dataclass

from lifeservice.errors import Unreachable
from lifeservice.settings import required_replicas
from lifeservice.store.connection.server import Server
from lifeservice.store.connection.urls import is_sentinel
from lifeservice.store.log import Log

Notify = Callable[[str], None]


@dataclass(frozen=True)
class Stores:
    """The log, which is the only truth, and `scratch`, whose contents may vanish at any moment."""

    log: Log
    scratch: Server
    write_refusal: str | None = None
    """Why users may store nothing new here, if that is so."""

    @staticmethod
    def at(url: str, scratch_url: str | None, role: str = "client") -> "Stores":
        replicas = required_replicas(default=1 if is_sentinel(url) else 0)
        return Stores(Log(Server.at(url, role, replicas)), Server.at(scratch_url or url, role))

    def check_writable(self) -> None:
        if self.write_refusal:
            raise Unreachable(self.write_refusal)

    def revive(self) -> None:
        """Restart whatever part of the private service has died."""
        if self.log.redis.revive:
            self.log.redis.revive()

    def close(self) -> None:
        self.log.redis.close()
        self.scratch.close()
