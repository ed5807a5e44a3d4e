"""Notes on why work is not moving, which workers leave for the clients that wait."""

from contextlib import suppress
from typing import Any

from redis.exceptions import RedisError

from lifeservice.errors import Unreachable
from lifeservice.store.connection.server import Server
from lifeservice.store.keys import PREFIX

_SECONDS = 15
# A full server is one of the obstacles.
_SET = "#!lua flags=allow-oom\nreturn redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])"


def report(scratch: Server, message: str, uid: str = "") -> None:
    """Note what holds up one entity or, with no uid, all work. A note lasts 15 s."""
    with suppress(Unreachable, RedisError):
        scratch.eval(_SET, 1, _key(uid), message, _SECONDS)


def report_server_error(scratch: Server, error: Exception, uid: str) -> None:
    """Note which server's error holds up an entity's long work."""
    cause = error.message if isinstance(error, Unreachable) else f"A server answered: {error}"
    report(scratch, cause, uid)


def clear(scratch: Server, uid: str) -> None:
    scratch.unlink(_key(uid))


def latest(scratch: Server, uid: str = "") -> str | None:
    """Return the note on this entity, or else the one on all work."""
    notes: Any = scratch.mget(_key(uid), _key(""))
    return next((note.decode() for note in notes if note), None)


def _key(uid: str) -> str:
    return f"{PREFIX}obstacle:{uid}"
