"""Rings for due entities and keeps workers alive. Any number may run: there is no leader."""

import logging
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from redis.client import PubSub
from redis.exceptions import RedisError

from lifecore.errors import LifectlError
from lifeservice.jobs import heartbeats, queues
from lifeservice.settings import Settings
from lifeservice.store.records import fresh_id
from lifeservice.store.stores import Stores
from lifeservice.workers.pool import Crew

logger = logging.getLogger(__name__)

SWEEP_SECONDS = 0.25
_SWEEP_SIZE = 1000
_ROLL_CALL_SECONDS = 4


class Supervisor:
    def __init__(self, settings: Settings, step_workers: Callable[[Stores], int]) -> None:
        """`step_workers` is asked before each sweep how many there should be."""
        assert settings.url
        self.name = f"{fresh_id()}-{os.getpid()}"
        self.stores = Stores.at(settings.url, settings.scratch_url, role="worker")
        self.stopping = False
        self._step_workers = step_workers
        self._crew = Crew(settings, self.name)
        self._bell: PubSub | None = None
        self._roll_call_at = time.monotonic() + _ROLL_CALL_SECONDS
        self._strangers: set[str] = set()
        self._reported: set[str] = set()
        self._trouble = ""

    def run(self, grace: float, upkeep: Callable[[], None] = lambda: None) -> None:
        """Work until SIGTERM or SIGINT, then give the workers `grace` seconds to finish."""
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(number, self._stop)
        try:
            while not self.stopping:
                try:
                    self._keep_crew()
                    self._sweep()
                    self._answer_bell()
                    self._call_roll()
                    self._trouble = ""
                except (LifectlError, RedisError) as error:
                    self._weather(error)
                upkeep()
        finally:
            names = self._crew.stop(grace)
            with suppress(LifectlError, RedisError):
                for name in names:
                    heartbeats.withdraw(self.stores.scratch, name)

    def _stop(self, *_: object) -> None:
        self.stopping = True

    def _keep_crew(self) -> None:
        dead = self._crew.bury()
        self._crew.resize(queues.COMMANDS, 1)
        self._crew.resize(queues.SLICES, self._step_workers(self.stores))
        for name in dead:
            heartbeats.withdraw(self.stores.scratch, name)

    def _sweep(self) -> None:
        """Recover from any lost bell or job, start due ticks, and have long work polled."""
        log, scratch = self.stores.log, self.stores.scratch
        if due := log.due(log.now(), _SWEEP_SIZE):
            queues.enqueue_commands(scratch, due, again=not queues.length(scratch, queues.COMMANDS))

    def _answer_bell(self) -> None:
        """Until the next sweep, ring for each entity as soon as its request is appended."""
        if self._bell is None:
            self._bell = self.stores.log.redis.pubsub(ignore_subscribe_messages=True)
            self._bell.subscribe(self.stores.log.channel, self._channel(self.name))
        deadline = time.monotonic() + SWEEP_SECONDS
        while (wait := deadline - time.monotonic()) > 0 and not self.stopping:
            uids: list[str] = []
            while len(uids) < _SWEEP_SIZE and (message := self._bell.get_message(timeout=wait)):
                uids.append(message["data"].decode(errors="replace"))
                wait = 0
            queues.enqueue_commands(self.stores.scratch, [uid for uid in uids if uid.isalnum()])

    def _call_roll(self) -> None:
        """Replace frozen workers, and warn of any on this log that use another scratch server."""
        if time.monotonic() < self._roll_call_at:
            return
        self._roll_call_at = time.monotonic() + _ROLL_CALL_SECONDS
        heartbeats.forget_the_dead(self.stores.scratch)
        channels: Any = self.stores.log.redis.pubsub_channels(self._channel("*"))
        workers = heartbeats.live_workers(self.stores.scratch)
        self._crew.call_roll({each.name for each in workers})
        here = {each.supervisor for each in workers}
        absent = {channel.decode().rpartition(":")[2] for channel in channels} - here - {self.name}
        # Absent twice running: once could be a supervisor whose workers are still starting.
        if strangers := (absent & self._strangers) - self._reported:
            self._reported |= strangers
            logger.warning(
                "Other workers on this log use a different scratch server than %s, so steps "
                "cannot be shared. Give every worker the same --scratch-url.",
                self.stores.scratch.label,
            )
        self._strangers = absent

    def _channel(self, name: str) -> str:
        return f"{self.stores.log.channel}:supervisor:{name}"

    def _weather(self, error: Exception) -> None:
        if str(error) != self._trouble:
            self._trouble = str(error)
            logger.warning("%s Trying again.", error)
        if self._bell is not None:
            self._bell.close()
            self._bell = None
        time.sleep(SWEEP_SECONDS)
