"""The Lua scripts, which are the only writers of commands, events and outcomes."""

from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha1
from pathlib import Path
from typing import Any

from redis.exceptions import NoScriptError, ResponseError

from lifeservice.errors import Unreachable
from lifeservice.store.server import Server

Arguments = Sequence[str | bytes | int]

FORMAT = 1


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
    source, digest = _load(script)
    while True:
        try:
            # One transaction, so that no call can be turned away while a later one gets through.
            return server.batch(
                lambda pipe: [pipe.evalsha(digest, 0, *call) for call in calls],
                atomic=len(calls) > 1,
            )
        except NoScriptError:
            server.script_load(source)
        except ResponseError as error:
            if str(error).endswith("NEWERFORMAT"):
                raise newer_store() from None
            raise


def run_in_turn(server: Server, script: str, calls: Iterator[Arguments]) -> bool:
    """Run calls until one answers 0. Each is taken while the server runs the one before."""
    call, digest = next(calls, None), _load(script)[1]
    while call is not None:
        ahead, reply = server.call_during(lambda: next(calls, None), "EVALSHA", digest, 0, *call)
        if not (run(server, script, call) if reply is None else reply):
            return False
        call = ahead
    return True


@cache
def _load(script: str) -> tuple[str, str]:
    folder = Path(__file__).with_name("lua")
    source = (folder / "prelude.lua").read_text() + (folder / f"{script}.lua").read_text()
    if script == "delete":
        # Deleting is how a full server is given room again.
        source = source.replace("#!lua", "#!lua flags=allow-oom", 1)
    return source, sha1(source.encode(), usedforsecurity=False).hexdigest()
