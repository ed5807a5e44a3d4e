"""Why a part of the private service must not start, or will not stay up."""

import re
import shutil
from pathlib import Path

from lifeservice.errors import Unreachable
from lifeservice.local.binary import log_writer, release_of
from lifeservice.local.home import Home
from lifeservice.local.restarts import Restarts
from lifeservice.workers.crashes import quote_output

_LEAST_FREE_BYTES = 1 << 20
_WRITE_ERROR = re.compile(r"AOF write error|writing to the AOF|Can't open|Can't persist")
_READ_ERROR = re.compile(r"Bad file format|check-aof|AOF|append only file|RDB")
_LOG_PREFIX = re.compile(r"^\d+:\w \d+ \w+ \d+ [\d:.]+ . ")
_ROUTINE = re.compile(r"WARNING|oO0Oo|version=|Configuration loaded|Server initialized")


def check_disk(data: Path) -> None:
    """Refuse to start a server on a full disk."""
    if shutil.disk_usage(data).free < _LEAST_FREE_BYTES:
        raise Unreachable(
            f"The disk that holds {data} is full. Free some space; everything that was "
            "acknowledged is safe.",
            stored=None,
        )


def check_log_files(home: Home) -> None:
    """Refuse to start on a log that has lost files. Redis would take it for a new, empty one."""
    # A first start that is cut short leaves only an empty base file, numbered 1.
    files = [
        file.name
        for file in home.append_only.glob("appendonly.aof.*.*")
        if file.stat().st_size and not file.name.endswith(".1.base.rdb")
    ]
    if home.manifest.exists():
        has_writes = any(name.endswith(".incr.aof") for name in files)
        if not has_writes or b".incr.aof" in home.manifest.read_bytes():
            return
        problem = "is cut short"
    elif files:
        problem = "is missing"
    elif home.server_record.exists():
        raise Unreachable(
            f"This home has held a log, but its files are missing from {home.data}. Put them "
            "back, or restore a backup into a new home. To begin again with an empty log, remove "
            f"{home.server_record}.",
            stored=None,
        )
    else:
        return
    raise Unreachable(
        f"The log's manifest, {home.manifest}, {problem}. The other files were left untouched. "
        "Put it back, or restore a backup into a new home.",
        stored=None,
    )


def why_it_stops(role: str, restarts: Restarts, home: Home, binary: str | None) -> Unreachable:
    """Return the error for a daemon that keeps exiting. `binary` is a server that never loaded."""
    lines = [_LOG_PREFIX.sub("", line) for line in restarts.last_output()]
    lines = [line.strip() for line in lines if not _ROUTINE.search(line)]
    ending = " ".join(lines[-3:])
    if role == "log" and binary and _READ_ERROR.search(ending) and not _WRITE_ERROR.search(ending):
        return _why_unreadable(home, binary)
    part = role if role == "supervisor" else f"{role} server"
    last_output = " ".join(lines[-1 if role == "supervisor" else -2 :])
    advice = restarts.limits() or f"See {home.logs}."
    return Unreachable(
        f"The private service's {part} keeps stopping. {quote_output(last_output)} {advice}",
        stored=None,
    )


def _why_unreadable(home: Home, binary: str) -> Unreachable:
    writer, reader = log_writer(home), release_of(binary)
    if writer and reader and not reader.surely_reads(writer):
        return Unreachable(
            f"The log in {home.data} was written by {writer}, and {reader} ({binary}) cannot "
            f"read it. It was left untouched. Put {writer} or later on PATH; use backup and "
            "restore to move between servers.",
            stored=None,
        )
    return Unreachable(
        f"The log's append-only file in {home.append_only} is damaged, and was left untouched. "
        "Restore a backup into a new home. Or copy the folder and run redis-check-aof --fix "
        "on its manifest, which drops everything after the damage.",
        stored=None,
    )
