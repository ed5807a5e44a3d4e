"""A background process of which at most one runs.

The process inherits a locked file and holds it until it dies, however it dies. So the lock says
whether it is alive, and a pid left in the file is trusted only while the lock is held.
"""

import fcntl
import os
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from lifecore import __version__

# The shell exits at once, so the daemon is nobody's child and leaves no zombie in its starter.
# Standard input is the lock; it is moved aside because background jobs lose theirs.
_DETACH = 'exec 3<&0; "$@" >&2 & echo $!'


@dataclass(frozen=True)
class Daemon:
    lock: Path
    output: Path

    def alive(self) -> bool:
        try:
            with self.lock.open() as file:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        except (FileNotFoundError, NotADirectoryError):
            pass
        return False

    def pid(self) -> int | None:
        note = self._note()
        return int(note[0]) if note else None

    def is_older(self) -> bool:
        """Whether an earlier release of lifectl started it."""
        note = self._note()
        return bool(note) and _release(note[1]) < _release(__version__)

    def start(self, command: Sequence[str], environment: Mapping[str, str] | None = None) -> None:
        """The caller makes sure that it is dead, and that no one else is starting it."""
        import subprocess

        with self.lock.open("w") as lock, self.output.open("ab") as output:
            fcntl.flock(lock, fcntl.LOCK_EX)
            started = subprocess.run(
                ["/bin/sh", "-c", _DETACH, "sh", *command],
                stdin=lock,
                stdout=subprocess.PIPE,
                stderr=output,
                cwd="/",
                env=environment,
                start_new_session=True,
                check=True,
            )
            lock.write(f"{int(started.stdout)} {__version__}\n")

    def stop(self, grace: float) -> None:
        pid = self.pid()
        if pid is None:
            return
        for number, seconds in ((signal.SIGTERM, grace), (signal.SIGKILL, 5)):
            with suppress(ProcessLookupError):
                os.kill(pid, number)
            deadline = time.monotonic() + seconds
            while time.monotonic() < deadline:
                if not self.alive():
                    return
                time.sleep(0.005)

    def _note(self) -> list[str]:
        note = self.lock.read_text(errors="replace").split() if self.alive() else []
        return note if len(note) == 2 and note[0].isdecimal() else []


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
