"""A supervisor's worker processes."""

import logging
import subprocess
import sys
import threading
import time
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from lifecore.text import escape_controls
from lifeservice.settings import Settings
from lifeservice.store.records import fresh_id

logger = logging.getLogger(__name__)

_RESPAWN_SECONDS = 0.5
_BIRTH_SECONDS = 60
_MOST_ABSENCES = 3
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")


@dataclass
class _Member:
    name: str
    queue: str
    process: subprocess.Popen[bytes]
    started: float
    leaving: bool = False
    absences: int | None = None
    """Roll calls missed in a row; None until it has answered one."""


class Crew:
    def __init__(self, settings: Settings, supervisor: str) -> None:
        self._environment = settings.environment() | _ONE_THREAD
        self._supervisor = supervisor
        self._members: list[_Member] = []

    def resize(self, queue: str, size: int) -> None:
        """Start or dismiss workers until the queue has `size`. One that leaves ends its job."""
        staying = [each for each in self._members if each.queue == queue and not each.leaving]
        for member in staying[size:]:
            member.leaving = True
            member.process.terminate()
        for _ in range(size - len(staying)):
            self._members.append(self._start(queue))

    def bury(self) -> list[str]:
        """Forget the workers that have exited, and return their names."""
        # One that dies at birth keeps its place a moment, so that respawning cannot spin.
        born_by = time.monotonic() - _RESPAWN_SECONDS
        dead = [
            member
            for member in self._members
            if member.process.poll() is not None and member.started < born_by
        ]
        for member in dead:
            self._members.remove(member)
            assert member.process.stdin
            member.process.stdin.close()
            if not member.leaving:
                pid, status = member.process.pid, member.process.returncode
                logger.warning("Worker %d exited with status %d; replacing it", pid, status)
        return [member.name for member in dead]

    def call_roll(self, present: Collection[str]) -> None:
        """Kill the workers that have long been silent, so that they are replaced."""
        for member in self._members:
            if member.name in present:
                member.absences = 0
            elif member.absences is not None or time.monotonic() > member.started + _BIRTH_SECONDS:
                member.absences = (member.absences or 0) + 1
                if member.absences == _MOST_ABSENCES:
                    logger.warning("Worker %d is frozen", member.process.pid)
                    member.process.kill()

    def stop(self, grace: float) -> list[str]:
        """Give every worker `grace` seconds to finish its job, and return their names."""
        deadline = time.monotonic() + grace
        for member in self._members:
            member.process.terminate()
        for member in self._members:
            with suppress(subprocess.TimeoutExpired):
                member.process.wait(max(deadline - time.monotonic(), 0))
            member.process.kill()
        for member in self._members:
            member.process.wait()
        return [member.name for member in self._members]

    def _start(self, queue: str) -> _Member:
        name = fresh_id()
        process = subprocess.Popen(
            # -P keeps the current folder off the import path.
            [sys.executable, "-P", "-m", "lifeservice.workers", queue, name, self._supervisor],
            env=self._environment,
            stdin=subprocess.PIPE,  # It closes when this process dies, and the worker follows.
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            process_group=0,  # Ctrl-C reaches the supervisor alone.
        )
        threading.Thread(target=_relay, args=[process.stdout], daemon=True).start()
        logger.info("Started %s worker %d", queue, process.pid)
        return _Member(name, queue, process, time.monotonic())


def _relay(output: IO[bytes]) -> None:
    with output:
        for line in output:
            logger.warning("%s", escape_controls(line.decode(errors="replace").rstrip()))
