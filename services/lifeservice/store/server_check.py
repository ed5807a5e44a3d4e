"""Whether someone else's server can be trusted with a log."""

from contextlib import suppress

from redis.exceptions import ResponseError

from lifeservice.errors import Unreachable
from lifeservice.store.server import Server

OLDEST_REDIS = 7


def check_server(server: Server) -> str | None:
    """Refuse a server that cannot hold a log; return a warning about one that may lose it."""
    subject = f"The server at {server.label}"
    try:
        info = server.info()
    except ResponseError as error:
        raise Unreachable(f"{subject} turned us away ({error}). Check the URL.") from None
    version = str(info["redis_version"])
    if int(version.split(".")[0]) < OLDEST_REDIS:
        raise Unreachable(f"{subject} is Redis {version}. Use Redis {OLDEST_REDIS}+ or Valkey.")
    if info.get("cluster_enabled"):
        raise Unreachable(f"{subject} is part of a cluster. Use a single server.")
    if (policy := str(info.get("maxmemory_policy"))).startswith("allkeys"):
        advice = f"({policy}), which would delete history. Set maxmemory-policy to noeviction."
        if info.get("maxmemory"):
            raise Unreachable(f"{subject} has eviction on {advice}")
        return f"{subject} will use eviction once it has a maxmemory {advice}"
    if not info.get("aof_enabled"):
        return (
            f"{subject} has no append-only persistence, so a restart loses data. "
            "Set appendonly to yes and appendfsync to always."
        )
    # Hosted servers often hide their configuration.
    with suppress(ResponseError, Unreachable):
        if server.config_get("appendfsync").get("appendfsync", "always") != "always":
            return f"{subject} can lose its last writes in a crash. Set appendfsync to always."
    return None
