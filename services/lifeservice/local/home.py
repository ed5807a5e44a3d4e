"""The home folder's layout."""

import hashlib
import os
import stat
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from lifeservice.errors import Unreachable
from lifeservice.settings import usable_cores

# The shortest limit among Linux, macOS and the BSDs is 104 bytes.
_MAX_SOCKET_PATH = 100

NOTHING_DELETED = "[0]"


@dataclass(frozen=True)
class Home:
    """The paths under one home folder, and the little that it remembers."""

    root: Path

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def append_only(self) -> Path:
        return self.data / "appendonlydir"

    @property
    def manifest(self) -> Path:
        """Redis's list of the files that make up the log."""
        return self.append_only / "appendonly.aof.manifest"

    @property
    def server_record(self) -> Path:
        """Present once the home has held a log. It holds the path of the server, if known."""
        return self.root / "server"

    @property
    def fetched(self) -> Path:
        """Where Redis is installed if there is none on PATH."""
        return self.root / "redis"

    @property
    def logs(self) -> Path:
        return self.root / "logs"

    @property
    def run(self) -> Path:
        return self.root / "run"

    @property
    def sockets(self) -> Path:
        if len(bytes(self.run / "scratch.sock")) <= _MAX_SOCKET_PATH:
            return self.run
        # Not TMPDIR: every client must arrive at the same place.
        digest = hashlib.sha256(bytes(self.root)).hexdigest()[:20]
        return Path(f"/tmp/lifectl-{os.getuid()}-{digest}")

    @property
    def stopped_mark(self) -> Path:
        """Left by `down`, so that waiting clients do not take the stop for a crash."""
        return self.run / "stopped"

    @property
    def warm_mark(self) -> Path:
        """Present once step workers are wanted."""
        return self.run / "warm"

    @property
    def deleted_mark(self) -> Path:
        """Present from a delete until a stop has seen that its bytes are off the disk."""
        return self.root / "deleted"

    def erased(self) -> str:
        """Return the deletions that the log's files are known to be rid of, in `Eraser`'s form."""
        try:
            return (self.root / "erased").read_text(errors="replace").strip()
        except FileNotFoundError:
            return ""

    def remember_erased(self, deletions: str) -> None:
        self._write(self.root / "erased", deletions)

    @property
    def plug_ins(self) -> Path:
        """The names of the simulations and projections that the supervisor finds, one a line."""
        return self.run / "plug-ins"

    def remember_plug_ins(self, names: Sequence[str]) -> None:
        self._write(self.plug_ins, "\n".join(names))

    def prepare(self) -> None:
        """Make the folders that are missing."""
        self.root.mkdir(parents=True, exist_ok=True)
        for folder in (self.data, self.logs, self.run, self.sockets):
            folder.mkdir(mode=0o700, exist_ok=True)
        self.check_sockets()
        self.sockets.chmod(0o700)
        if not (self.server_record.exists() or self.manifest.exists()):
            self.remember_erased(NOTHING_DELETED)

    def check_sockets(self) -> None:
        """Refuse a socket folder that someone else made first in a shared /tmp."""
        found = self.sockets.lstat()
        if self.sockets != self.run and (
            found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode)
        ):
            raise Unreachable(f"{self.sockets} is not yours. Remove it, or use a shorter --home.")

    def server(self) -> str | None:
        """Return the path of the server that last ran the log."""
        try:
            return os.fsdecode(self.server_record.read_bytes()).removesuffix("\n") or None
        except FileNotFoundError:
            return None

    def remember_server(self, binary: str | None) -> None:
        """Record that the home holds a log, and which server runs it if that is known."""
        if not self.server_record.exists() or (binary and binary != self.server()):
            self._write(self.server_record, binary or "")

    def step_workers(self) -> int:
        """Return the remembered number of step workers, or else one for each core."""
        try:
            return int((self.root / "workers").read_text())
        except (OSError, ValueError):
            return usable_cores()

    def remember_step_workers(self, count: int) -> None:
        self._write(self.root / "workers", str(count))

    def _write(self, file: Path, line: str) -> None:
        """Replace a one-line file, so that no reader finds it half written."""
        draft = self.run / f"{file.name}.{os.getpid()}"
        draft.write_bytes(os.fsencode(line + "\n"))
        draft.replace(file)
