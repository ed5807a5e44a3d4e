"""Starting, reviving and stopping the private service."""

import fcntl
import socket
import sys
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from redis.exceptions import RedisError

from lifecore.errors import BadInput, LifectlError
from lifeservice.errors import Unreachable
from lifeservice.local.daemon import Daemon
from lifeservice.local.erasure import Eraser, blank_log_lines
from lifeservice.local.home import Home
from lifeservice.local.restarts import Restarts
from lifeservice.settings import Settings, idle_seconds
from lifeservice.store.stores import Stores

_START_SECONDS = 30
_BINDING_SECONDS = 5
_START_TRIES = 3
_SILENT_BACKOFF_SECONDS = 1  # Rather than wait longer for a restart, the caller is told the cause.
_UNSIGNALLED_STOP_SECONDS = 5
_CONTROL_SECONDS = 330  # The holder may be fetching Redis.
_SERVER_OPTIONS = {
    "log": [
        *("--appendonly", "yes"),
        # Anything less loses acknowledged writes when the server is killed.
        *("--appendfsync", "always"),
    ],
    "scratch": ["--appendonly", "no", "--dbfilename", "never-written.rdb"],
}


class LocalService:
    """The private service of one home, as any process may start, repair or stop it."""

    def __init__(self, root: Path, notify: Callable[[str], None] = lambda _: None) -> None:
        self.home = Home(root)
        self.servers = {role: self._daemon(role) for role in _SERVER_OPTIONS}
        self.supervisor = self._daemon("supervisor")
        self.daemons = {**self.servers, "supervisor": self.supervisor}
        self._notify = notify
        self._saw_stop = False

    @staticmethod
    def chosen_by(
        settings: Settings, command: str, notify: Callable[[str], None] = lambda _: None
    ) -> "LocalService":
        """Return the private service, or refuse `command` if the settings name a server."""
        if settings.url:
            raise BadInput(
                f'"{command}" is for the private service, but a URL is set (--url or LIFECTL_URL). '
                "For that server, run: lifectl worker"
            )
        return LocalService(settings.home, notify)

    @property
    def urls(self) -> tuple[str, str]:
        """The URLs of the log server and the scratch server."""
        log, scratch = (f"unix://{quote(bytes(self._socket(role)))}" for role in self.servers)
        return log, scratch

    def start(self) -> None:
        """Make sure that every part runs, and that the servers take connections."""
        with self._explained():
            if self._is_up() and not self.supervisor.is_older():
                self.home.check_sockets()
            else:
                self.home.prepare()
                with self._control():
                    if self.supervisor.is_older() and not self.supervisor.stop(grace=1):
                        raise self._cannot_stop("An older release's private service")
                    self.home.stopped_mark.unlink(missing_ok=True)
                    # A new command gets its try at once: the cause may have been put right.
                    for daemon in self.daemons.values():
                        Restarts(daemon).reset()
                    self._start_missing()
            if not self.home.manifest.exists():
                self._notify(
                    f"Warning: the log's files are missing from {self.home.data}, so it lasts "
                    "only until the service stops. Save it now with: lifectl backup FILE"
                )

    def revive(self) -> None:
        """Restart the parts that have died.

        Raises `Unreachable` with the cause if one keeps dying, and once if the stop was by `down`.
        """
        if self._saw_stop:
            self._saw_stop = False
            self.start()
        with self._explained():
            if self._is_up():
                return
            with self._control():
                if self.home.stopped_mark.exists():
                    self._saw_stop = True
                    raise Unreachable(
                        "The service was stopped. The next command starts it again.", stored=None
                    )
                self.home.prepare()
                self._start_missing()

    def stop(self) -> bool:
        """Stop every part, and return whether any was running."""
        with self._explained():
            if self.home.deleted_mark.exists():
                self.home.prepare()
            if not self.home.run.is_dir():
                return False
            with self._control():
                running = any(part.alive() for part in self.daemons.values())
                with suppress(OSError):  # A full disk must not keep the service up.
                    self.home.stopped_mark.touch()
                # A supervisor that cannot be signalled stops when it sees the mark.
                if not (
                    self.supervisor.stop(grace=0.6)
                    or self.supervisor.wait(_UNSIGNALLED_STOP_SECONDS)
                ):
                    self.home.stopped_mark.unlink(missing_ok=True)
                    raise self._cannot_stop("The private service")
                self._stop_servers()
                return running

    def want_plug_in(self, name: str) -> None:
        """Restart the supervisor from this environment, if it runs in one that lacks a plug-in."""

        def is_lacking() -> bool:
            with suppress(FileNotFoundError):  # It has only just started.
                return name not in self.home.plug_ins.read_text().splitlines()
            return False

        with self._explained():
            if is_lacking():
                with self._control():
                    if is_lacking() and self.supervisor.stop(grace=1):
                        Restarts(self.supervisor).reset()
                        self._start_missing()

    def want_step_workers(self, count: int | None) -> None:
        """Have the supervisor run `count` step workers from now on, or as many as last time."""
        with self._explained():
            if count is not None:
                self.home.remember_step_workers(count)
            self.home.warm_mark.touch()

    @contextmanager
    def deleting(self, names: Collection[str]) -> Iterator[None]:
        """Surround the delete of an entity that has had these names, so that it leaves the disk."""
        # Before, in case this process is killed, and after, in case a stop came in between.
        with suppress(OSError):  # A full disk must not prevent a delete.
            self.home.deleted_mark.touch()
        yield
        with suppress(OSError):
            blank_log_lines(self.home, names)
            self.home.deleted_mark.touch()

    def retire(self) -> None:
        """Stop the servers from inside the supervisor, leaving any client free to start them."""
        with self._control():
            self._stop_servers()

    def _erase(self) -> None:
        """Take deleted entities off the disk, starting the log server for that if need be."""
        try:
            try:
                self._ask("log", b"PING", _UNSIGNALLED_STOP_SECONDS)
            except OSError:
                self._stop_server("log")
            Restarts(self.servers["log"]).reset()
            self._start_server("log")
            with closing(Stores.at(*self.urls)) as stores:
                Eraser(self.home, stores.log).finish()
        except (LifectlError, RedisError, OSError) as error:
            self._notify(
                f"Warning: what was deleted may still be in {self.home.data}. {error}\n"
                "To try again, run: lifectl down"
            )

    def _stop_servers(self) -> None:
        if self.home.deleted_mark.exists() and self.home.manifest.exists():
            self._erase()
        for role in self.servers:
            self._stop_server(role)
        self.home.warm_mark.unlink(missing_ok=True)
        if self.home.sockets != self.home.run:
            with suppress(OSError):
                self.home.sockets.rmdir()

    def _stop_server(self, role: str) -> None:
        server = self.servers[role]
        # Every write is already on disk, so there is nothing to wait for.
        if not server.stop(grace=0.3):
            with suppress(OSError):
                self._ask(role, b"SHUTDOWN NOSAVE", _UNSIGNALLED_STOP_SECONDS)
            if not server.wait(_UNSIGNALLED_STOP_SECONDS):
                raise self._cannot_stop(f"The private service's {role} server")
        self._socket(role).unlink(missing_ok=True)

    def _cannot_stop(self, subject: str) -> Unreachable:
        return Unreachable(
            f"{subject} in {self.home.root} cannot be stopped from here: it was started in "
            "another container (pid namespace) or by another user. Run lifectl down there."
        )

    def _is_up(self) -> bool:
        return self.supervisor.alive() and all(map(self._listening, self.servers))

    def _start_missing(self) -> None:
        idle_seconds()  # A bad setting is refused here, where the user can see it.
        for role in self.servers:
            self._start_server(role)
        if not self.supervisor.alive():
            self._start_supervisor()

    def _start_supervisor(self) -> None:
        self._back_off("supervisor")
        self.home.plug_ins.unlink(missing_ok=True)
        with ExitStack() as stack:
            # With these it can tell that its home has been removed, and still find the servers.
            locks = [stack.enter_context(each.inheritable_lock()) for each in self.daemons.values()]
            Restarts(self.supervisor).note_start()
            self.supervisor.start(
                [sys.executable, "-P", "-m", "lifeservice.local", *map(str, locks)],
                Settings(None, None, self.home.root).environment(),
                locks,
            )

    def _start_server(self, role: str) -> None:
        """Start a server unless it runs, and wait until it has loaded its data."""
        from lifeservice.local.binary import server_binary
        from lifeservice.local.diagnosis import check_disk, check_log_files, why_it_stops

        server, restarts = self.servers[role], Restarts(self.servers[role])
        binary, tries, since = None, 0, time.monotonic()
        # The lock comes first: a socket outside the home may be a removed home's.
        while not (server.alive() and self._ready(role)):
            if not server.alive():
                if tries == _START_TRIES:
                    raise why_it_stops(role, restarts, self.home, binary)
                check_disk(self.home.data)
                if role == "log":
                    check_log_files(self.home)
                if not tries:
                    self._back_off(role)
                binary = binary or server_binary(self.home.root, self._notify)
                self._socket(role).unlink(missing_ok=True)
                restarts.note_start()
                server.start(self._server_command(role, binary))
                tries, since = tries + 1, time.monotonic()
            elif not self._socket(role).exists() and time.monotonic() > since + _BINDING_SECONDS:
                self._stop_server(role)  # Its socket was removed, as cleaners of /tmp do.
            if self._listening(role):
                since = time.monotonic()  # It is loading a long log.
            if time.monotonic() > since + _START_SECONDS:
                raise Unreachable(f"The {role} server does not answer. See {server.output}.")
            time.sleep(0.01)
        if tries:
            restarts.note_ready()
        if role == "log":
            self.home.remember_server(binary)

    def _back_off(self, role: str) -> None:
        """Wait until a dead daemon may be restarted, or raise the cause if that is far off."""
        from lifeservice.local.diagnosis import why_it_stops

        restarts = Restarts(self.daemons[role])
        delay = restarts.delay()
        if delay > _SILENT_BACKOFF_SECONDS:
            raise why_it_stops(role, restarts, self.home, None)
        time.sleep(delay)

    def _server_command(self, role: str, binary: str) -> list[str]:
        return [
            binary,
            *("--port", "0", "--unixsocket", str(self._socket(role)), "--unixsocketperm", "700"),
            *("--dir", str(self.home.data), "--save", "", "--loglevel", "warning"),
            *("--hz", "50"),  # Blocking reads time out, and signals are seen, this often.
            *_SERVER_OPTIONS[role],
        ]

    def _listening(self, role: str) -> bool:
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(1)
            return probe.connect_ex(bytes(self._socket(role))) == 0

    def _ready(self, role: str) -> bool:
        """Return whether the server has loaded its data. A damaged file shows only then."""
        try:
            return self._ask(role, b"PING", _START_SECONDS).startswith(b"+PONG")
        except TimeoutError:
            raise Unreachable(
                f"The {role} server is frozen. Restart it with: lifectl down"
            ) from None
        except OSError:
            return False

    def _ask(self, role: str, command: bytes, seconds: float) -> bytes:
        """Send a server one inline command, and return the start of its reply."""
        with socket.socket(socket.AF_UNIX) as connection:
            connection.settimeout(seconds)
            connection.connect(bytes(self._socket(role)))
            connection.sendall(command + b"\r\n")
            return connection.recv(64)

    def _socket(self, role: str) -> Path:
        return self.home.sockets / f"{role}.sock"

    def _daemon(self, role: str) -> Daemon:
        return Daemon(self.home.run / f"{role}.lock", self.home.logs / f"{role}.out")

    @contextmanager
    def _control(self) -> Iterator[None]:
        """Hold the lock that lets one process at a time start or stop the service."""
        with (self.home.run / "control.lock").open("a") as lock:
            deadline = time.monotonic() + _CONTROL_SECONDS
            while not _try_lock(lock):
                if time.monotonic() > deadline:
                    raise Unreachable(
                        "Another lifectl is stuck starting or stopping the service. "
                        f"End the process that holds {lock.name}."
                    )
                time.sleep(0.01)
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """Turn a failure to use the home folder into a message."""
        try:
            yield
        except OSError as error:
            raise Unreachable(
                f"The home folder {self.home.root} cannot be used: {error.strerror}. "
                "Make it a writable folder with room to spare, or choose another with --home."
            ) from error


def _try_lock(file: IO[str]) -> bool:
    try:
        fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
