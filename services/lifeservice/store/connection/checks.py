"""Whether a user's own server can be trusted with a log."""

from collections.abc import Callable
from typing import Any, NamedTuple

from redis.exceptions import ResponseError

from lifeservice.errors import Unreachable
from lifeservice.store.connection.server import Server

OLDEST_REDIS = 7

# Only Redis 7 and later read a script's first line, so this needs no INFO.
_PROBE = "#!lua flags=no-writes,no-cluster\nreturn 1"


class Findings(NamedTuple):
    warning: str | None = None
    write_refusal: str | None = None
    """Why nothing new may be stored, if that is so."""
    is_complete: bool = True
    """False if the server hides the settings that decide whether it keeps what it is given."""


def check_version(server: Server) -> None:
    """Refuse a server that cannot run the scripts: an old one, or a node of a cluster."""
    try:
        server.eval(_PROBE, 0)
    except ResponseError:
        raise Unreachable(
            f"The server at {server.label} cannot run lifectl's scripts, as those before Redis "
            f"{OLDEST_REDIS} cannot. Use Redis {OLDEST_REDIS}+ or Valkey."
        ) from None


def check_server(server: Server) -> Findings:
    """Refuse a server that cannot hold a log, and return what else is wrong with it."""
    check_version(server)
    subject = f"The server at {server.label}"
    info = if_allowed(lambda: server.info("memory", "persistence"))
    config = if_allowed(lambda: server.config_get("appendfsync"))
    policy = str(info.get("maxmemory_policy", "noeviction"))
    if policy != "noeviction":
        advice = f"({policy}), which could delete history. Set maxmemory-policy to noeviction."
        if not info.get("maxmemory"):
            return Findings(f"{subject} will use eviction once it has a maxmemory {advice}")
        if policy.startswith("allkeys"):
            raise Unreachable(f"{subject} has eviction on {advice}")
        # Only what is staged for a new entity expires, so the history that is there is safe.
        return Findings(write_refusal=f"{subject} has eviction on {advice}")
    if not info.get("aof_enabled", True):
        return Findings(
            f"{subject} has no append-only persistence, so a restart loses data. "
            "Set appendonly to yes and appendfsync to always."
        )
    if config.get("appendfsync", "always") != "always":
        return Findings(
            f"{subject} can lose its last writes in a crash. Set appendfsync to always."
        )
    if "aof_enabled" in info and config:
        return Findings()
    return Findings(
        f"{subject} does not allow {'CONFIG' if info else 'INFO'}, so its durability was not "
        "checked. It needs appendonly yes, appendfsync always and maxmemory-policy noeviction.",
        is_complete=False,
    )


def if_allowed(ask: Callable[[], Any]) -> dict[str, Any]:
    """Return the answer to INFO or CONFIG, or nothing on a server that denies it."""
    try:
        return dict(ask())
    except (ResponseError, Unreachable):
        return {}
