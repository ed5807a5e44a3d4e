"""A background process of which at most one runs.

The process inherits a locked file and holds it until it dies, however it dies. So the lock says
whether it is alive. The file holds its pid and release, but a pid means something only in the
namespace that gave it, so a process is signalled only if it is seen to hold that very file.
"""

import fcntl
import os
import signal
import stat
import sys
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from lifecore import __version__

# The shell exits at once, so the daemon is nobody's child and leaves no zombie in its starter.
# Standard input is the lock; it is moved aside because background jobs lose theirs.
# With SIGXFSZ ignored, a process that meets a file size limit can say so before it exits.
_DETACH = "trap '' XFSZ; exec 3<&0; \"$@\" >&2 & echo $!"
_HELD_AS = 3
_KILL_SECONDS = 5


@dataclass(frozen=True)
class LockFile:
    """An open lock file, which still leads to its holder after it has been deleted."""

    descriptor: int

    def is_held(self) -> bool:
        try:
            fcntl.flock(self.descriptor, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
        fcntl.flock(self.descriptor, fcntl.LOCK_UN)
        return False

    def is_at(self, path: Path) -> bool:
        """Return whether the path still leads to this file."""
        try:
            return os.path.samestat(path.stat(), os.fstat(self.descriptor))
        except (FileNotFoundError, NotADirectoryError):
            return False

    def holder(self) -> tuple[int, str] | None:
        """Return the holder's pid and release, as its starter wrote them."""
        words = os.pread(self.descriptor, 256, 0).decode(errors="replace").split()
        if len(words) == 2 and words[0].isdecimal() and self.is_held():
            return int(words[0]), words[1]
        return None

    def send_signal(self, number: int) -> bool:
        """Signal the holder, and return whether that could be done from this pid namespace."""
        with suppress(OSError):
            if (holder := self.holder()) and self._is_held_by(holder[0]):
                os.kill(holder[0], number)
                return True
        return False

    def wait(self, seconds: float) -> bool:
        """Wait for the holder to exit, and return whether it has."""
        deadline = time.monotonic() + seconds
        while self.is_held():
            if time.monotonic() > deadline:
                return False
            time.sleep(0.005)
        return True

    def _is_held_by(self, pid: int) -> bool:
        if sys.platform != "linux":
            return True  # No other system has pid namespaces.
        if Path("/proc/self").readlink().name != str(os.getpid()):
            return False  # This /proc shows another namespace's processes.
        link = Path(f"/proc/{pid}/fd/{_HELD_AS}")
        # Only the holder has it open for writing, which the link's own mode shows.
        return self.is_at(link) and bool(link.lstat().st_mode & stat.S_IWUSR)


@dataclass(frozen=True)
class Daemon:
    """A daemon's lock file, and the file that takes its output."""

    lock: Path
    output: Path

    def alive(self) -> bool:
        with self._opened() as lock:
            return lock is not None and lock.is_held()

    def pid(self) -> int | None:
        """Return its pid in the namespace where it was started, if it is alive."""
        holder = self._holder()
        return holder[0] if holder else None

    def is_older(self) -> bool:
        """Return whether an earlier release of lifectl started it."""
        holder = self._holder()
        return holder is not None and _release(holder[1]) < _release(__version__)

    def start(
        self,
        command: Sequence[str],
        environment: Mapping[str, str] | None = None,
        descriptors: Sequence[int] = (),
    ) -> None:
        """Start it. The caller makes sure that it is dead, and that no one else is starting it."""
        import subprocess

        with self.lock.open("w") as lock, self.output.open("ab") as output:
            fcntl.flock(lock, fcntl.LOCK_EX)
            started = subprocess.run(
                ["/bin/sh", "-c", _DETACH, "sh", *command],
                stdin=lock,
                stdout=subprocess.PIPE,
                stderr=output,
                pass_fds=descriptors,
                cwd="/",
                env=environment,
                start_new_session=True,
                check=True,
            )
            lock.write(f"{int(started.stdout)} {__version__}\n")

    def stop(self, grace: float) -> bool:
        """Send SIGTERM, then SIGKILL after `grace` seconds. Return whether it is dead."""
        with self._opened() as lock:
            if lock is None:
                return True
            if lock.send_signal(signal.SIGTERM) and not lock.wait(grace):
                lock.send_signal(signal.SIGKILL)
                lock.wait(_KILL_SECONDS)
            return not lock.is_held()

    def wait(self, seconds: float) -> bool:
        """Wait for it to exit, and return whether it has."""
        with self._opened() as lock:
            return lock is None or lock.wait(seconds)

    @contextmanager
    def inheritable_lock(self) -> Iterator[int]:
        """Yield a descriptor of the lock file that `start` can pass on, for a `LockFile`."""
        self.lock.touch()
        with self.lock.open() as file:
            descriptor = fcntl.fcntl(file, fcntl.F_DUPFD_CLOEXEC, _HELD_AS + 1)
        try:
            yield descriptor
        finally:
            os.close(descriptor)

    def _holder(self) -> tuple[int, str] | None:
        with self._opened() as lock:
            return lock.holder() if lock else None

    @contextmanager
    def _opened(self) -> Iterator[LockFile | None]:
        try:
            file = self.lock.open()
        except (FileNotFoundError, NotADirectoryError):
            yield None
        else:
            with file:
                yield LockFile(file.fileno())


def _release(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdecimal()]
