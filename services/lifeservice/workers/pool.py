"""A supervisor's worker processes: starting, reaping, health checks and back-off."""

import logging
import signal
import socket
import subprocess
import sys
import threading
import time
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass

from lifecore.text import escape_controls
from lifeservice.jobs.queues import COMMANDS
from lifeservice.settings import Settings
from lifeservice.store.records import fresh_id
from lifeservice.workers import health
from lifeservice.workers.crashes import backoff_seconds, quote_output, resource_limits

logger = logging.getLogger(__name__)

_RESTART_SECONDS = 0.5
_IMPORT_SECONDS = 60
_STABLE_SECONDS = 10
_CRASHES_TO_REPORT = 3
_MOST_MISSED_CHECKS = 3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


class _WorkerProcess:
    """One worker, with what it has reported and printed."""

    def __init__(self, queue: str, supervisor: str, environment: dict[str, str]) -> None:
        self.name, self.queue = fresh_id(), queue
        self.started_at = time.monotonic()
        self.ready_at: float | None = None
        self.leaving = False
        self.missed_checks: int | None = None
        """Health checks in a row before which it did not report. None until its first report."""
        self.last_output = ""
        self._socket, theirs = socket.socketpair()
        self._socket.setblocking(False)
        with theirs:
            self.process = subprocess.Popen(
                # -P keeps the current folder off the import path.
                [sys.executable, "-P", "-m", "lifeservice.workers", queue, self.name, supervisor],
                env=environment,
                stdin=theirs.fileno(),
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                process_group=0,  # Ctrl-C reaches the supervisor alone.
            )
        self._relay = threading.Thread(target=self._relay_output, daemon=True)
        try:
            self._relay.start()
        except RuntimeError:
            self.process.kill()
            self.process.wait()
            raise
        logger.info("Started %s worker %d", queue, self.process.pid)

    def read_reports(self) -> None:
        with suppress(OSError):
            if reports := self._socket.recv(4096):
                self.missed_checks = 0
                if health.READY in reports:
                    self.ready_at = time.monotonic()

    def close(self) -> None:
        """Take the last reports and output of a worker that has exited."""
        self.read_reports()
        self._socket.close()
        self._relay.join(0.2)  # A process that it started may hold the pipe open.

    def ending(self) -> str:
        """Return how it exited, in words."""
        status = self.process.returncode
        if status < 0:
            return f"was ended by signal {-status} ({signal.strsignal(-status)})"
        return f"exited with status {status}"

    def _relay_output(self) -> None:
        assert self.process.stdout
        with self.process.stdout as output:
            for line in output:
                if text := line.decode(errors="replace").rstrip():
                    self.last_output = text.strip()
                    logger.warning("%s", escape_controls(text))


@dataclass
class _CrashLoop:
    """The deaths among one queue's workers since one of them last ran for a while.

    Only workers that die before they are ready are restarted ever more slowly. One that dies later
    was probably killed by its job, and a job is given up after a few deaths, which must not take
    longer than its client waits.
    """

    crashes: int = 0
    failed_starts: int = 0
    latest_at: float = 0
    restart_at: float = 0
    cause: str = ""

    def record(self, cause: str, started_at: float, *, was_ready: bool) -> None:
        self.cause = cause
        if started_at < self.latest_at:
            return  # Workers that die side by side count once.
        self.latest_at = time.monotonic()
        self.crashes += 1
        self.failed_starts = 0 if was_ready else self.failed_starts + 1
        self.restart_at = max(
            started_at + _RESTART_SECONDS, self.latest_at + backoff_seconds(self.failed_starts)
        )


class WorkerPool:
    """Keeps as many workers on each queue as it is told to."""

    def __init__(self, settings: Settings, supervisor: str) -> None:
        self._environment = settings.environment() | _ONE_THREAD
        self._supervisor = supervisor
        self._workers: list[_WorkerProcess] = []
        self._loops: defaultdict[str, _CrashLoop] = defaultdict(_CrashLoop)

    def resize(self, queue: str, size: int) -> None:
        """Start or stop workers until the queue has `size`. One that leaves finishes its job."""
        staying = [each for each in self._workers if each.queue == queue and not each.leaving]
        for worker in staying[size:]:
            worker.leaving = True
            worker.process.terminate()
        if not size:
            self._loops.pop(queue, None)
        for _ in range(size - len(staying)):
            if (now := time.monotonic()) < self._loops[queue].restart_at:
                break
            try:
                self._workers.append(_WorkerProcess(queue, self._supervisor, self._environment))
            except (OSError, RuntimeError) as error:
                logger.warning("A %s worker could not be started: %s", queue, error)
                self._loops[queue].record(f"could not be started ({error}).", now, was_ready=False)

    def reap(self) -> list[str]:
        """Forget the workers that have exited, and return their names."""
        dead = [worker for worker in self._workers if worker.process.poll() is not None]
        for worker in dead:
            self._workers.remove(worker)
            worker.close()
            if not worker.leaving:
                logger.warning("Worker %d %s; replacing it", worker.process.pid, worker.ending())
                self._loops[worker.queue].record(
                    f"{worker.ending()}. {quote_output(worker.last_output)}",
                    worker.started_at,
                    was_ready=worker.ready_at is not None,
                )
        for worker in self._workers:
            worker.read_reports()
            loop = self._loops[worker.queue]
            if worker.ready_at and worker.started_at > loop.latest_at:
                loop.failed_starts = 0
                if time.monotonic() > worker.ready_at + _STABLE_SECONDS:
                    del self._loops[worker.queue]
        return [worker.name for worker in dead]

    def crash_report(self) -> str | None:
        """Return why workers keep dying, if they do."""
        for queue, loop in self._loops.items():
            is_recent = time.monotonic() < loop.latest_at + _RESTART_SECONDS
            if loop.crashes >= _CRASHES_TO_REPORT and (loop.failed_starts or is_recent):
                role = "Command" if queue == COMMANDS else "Step"
                return (
                    f"{role} workers keep dying. The last {loop.cause} {resource_limits()}".strip()
                )
        return None

    def check_health(self) -> None:
        """Kill the workers that have been silent for several checks, so that they are replaced.

        Checks are counted, not seconds, since the supervisor may have been suspended itself.
        """
        for worker in self._workers:
            worker.read_reports()
            if worker.missed_checks == _MOST_MISSED_CHECKS:
                logger.warning("Worker %d is frozen", worker.process.pid)
                worker.process.kill()
            elif worker.missed_checks is not None:
                worker.missed_checks += 1
            elif time.monotonic() > worker.started_at + _IMPORT_SECONDS:
                worker.missed_checks = 1

    def stop(self, grace: float) -> list[str]:
        """Give every worker `grace` seconds to finish its job, and return their names."""
        deadline = time.monotonic() + grace
        for worker in self._workers:
            worker.process.terminate()
        for worker in self._workers:
            with suppress(subprocess.TimeoutExpired):
                worker.process.wait(max(deadline - time.monotonic(), 0))
            worker.process.kill()
        for worker in self._workers:
            worker.process.wait()
            worker.close()
        return [worker.name for worker in self._workers]
