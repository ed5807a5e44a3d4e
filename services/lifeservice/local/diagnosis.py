"""Why a private server will not run."""

import shutil
from pathlib import Path

from lifeservice.errors import Unreachable

_LEAST_FREE_BYTES = 1 << 20
_DAMAGE = ("Bad file format", "redis-check-aof", "valkey-check-aof", "AOF", "append only file")


def check_disk(data: Path) -> None:
    if shutil.disk_usage(data).free < _LEAST_FREE_BYTES:
        raise Unreachable(
            f"The disk that holds {data} is full. Free some space; everything that was "
            "acknowledged is safe.",
            stored=None,
        )


def why_it_stopped(output: Path, data: Path) -> Unreachable:
    last_words = output.read_text(errors="replace").strip().splitlines()[-3:]
    if any("RDB format version" in line for line in last_words):
        return Unreachable(
            f"The log in {data} was written by another kind or a newer release of Redis. "
            "Put that server back on PATH; use backup and restore to move between servers."
        )
    if any(sign in line for sign in _DAMAGE for line in last_words):
        folder = data / "appendonlydir"
        return Unreachable(
            f"The log's append-only file in {folder} is damaged, and was left untouched. "
            "Restore a backup into a new home. Or copy the folder and run redis-check-aof --fix "
            "on its manifest, which drops everything after the damage."
        )
    reason = last_words[-1] if last_words else "it gave no reason"
    return Unreachable(f"Redis stopped as it started: {reason}. See {output}.")
