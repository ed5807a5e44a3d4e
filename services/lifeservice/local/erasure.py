"""Taking what was deleted off the private service's disk.

The append-only file holds every write since it was last rewritten. The home records how the log
stood at the start of the last rewrite that finished, and another is due whenever the log differs.
So a kill at any moment forgets nothing, and one rewrite serves all the deletes before it.
"""

import re
import time
from collections.abc import Collection
from contextlib import suppress
from typing import Any, NamedTuple

from redis.exceptions import ResponseError

from lifeservice.errors import Failed, Unreachable
from lifeservice.local.home import NOTHING_DELETED, Home
from lifeservice.store import keys
from lifeservice.store.documents import Documents, all_progress
from lifeservice.store.log import Log

_REST_SECONDS = 5
_REST_FACTOR = 10  # So a large log spends a tenth of its time, at most, being rewritten.
_POLL_SECONDS = 0.01


class _Rewrite(NamedTuple):
    deletions: str
    server_run: str
    started: float


class Eraser:
    """Has the log server rewrite its files after deletes."""

    def __init__(self, home: Home, log: Log) -> None:
        self._home, self._log = home, log
        self._rewrite: _Rewrite | None = None
        self._rests_until = 0.0

    def advance(self) -> bool:
        """Begin or complete a rewrite, without waiting. Return whether none is due."""
        if not self._rewrite and self._deletions() == self._home.erased():
            return True
        self._home.deleted_mark.touch()
        leftovers = list(self._home.data.glob("temp-*"))
        info: Any = self._log.redis.info("server", "persistence")
        if info["aof_rewrite_in_progress"] or info["aof_rewrite_scheduled"]:
            return False
        if rewrite := self._rewrite:
            self._rewrite, now = None, time.monotonic()
            self._rests_until = now + max(_REST_SECONDS, _REST_FACTOR * (now - rewrite.started))
            if info["aof_last_bgrewrite_status"] != "ok":
                raise Unreachable(
                    f"The log server could not rewrite its files. See {self._home.logs}/log.out."
                )
            if info["run_id"] == rewrite.server_run:
                for file in leftovers:  # Of rewrites that were killed.
                    file.unlink(missing_ok=True)
                self._home.remember_erased(rewrite.deletions)
        elif time.monotonic() >= self._rests_until:
            self._begin(info["run_id"])
        return False

    def finish(self) -> None:
        """Erase all that has been deleted, now. The workers must have stopped."""
        self._drop_outdated_projections()
        while not self.advance():
            self._rests_until = 0
            time.sleep(_POLL_SECONDS)
        self._home.deleted_mark.unlink(missing_ok=True)

    def _begin(self, server_run: str) -> None:
        rewrite = _Rewrite(self._deletions(), server_run, time.monotonic())
        self._log.redis.slowlog_reset()  # It quotes the arguments of slow commands.
        try:
            self._log.redis.bgrewriteaof()
            self._rewrite = rewrite
        except ResponseError as error:
            if "in progress" not in str(error):  # The server has just begun one by itself.
                raise

    def _deletions(self) -> str:
        """Return text that changes with each delete, and with each rebuild that follows one."""
        if not self._log.is_migrated():
            return (
                f"format 1, with {self._log.redis.hlen(keys.NAMES)} names"  # It records no deletes.
            )
        if not (count := self._log.redis.hlen(keys.DELETED)):
            return NOTHING_DELETED
        copies = sorted(all_progress(self._log.redis).items())
        return repr([count, *((name, *(x and x.rewrites for x in its)) for name, its in copies)])

    def _drop_outdated_projections(self) -> None:
        """Drop the documents that no rebuild has replaced yet. The next start makes them again."""
        for name, progress in all_progress(self._log.redis).items():
            documents = Documents(self._log.redis, name)
            rewrites = documents.rewrites(_kinds_of(name))
            if any(copy and copy.rewrites != rewrites for copy in progress):
                documents.drop()


def _kinds_of(projection: str) -> Collection[str]:
    """Return the kinds that a projection reads. None stands for all, also if it cannot be told."""
    from lifeservice.runtime.registry import projection_named

    try:
        return projection_named(projection).kinds
    except Failed:
        return ()


def blank_log_lines(home: Home, names: Collection[str]) -> None:
    """Overwrite the lines of the workers' logs that have one of these names, as a traceback may."""
    words = b"|".join(re.escape(name.encode()) for name in names)
    has_name = re.compile(rb"(?<![\w-])(?:%b)(?![\w-])" % words).search
    for path in (*home.logs.glob("service.log*"), *home.logs.glob("supervisor.out*")):
        # In place, since the supervisor goes on appending to the file.
        with suppress(FileNotFoundError), path.open("r+b") as file:
            text, start = file.read(), 0
            for line in text.split(b"\n") if any(name.encode() in text for name in names) else ():
                if has_name(line):
                    file.seek(start)
                    file.write(b"-" * len(line))
                start += len(line) + 1
