"""Enqueues due entities and keeps workers alive. Any number may run: there is no leader."""

import logging
import os
import signal
import threading
import time
from collections.abc import Callable, Collection
from contextlib import suppress

from redis.exceptions import RedisError

from lifecore.errors import LifectlError
from lifeservice.cancellation import is_cancelled
from lifeservice.jobs import heartbeats, obstacles, queues
from lifeservice.jobs.worker import ServerErrors
from lifeservice.runtime.registry import PROJECTIONS
from lifeservice.settings import Settings
from lifeservice.store.documents import all_progress
from lifeservice.store.due import PAGE_SIZE, REASONS, Due, Reason
from lifeservice.store.log import BACKLOG_NOTICE, PROJECTIONS_NOTICE
from lifeservice.store.records import fresh_id
from lifeservice.store.stores import Stores
from lifeservice.workers.notifications import Notifications
from lifeservice.workers.plugins import PlugInWatcher
from lifeservice.workers.pool import WorkerPool

logger = logging.getLogger(__name__)

RECONCILE_SECONDS = 0.25
_CHECK_SECONDS = 4


class Supervisor:
    """Runs one command worker and any number of step workers, and outlasts any server error."""

    def __init__(self, settings: Settings, step_workers: Callable[[Stores], int]) -> None:
        """`step_workers` is asked on each pass how many there should be."""
        assert settings.url
        self.name = f"{fresh_id()}-{os.getpid()}"
        self.stores = Stores.at(settings.url, settings.scratch_url, role="worker")
        self.stopping = False
        self._step_workers = step_workers
        self._pool = WorkerPool(settings, self.name)
        self._notifications = Notifications(self.stores.log, self.name)
        self.plug_ins = PlugInWatcher()
        self._errors = ServerErrors(self.stores)
        self._check_at = time.monotonic() + _CHECK_SECONDS
        self._unseen_supervisors: set[str] = set()
        self._warned_about: set[str] = set()

    def run(self, grace: float, upkeep: Callable[[], None] = lambda: None) -> None:
        """Work until SIGTERM or SIGINT, then give the workers `grace` seconds to finish."""
        if (
            threading.current_thread() is threading.main_thread()
        ):  # Else it ends by being cancelled.
            for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
                signal.signal(number, self._stop)
        try:
            while not (self.stopping or is_cancelled()):
                try:
                    self._maintain_pool()
                    self._check_workers()
                    # A backlog goes first. The periodic check keeps projections from starving.
                    if "backlog" not in self._reconcile():
                        self._reconcile_projections()
                    self._enqueue_notified()
                    self._errors.clear()
                except (LifectlError, RedisError) as error:
                    self._errors.report(error)
                    # Unread notifications would pile up in the server, which may be full.
                    self._notifications.close()
                    time.sleep(RECONCILE_SECONDS)
                upkeep()
        finally:
            names = self._pool.stop(grace)
            with suppress(LifectlError, RedisError):
                heartbeats.withdraw(self.stores.scratch, names, queues.QUEUES)

    def _stop(self, *_: object) -> None:
        self.stopping = True

    def _maintain_pool(self) -> None:
        """Replace the dead workers, and tell waiting clients if they keep dying."""
        if self.plug_ins.has_changed():
            logger.info("The plug-ins have changed, so the workers are replaced")
            for queue in queues.QUEUES:
                self._pool.resize(queue, 0)
        try:
            heartbeats.withdraw(self.stores.scratch, self._pool.reap(), queues.QUEUES)
        finally:
            self._pool.resize(queues.COMMANDS, 1)
        self._pool.resize(queues.SLICES, self._step_workers(self.stores))
        if report := self._pool.crash_report():
            obstacles.report(self.stores.scratch, report)

    def _reconcile(self, reasons: Collection[Reason] = REASONS) -> list[Reason]:
        """Enqueue a turn at what is due, and return why: a backlog, ticks, or long work."""
        log, scratch = self.stores.log, self.stores.scratch
        counts = Due(log.redis, log.now()).counts()
        due = [reason for reason in reasons if counts[reason]]
        again = bool(due) and not queues.length(scratch, queues.COMMANDS)
        for reason in due:
            shares = 1
            if reason != "busy" and counts[reason] >= 2 * PAGE_SIZE:
                workers = len(heartbeats.live_workers(scratch, queues.COMMANDS))
                shares = max(min(counts[reason] // PAGE_SIZE, workers), 1)
            queues.enqueue_due(scratch, reason, range(shares), shares, PAGE_SIZE, again=again)
        return due

    def _reconcile_projections(self, all_of_them: bool = False) -> None:
        """Enqueue the projections that are behind. Only a worker can tell if one is outdated."""
        if not (names := self.plug_ins.names(PROJECTIONS)):
            return
        log, scratch = self.stores.log, self.stores.scratch
        stored, end = all_progress(log.redis), log.feed.end()
        due = [
            name
            for name in names
            if all_of_them or (name in stored and stored[name].is_behind(end))
        ]
        queues.enqueue_projections(scratch, due, again=not queues.length(scratch, queues.COMMANDS))

    def _enqueue_notified(self) -> None:
        """Until the next pass, enqueue each entity as soon as its request is appended."""
        deadline = time.monotonic() + RECONCILE_SECONDS
        while (wait := deadline - time.monotonic()) > 0 and not self.stopping:
            subjects = dict.fromkeys(self._notifications.receive(wait), True)
            if subjects.pop(BACKLOG_NOTICE, False):
                self._reconcile(["backlog", "ticks"])
            if subjects.pop(PROJECTIONS_NOTICE, False):
                self._reconcile_projections(all_of_them=True)
            if subjects:
                queues.enqueue_commands(self.stores.scratch, list(subjects))

    def _check_workers(self) -> None:
        """Every few seconds, replace frozen workers and unlist those that have expired."""
        if time.monotonic() < self._check_at:
            return
        self._check_at = time.monotonic() + _CHECK_SECONDS
        self._pool.check_health()
        heartbeats.prune(self.stores.scratch, queues.QUEUES)
        self._warn_of_other_scratch_servers()
        self._reconcile_projections(all_of_them=True)

    def _warn_of_other_scratch_servers(self) -> None:
        """Warn once of each supervisor on this log whose workers' heartbeats are elsewhere."""
        seen = {each.supervisor for each in heartbeats.live_workers(self.stores.scratch)}
        # If our own are missing too, the server is refusing heartbeats.
        unseen = self._notifications.other_supervisors() - seen if self.name in seen else set()
        # Unseen twice running: once could be a supervisor whose workers are still starting.
        if elsewhere := (unseen & self._unseen_supervisors) - self._warned_about:
            self._warned_about |= elsewhere
            logger.warning(
                "Other workers on this log use a different scratch server than %s, or are of "
                "release 1.0, so steps cannot be shared. Give every worker the same "
                "--scratch-url and release.",
                self.stores.scratch.label,
            )
        self._unseen_supervisors = unseen
