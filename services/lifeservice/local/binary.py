"""Choosing a Redis server to run: the home's own, one on PATH, or one fetched from conda-forge."""

import re
import shutil
import subprocess
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from lifeservice.errors import Unreachable
from lifeservice.local.home import Home
from lifeservice.store.connection.checks import OLDEST_REDIS

_FETCH_SECONDS = 300


class Release(NamedTuple):
    """A server's product, Redis or Valkey, and its major and minor version."""

    product: str
    version: tuple[int, int]

    def __str__(self) -> str:
        return f"{self.product} {self.version[0]}.{self.version[1]}"

    def surely_reads(self, writer: "Release") -> bool:
        """Return whether it is certain to read that server's files."""
        return self.product == writer.product and self.version >= writer.version


def server_binary(home: Path, notify: Callable[[str], None]) -> str:
    """Return the first server that surely reads the home's log, or else the first there is."""
    writer, others = log_writer(Home(home)), []
    for binary in _candidates(Home(home)):
        if (release := release_of(binary)) and release.version[0] >= OLDEST_REDIS:
            if writer is None or release.surely_reads(writer):
                return binary
            others.append(binary)
    # A server that cannot read the files exits and leaves them alone, so it is safe to try.
    return others[0] if others else _fetch(Home(home), notify)


def release_of(binary: str) -> Release | None:
    """Return what a program says that it is, or None if it is no server that runs here."""
    try:
        banner = subprocess.run([binary, "--version"], capture_output=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return None
    if found := re.search(rb"v=(\d+)\.(\d+)", banner):
        product = "Redis" if banner.startswith(b"Redis") else "Valkey"
        return Release(product, (int(found[1]), int(found[2])))
    return None


def log_writer(home: Home) -> Release | None:
    """Return the server that wrote the log's base file, which names it in its header."""
    for base in sorted(home.append_only.glob("*.base.rdb"), key=lambda file: -file.stat().st_mtime):
        with base.open("rb") as file:
            header = file.read(256)
        for product, field in (("Valkey", b"valkey-ver"), ("Redis", b"redis-ver")):
            if found := re.search(field + rb".(\d+)\.(\d+)", header, re.DOTALL):
                return Release(product, (int(found[1]), int(found[2])))
    return None


def _candidates(home: Home) -> Iterator[str]:
    if remembered := home.server():
        yield remembered
    for name in ("redis-server", "valkey-server"):
        if found := shutil.which(name):
            yield str(Path(found).absolute())
    if (home.fetched / "fetched").exists():
        yield str(home.fetched / "bin" / "redis-server")


def _fetch(home: Home, notify: Callable[[str], None]) -> str:
    """Install Redis in the home, unless that was done before, and return its path."""
    import asyncio

    finished = home.fetched / "fetched"
    if not finished.exists():
        notify(f"No Redis {OLDEST_REDIS} or later is on PATH. Fetching one from conda-forge, once.")
        shutil.rmtree(home.fetched, ignore_errors=True)
        try:
            asyncio.run(asyncio.wait_for(_install(home.fetched), _FETCH_SECONDS))
        except Exception as error:
            raise Unreachable(
                f"Redis could not be fetched from conda-forge ({error or 'timed out'}). Check the "
                "network and the disk, install redis-server or valkey-server, or give a server "
                "with --url."
            ) from error
        finished.touch()
    return str(home.fetched / "bin" / "redis-server")


async def _install(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    wanted = [f"redis-server >={OLDEST_REDIS}"]
    records = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    # The path is patched into libraries, where a long one does not fit. The server never uses it.
    await install(records, prefix, show_progress=False, alternative_target_prefix="/nonexistent")
