"""Finding a Redis server to run: on PATH, or else fetched once from conda-forge."""

import asyncio
import re
import shutil
import subprocess
from collections.abc import Callable
from pathlib import Path

from lifeservice.errors import Unreachable
from lifeservice.store.server_check import OLDEST_REDIS

_FETCH_SECONDS = 300


def server_binary(home: Path, notify: Callable[[str], None]) -> str:
    for name in ("redis-server", "valkey-server"):
        if (found := shutil.which(name)) and _is_recent(found):
            return str(Path(found).absolute())
    prefix = home / "redis"
    finished = prefix / "fetched"
    if not finished.exists():
        notify(f"No Redis {OLDEST_REDIS} or later is on PATH. Fetching one from conda-forge, once.")
        shutil.rmtree(prefix, ignore_errors=True)
        try:
            asyncio.run(asyncio.wait_for(_fetch(prefix), _FETCH_SECONDS))
        except Exception as error:
            raise Unreachable(
                f"Redis could not be fetched from conda-forge ({error or 'timed out'}). Check the "
                "network and the disk, install redis-server or valkey-server, or give a server "
                "with --url."
            ) from error
        finished.touch()
    return str(prefix / "bin" / "redis-server")


def _is_recent(binary: str) -> bool:
    try:
        banner = subprocess.run([binary, "--version"], capture_output=True, timeout=10).stdout
    except (OSError, subprocess.TimeoutExpired):
        return False
    major = re.search(rb"v=(\d+)", banner)
    return major is not None and int(major[1]) >= OLDEST_REDIS


async def _fetch(prefix: Path) -> None:
    from rattler import VirtualPackage, install, solve

    wanted = [f"redis-server >={OLDEST_REDIS}"]
    records = await solve(["conda-forge"], wanted, virtual_packages=VirtualPackage.detect())
    # The path is patched into libraries, where a long one does not fit. The server never uses it.
    await install(records, prefix, show_progress=False, alternative_target_prefix="/nonexistent")
