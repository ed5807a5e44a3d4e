"""A daemon's recent starts, in a file, since any client or the supervisor may restart it."""

import json
import time
from contextlib import suppress
from dataclasses import asdict, dataclass

from lifeservice.local.daemon import Daemon
from lifeservice.workers.crashes import backoff_seconds, resource_limits

_STABLE_SECONDS = 5
_FREE_RESTARTS = 2


@dataclass
class _Run:
    """A daemon's latest run. Times are the wall clock's, which processes share."""

    crashes: int = 0
    """Short runs in a row, up to this one once it is known to have ended."""
    started_at: float = 0
    ended_at: float | None = None
    output_offset: int = 0
    limits: str = ""


class Restarts:
    """Use it only while holding the service's control lock."""

    def __init__(self, daemon: Daemon) -> None:
        self._output = daemon.output
        self._file = daemon.lock.with_suffix(".restarts")

    def delay(self) -> float:
        """Note that the daemon is dead, and return the seconds until it may be started again."""
        run, now = self._load(), time.time()
        if run.ended_at is None:
            run.crashes = run.crashes + 1 if 0 <= now - run.started_at < _STABLE_SECONDS else 0
            run.ended_at = now
            self._save(run)
        return max(backoff_seconds(run.crashes - _FREE_RESTARTS) - abs(now - run.ended_at), 0)

    def note_start(self) -> None:
        offset = self._output.stat().st_size if self._output.exists() else 0
        self._save(_Run(self._load().crashes, time.time(), None, offset, resource_limits()))

    def note_ready(self) -> None:
        """Count the run's length from now: loading a long log is no sign of health."""
        run = self._load()
        run.started_at = time.time()
        self._save(run)

    def reset(self) -> None:
        self._file.unlink(missing_ok=True)

    def last_output(self) -> list[str]:
        """Return the lines that the latest run printed."""
        with suppress(OSError), self._output.open("rb") as file:
            file.seek(self._load().output_offset)
            return [line for line in file.read().decode(errors="replace").splitlines() if line]
        return []

    def limits(self) -> str:
        """Return a sentence on the resource limits of the latest run, or "" if it had none."""
        return self._load().limits

    def _load(self) -> _Run:
        try:
            return _Run(**json.loads(self._file.read_bytes()))
        except (OSError, ValueError, TypeError):
            return _Run()

    def _save(self, run: _Run) -> None:
        with suppress(OSError):  # A full disk has a message of its own.
            self._file.write_text(json.dumps(asdict(run)))
