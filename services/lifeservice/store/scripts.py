"""Running the Lua scripts, which are the only writers of commands, events and outcomes."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from functools import cache
from hashlib import sha1
from pathlib import Path
from typing import Any

from redis.exceptions import ResponseError

from lifeservice.errors import Failed, Unreachable
from lifeservice.store.connection.server import Server

Arguments = Sequence[str | bytes | int]

FORMAT = 2
DAMAGED = "Part of the history is missing or damaged. To see where, run: lifectl replay --verify"

_ANY_FORMAT = {"delete", "heads", "migrate", "probe", "unmigrate"}
_CHANGING_ENTITIES = {"adopt", "append", "commit", "delete", "migrate", "rename", "stage"}


class NotMigrated(Unreachable):
    """The store is in an older format, which the next client to connect migrates."""


def newer_store() -> Unreachable:
    return Unreachable(
        f"This log was written by a newer lifectl; this one reads format {FORMAT}. Upgrade lifectl."
    )


def run(server: Server, script: str, arguments: Arguments) -> Any:
    return run_many(server, script, [arguments])[0]


def run_many(server: Server, script: str, calls: Sequence[Arguments]) -> list[Any]:
    """Run the calls in order, in one round trip and so with one sync of the disk."""
    if not calls:
        return []
    try:
        return server.run_script(*_load(script), calls)
    except ResponseError as error:
        if error.status_code == "NEWERFORMAT":
            raise newer_store() from None
        if error.status_code == "OLDERFORMAT":
            raise NotMigrated("This log is in format 1. To migrate it, run: lifectl list") from None
        if error.status_code == "DAMAGED":
            raise Failed(DAMAGED) from None
        raise Unreachable(
            f"The server at {server.label} could not run a script ({str(error)[-200:]}). "
            "See that nothing else writes to the lifectl:* keys.",
            stored=None,
        ) from error


def sent_ahead(
    server: Server, script: str, arguments: Arguments
) -> AbstractContextManager[Callable[[], Any]]:
    """Start a script, as `Server.sent_ahead` does a command."""
    return server.sent_ahead("EVALSHA", _load(script)[1], 0, *arguments)


def run_in_turn(server: Server, script: str, calls: Iterator[Arguments]) -> bool:
    """Run calls until one answers 0. Each is taken while the server runs the one before."""
    call = next(calls, None)
    while call is not None:
        with sent_ahead(server, script, call) as receive:
            ahead, reply = next(calls, None), receive()
        if not (run(server, script, call) if reply is None else reply):
            return False
        call = ahead
    return True


@cache
def _load(script: str) -> tuple[str, str]:
    """Return a script's whole source, and its SHA-1."""
    folder = Path(__file__).with_name("lua")
    shared = ["prelude", "entities"] if script in _CHANGING_ENTITIES else ["prelude"]
    prelude = "".join((folder / f"{name}.lua").read_text() for name in shared)
    # The first line must stay first. With it, a full server refuses a script whole, not half way.
    shebang, _, body = next(folder.rglob(f"{script}.lua")).read_text().partition("\n")
    called = sorted(set(re.findall(r"redis\.call\('(\w+)'", prelude + body)))
    commands = "" if "no-writes" in shebang else ", ".join(map(repr, called))
    any_format = "true" if script in _ANY_FORMAT else "false"
    source = (
        f"{shebang}\nlocal COMMANDS, ANY_FORMAT = {{ {commands} }}, {any_format}\n{prelude}{body}"
    )
    return source, sha1(source.encode(), usedforsecurity=False).hexdigest()
