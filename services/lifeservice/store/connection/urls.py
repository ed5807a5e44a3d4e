"""From a Redis URL to a pool of connections."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import unquote, urlsplit

from redis import ConnectionPool, exceptions
from redis.connection import AbstractConnection, parse_url

from lifecore.errors import BadInput
from lifeservice.store.connection.sentinel import sentinel_pool

REPLY_SECONDS = 10
"""No command may block for this long."""

# A URL's query can set any of these, and the code that reads replies depends on them.
_FIXED_OPTIONS = {
    "protocol": 2,
    "decode_responses": False,
    "encoding": "utf-8",
    "socket_timeout": REPLY_SECONDS,
    "max_connections": 1 << 16,
}


def is_sentinel(url: str) -> bool:
    """Return whether a URL names Sentinels, which in turn name the server."""
    return url.lower().startswith(("redis+sentinel:", "rediss+sentinel:"))


def connection_pool(url: str, role: str) -> ConnectionPool:
    """Return a pool for the server at `url`, without connecting."""
    if is_sentinel(url):
        return _pool_of_primary(url)
    try:
        options: dict[str, Any] = {"socket_connect_timeout": 3, "driver_info": None}
        options |= parse_url(url) | _FIXED_OPTIONS  # type: ignore[no-untyped-call]
        if "path" in options:
            options["redis_connect_func"] = lambda connection: _connect_as(role, connection)
        elif not re.fullmatch(r"/*\d*/*", urlsplit(url).path):
            raise ValueError("The database is not a number")
        pool = ConnectionPool(**options)
        pool.connection_class(**pool.connection_kwargs)
    except (ValueError, TypeError, exceptions.RedisError):
        # The text is not repeated: a password in a malformed URL cannot be found to hide.
        raise BadInput(
            "That is not a Redis URL. Write redis://HOST:PORT, rediss://HOST:PORT or unix://PATH. "
            "A database's number goes after the port, as /2. USER:PASSWORD@ goes before the host, "
            "with any punctuation percent-encoded. For Sentinels, write "
            "redis+sentinel://HOST:PORT,HOST:PORT/SERVICE."
        ) from None
    return pool


def _pool_of_primary(url: str) -> ConnectionPool:
    try:
        parts = urlsplit(url.replace("[", "%5B").replace("]", "%5D"))  # It expects one IPv6 host.
        credentials, _, hosts = parts.netloc.rpartition("@")
        if not (path := re.fullmatch(r"/([^/@]+)(?:/(\d*))?/?", parts.path)) or parts.fragment:
            raise ValueError("The path is not a service and a database")
        # The rest is as in any URL. A failover leaves little time to wait for a dead host.
        options: dict[str, Any] = {"socket_connect_timeout": 1, "driver_info": None}
        rest = f"redis://{credentials}@/{path[2] or ''}?{parts.query}"
        options |= parse_url(rest) | _FIXED_OPTIONS  # type: ignore[no-untyped-call]
        addresses = [_address(unquote(each)) for each in hosts.split(",")]
        tls = parts.scheme.startswith("rediss")
        pool = sentinel_pool(addresses, unquote(path[1]), tls, options)
        pool.connection_class(**pool.connection_kwargs)
    except (ValueError, TypeError, exceptions.RedisError):
        raise BadInput(
            "That is not a Sentinel URL. Write redis+sentinel://HOST:PORT,HOST:PORT/SERVICE, or "
            "rediss+sentinel:// for TLS. A database's number goes after the service, as /2. "
            "USER:PASSWORD@ goes before the first host, with any punctuation percent-encoded."
        ) from None
    return pool


def _address(text: str) -> tuple[str, int]:
    parts = urlsplit(f"//{text}")
    if not (parts.hostname and parts.port):
        raise ValueError("A Sentinel needs a host and a port")
    parts.hostname.encode("idna")  # As connecting would, which cannot report it.
    return parts.hostname, parts.port


def _connect_as(role: str, connection: AbstractConnection) -> None:
    """Name the connection, so that the private service can tell whether it has clients."""
    connection.on_connect()  # type: ignore[no-untyped-call]
    with suppress(exceptions.ResponseError):
        connection.send_command("CLIENT", "SETNAME", f"lifectl-{role}")  # type: ignore[no-untyped-call]
        connection.read_response()
