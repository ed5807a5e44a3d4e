"""The private service's supervisor process.

Its arguments are open descriptors of the lock files of `LocalService.daemons`.
"""

import logging
import os
import shutil
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from logging.handlers import RotatingFileHandler
from typing import Any

from redis.exceptions import RedisError

from lifecore.errors import LifectlError
from lifeservice.jobs import queues
from lifeservice.last_seen import LastSeen
from lifeservice.local.daemon import LockFile
from lifeservice.local.erasure import Eraser
from lifeservice.local.prompt_cache import PromptCache
from lifeservice.local.service import LocalService
from lifeservice.runtime.registry import PROJECTIONS, SIMULATIONS
from lifeservice.settings import Settings, idle_seconds
from lifeservice.store.stores import Stores
from lifeservice.workers.supervisor import Supervisor

logger = logging.getLogger(__name__)

_LOG_BYTES = 1 << 20
_UPKEEP_SECONDS = 1
_LAST_REFRESH_SECONDS = 0.1


class Watchdog:
    """Runs the supervisor, restarts the servers, and ends the service when it is not wanted."""

    def __init__(self, service: LocalService, locks: Sequence[LockFile]) -> None:
        self._service = service
        self._locks = dict(zip(service.daemons, locks, strict=True))
        self._supervisor = Supervisor(
            Settings(*service.urls, service.home.root), self._step_workers
        )
        self._eraser = Eraser(service.home, self._supervisor.stores.log)
        self._prompt_cache = PromptCache(
            self._supervisor.stores.log, LastSeen.by_service(service.home.root)
        )
        self._is_idle = False
        self._idle_limit = idle_seconds()
        self._last_use = self._last_upkeep = time.monotonic()
        self._connections_seen: object = None
        self._last_warning = ""
        self._plug_ins: list[str] = []

    def run(self) -> None:
        try:
            if self._has_home():
                self._open_log()
                self._prompt_cache.start()
                self._supervisor.run(grace=0, upkeep=self._upkeep)
        finally:
            if not self._has_home():
                self._kill_servers()
            else:
                self._prompt_cache.finish(_LAST_REFRESH_SECONDS)
                if self._is_idle:
                    self._service.retire()

    def _has_home(self) -> bool:
        """Return whether the home is the one it started in, and not a new one at the same path."""
        daemons = self._service.daemons
        return all(lock.is_at(daemons[role].lock) for role, lock in self._locks.items())

    def _kill_servers(self) -> None:
        """Kill the servers of a removed home, which no one else can find."""
        # Told to shut down, a server removes its socket's path, which may now be its successor's.
        for role in self._service.servers:
            self._locks[role].send_signal(signal.SIGKILL)

    def _open_log(self) -> None:
        file = self._service.home.logs / "service.log"
        handler = RotatingFileHandler(file, maxBytes=_LOG_BYTES, backupCount=3, errors="replace")
        logging.basicConfig(
            handlers=[handler], level=logging.INFO, format="%(asctime)s %(message)s"
        )

    def _step_workers(self, stores: Stores) -> int:
        """Return how many step workers to run: none until the first step or `up`."""
        home = self._service.home
        if not home.warm_mark.exists():
            if not (queues.length(stores.scratch, queues.SLICES) and self._has_home()):
                return 0
            with suppress(OSError):
                home.warm_mark.touch()
        return home.step_workers()

    def _upkeep(self) -> None:
        # The mark is how `down` reaches a supervisor that it cannot signal.
        if not self._has_home() or self._service.home.stopped_mark.exists():
            self._supervisor.stopping = True
        self._note_plug_ins()
        now = time.monotonic()
        if now < self._last_upkeep + _UPKEEP_SECONDS or self._supervisor.stopping:
            return
        self._last_upkeep = now
        try:
            self._service.revive()
            self._rotate_server_output()
            if self._in_use():
                self._last_use = now
            self._eraser.advance()
            self._last_warning = ""
        except (LifectlError, RedisError, OSError) as error:
            if str(error) != self._last_warning:
                self._last_warning = str(error)
                logger.warning("%s", error)
        if now > self._last_use + self._idle_limit:
            logger.info("Stopping: the service is idle")
            self._is_idle = self._supervisor.stopping = True

    def _note_plug_ins(self) -> None:
        found = self._supervisor.plug_ins
        names = [*found.names(SIMULATIONS), *found.names(PROJECTIONS)]
        if names != self._plug_ins and not self._supervisor.stopping:
            with suppress(OSError):
                self._service.home.remember_plug_ins(names)
                self._plug_ins = names

    def _in_use(self) -> bool:
        """Return whether there is pending work, or has been a client since the last call."""
        log = self._supervisor.stores.log
        clients: Any = log.redis.client_list()
        # Every client names itself as it connects, so this counts those too brief to be listed.
        named = log.redis.info("commandstats").get("cmdstat_client|setname", {}).get("calls")
        visited, self._connections_seen = named != self._connections_seen, named
        watched = any(client["name"] == "lifectl-client" for client in clients)
        return visited or watched or bool(log.due(0, 1))

    def _rotate_server_output(self) -> None:
        for server in self._service.servers.values():
            if server.output.exists() and server.output.stat().st_size > _LOG_BYTES:
                shutil.copyfile(server.output, f"{server.output}.1")
                os.truncate(server.output, 0)


if __name__ == "__main__":
    locks = [LockFile(int(descriptor)) for descriptor in sys.argv[1:]]
    Watchdog(LocalService(Settings.resolve().home), locks).run()
    os._exit(0)  # `down` is waiting, and the interpreter's teardown is slow.
