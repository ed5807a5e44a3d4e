"""The private service's supervisor process."""

import logging
import os
import shutil
import time
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from typing import Any

from redis.exceptions import RedisError

from lifecore.errors import LifectlError
from lifeservice.jobs import queues
from lifeservice.local.service import LocalService
from lifeservice.settings import Settings, idle_seconds
from lifeservice.store.stores import Stores
from lifeservice.workers.supervisor import Supervisor

logger = logging.getLogger(__name__)

_LOG_BYTES = 1 << 20
_UPKEEP_SECONDS = 1


class Caretaker:
    """What a private supervisor does besides supervising: it tends the servers, and retires."""

    def __init__(self, service: LocalService) -> None:
        self.service = service
        self.supervisor = Supervisor(Settings(*service.urls, service.home.root), self.step_workers)
        self.retiring = False
        self._idle_limit = idle_seconds()
        self._last_use = self._last_upkeep = time.monotonic()
        self._connections_seen: object = None

    def step_workers(self, stores: Stores) -> int:
        home = self.service.home
        if not home.warm_mark.exists():
            if not queues.length(stores.scratch, queues.SLICES):
                return 0
            with suppress(OSError):
                home.warm_mark.touch()
        return home.step_workers()

    def upkeep(self) -> None:
        now = time.monotonic()
        if now < self._last_upkeep + _UPKEEP_SECONDS or self.supervisor.stopping:
            return
        self._last_upkeep = now
        if not self.service.supervisor.lock.exists():
            self._abandon_servers()
            return
        try:
            self.service.revive()
            self._rotate_server_output()
            if self._in_use():
                self._last_use = now
        except (LifectlError, RedisError, OSError) as error:
            logger.warning("%s", error)
        if now > self._last_use + self._idle_limit:
            logger.info("Stopping: the service is idle")
            self.retiring = self.supervisor.stopping = True

    def _in_use(self) -> bool:
        log = self.supervisor.stores.log
        clients: Any = log.redis.client_list()
        # Every client names itself as it connects, so this counts those too brief to be listed.
        named = log.redis.info("commandstats").get("cmdstat_client|setname", {}).get("calls")
        visited, self._connections_seen = named != self._connections_seen, named
        watched = any(client["name"] == "lifectl-client" for client in clients)
        return visited or watched or bool(log.due(0, 1))

    def _abandon_servers(self) -> None:
        """The home folder was removed, so no one else can find the servers to stop them."""
        stores = self.supervisor.stores
        for server in (stores.log.redis, stores.scratch):
            with suppress(LifectlError, RedisError):
                server.shutdown(nosave=True, force=True)
        self.supervisor.stopping = True

    def _rotate_server_output(self) -> None:
        for server in self.service.servers.values():
            if server.output.exists() and server.output.stat().st_size > _LOG_BYTES:
                shutil.copyfile(server.output, f"{server.output}.1")
                os.truncate(server.output, 0)


def main() -> None:
    service = LocalService(Settings.resolve().home)
    handler = RotatingFileHandler(
        service.home.logs / "service.log", maxBytes=_LOG_BYTES, backupCount=3, errors="replace"
    )
    logging.basicConfig(handlers=[handler], level=logging.INFO, format="%(asctime)s %(message)s")
    caretaker = Caretaker(service)
    caretaker.supervisor.run(grace=0, upkeep=caretaker.upkeep)
    if caretaker.retiring:
        service.retire()


if __name__ == "__main__":
    main()
    os._exit(0)  # `down` is waiting, and the interpreter's teardown is slow.
