"""Starting, reviving and stopping the private service."""

import fcntl
import socket
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

from lifecore.errors import BadInput
from lifeservice.errors import Unreachable
from lifeservice.local.daemon import Daemon
from lifeservice.local.home import Home
from lifeservice.settings import Settings, idle_seconds

_START_SECONDS = 30
_BINDING_SECONDS = 5
_START_TRIES = 3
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
    def __init__(self, root: Path, notify: Callable[[str], None] = lambda _: None) -> None:
        self.home = Home(root)
        self.servers = {role: self._daemon(role) for role in _SERVER_OPTIONS}
        self.supervisor = self._daemon("supervisor")
        self._notify = notify
        self._saw_stop = False

    @staticmethod
    def chosen_by(settings: Settings, command: str) -> "LocalService":
        """For a command that makes no sense on someone else's server."""
        if settings.url:
            raise BadInput(
                f'"{command}" is for the private service, but a URL is set (--url or LIFECTL_URL). '
                "For that server, run: lifectl worker"
            )
        return LocalService(settings.home)

    @property
    def urls(self) -> tuple[str, str]:
        """The log server's and the scratch server's."""
        log, scratch = (f"unix://{quote(bytes(self._socket(role)))}" for role in self.servers)
        return log, scratch

    def start(self) -> None:
        """Make sure that every part runs, and that the servers take connections."""
        with self._explained():
            if self._whole() and not self.supervisor.is_older():
                self.home.check_sockets()
                return
            self.home.prepare()
            with self._control():
                self.home.stopped_mark.unlink(missing_ok=True)
                if self.supervisor.is_older():
                    self.supervisor.stop(grace=1)
                self._start_missing()

    def revive(self) -> None:
        """Like `start`, but a stop that was on purpose ends the call that meets it."""
        if self._saw_stop:
            self._saw_stop = False
            self.start()
        with self._explained():
            if self._whole():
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
        """Stop every part, and say whether any was running."""
        with self._explained():
            if not self.home.run.is_dir():
                return False
            with self._control():
                running = any(part.alive() for part in (self.supervisor, *self.servers.values()))
                with suppress(OSError):  # A full disk must not keep the service up.
                    self.home.stopped_mark.touch()
                self.supervisor.stop(grace=0.6)
                self._stop_servers()
                return running

    def want_step_workers(self, count: int | None) -> None:
        """Have the supervisor run `count` step workers from now on, or as many as last time."""
        with self._explained():
            if count is not None:
                self.home.remember_step_workers(count)
            self.home.warm_mark.touch()

    def retire(self) -> None:
        """Stop the servers from inside the supervisor, leaving any client free to start them."""
        with self._control():
            self._stop_servers()

    def _stop_servers(self) -> None:
        # Every write is already on disk, so there is nothing to wait for.
        for role, server in self.servers.items():
            server.stop(grace=0.3)
            self._socket(role).unlink(missing_ok=True)
        self.home.warm_mark.unlink(missing_ok=True)
        if self.home.sockets != self.home.run:
            with suppress(OSError):
                self.home.sockets.rmdir()

    def _whole(self) -> bool:
        return self.supervisor.alive() and all(map(self._listening, self.servers))

    def _start_missing(self) -> None:
        idle_seconds()  # A bad setting is refused here, where the user can see it.
        for role in self.servers:
            self._start_server(role)
        if not self.supervisor.alive():
            environment = Settings(None, None, self.home.root).environment()
            self.supervisor.start([sys.executable, "-P", "-m", "lifeservice.local"], environment)

    def _start_server(self, role: str) -> None:
        from lifeservice.local.diagnosis import check_disk, why_it_stopped

        server, tries, since = self.servers[role], 0, time.monotonic()
        while not self._ready(role):
            if not server.alive():
                if tries == _START_TRIES:
                    raise why_it_stopped(server.output, self.home.data)
                check_disk(self.home.data)
                server.start(self._server_command(role))
                tries, since = tries + 1, time.monotonic()
            elif not self._socket(role).exists() and time.monotonic() > since + _BINDING_SECONDS:
                server.stop(grace=1)  # Its socket was removed, as cleaners of /tmp do.
            if self._listening(role):
                since = time.monotonic()  # It is loading a long log.
            if time.monotonic() > since + _START_SECONDS:
                raise Unreachable(f"The {role} server does not answer. See {server.output}.")
            time.sleep(0.01)

    def _server_command(self, role: str) -> list[str]:
        from lifeservice.local.binary import server_binary

        return [
            server_binary(self.home.root, self._notify),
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
        """Whether the server has loaded its data; a damaged file shows only then."""
        with socket.socket(socket.AF_UNIX) as probe:
            probe.settimeout(_START_SECONDS)
            try:
                probe.connect(bytes(self._socket(role)))
                probe.sendall(b"PING\r\n")
                return probe.recv(64).startswith(b"+PONG")
            except TimeoutError:
                raise Unreachable(
                    f"The {role} server is frozen. Restart it with: lifectl down"
                ) from None
            except OSError:
                return False

    def _socket(self, role: str) -> Path:
        return self.home.sockets / f"{role}.sock"

    def _daemon(self, role: str) -> Daemon:
        return Daemon(self.home.run / f"{role}.lock", self.home.logs / f"{role}.out")

    @contextmanager
    def _control(self) -> Iterator[None]:
        """One starter or stopper at a time."""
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
