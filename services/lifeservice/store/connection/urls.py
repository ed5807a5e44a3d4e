"""From a Redis URL to a pool of connections."""

import re
from contextlib import suppress
from typing import Any
from urllib.parse import urlsplit

from redis import ConnectionPool, exceptions
from redis.connection import AbstractConnection, parse_url

from lifecore.errors import BadInput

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


def connection_pool(url: str, role: str) -> ConnectionPool:
    """Return a pool for the server at `url`, without connecting."""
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
            "with any punctuation percent-encoded."
        ) from None
    return pool


def _connect_as(role: str, connection: AbstractConnection) -> None:
    """Name the connection, so that the private service can tell whether it has clients."""
    connection.on_connect()  # type: ignore[no-untyped-call]
    with suppress(exceptions.ResponseError):
        connection.send_command("CLIENT", "SETNAME", f"lifectl-{role}")  # type: ignore[no-untyped-call]
        connection.read_response()
