"""The home folder's layout."""

import hashlib
import os
import stat
from dataclasses import dataclass
from pathlib import Path

from lifeservice.errors import Unreachable
from lifeservice.settings import usable_cores

# The shortest limit among Linux, macOS and the BSDs is 104 bytes.
_MAX_SOCKET_PATH = 100


@dataclass(frozen=True)
class Home:
    root: Path

    @property
    def data(self) -> Path:
        return self.root / "data"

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

    def prepare(self) -> None:
        self.root.mkdir(parents=True, exist_ok=True)
        for folder in (self.data, self.logs, self.run, self.sockets):
            folder.mkdir(mode=0o700, exist_ok=True)
        self.check_sockets()
        self.sockets.chmod(0o700)

    def check_sockets(self) -> None:
        """In a shared /tmp, someone else could have made the folder first."""
        found = self.sockets.lstat()
        if self.sockets != self.run and (
            found.st_uid != os.getuid() or not stat.S_ISDIR(found.st_mode)
        ):
            raise Unreachable(f"{self.sockets} is not yours. Remove it, or use a shorter --home.")

    def step_workers(self) -> int:
        try:
            return int((self.root / "workers").read_text())
        except (OSError, ValueError):
            return usable_cores()

    def remember_step_workers(self, count: int) -> None:
        draft = self.run / f"workers.{os.getpid()}"
        draft.write_text(f"{count}\n")
        draft.replace(self.root / "workers")
