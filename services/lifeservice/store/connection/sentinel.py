"""redis-py's Sentinel pool, made to leave a primary as soon as the Sentinels replace it.

By itself the pool asks only when it connects, and believes the first Sentinel that answers. It
would wait out a frozen primary, and stay for ever with one that does not know it was replaced.
"""

import socket
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

from redis import ConnectionPool, Redis, exceptions
from redis.sentinel import (
    MasterNotFoundError,
    Sentinel,
    SentinelConnectionPool,
    SentinelManagedConnection,
    SentinelManagedSSLConnection,
)

from lifecore.text import quote
from lifeservice.store.connection.faults import Fault, KnownFault

Address = tuple[str, int]

_WATCH_SECONDS = 0.5
_ANSWER_SECONDS = 1
_SKIP_SECONDS = 5


def sentinel_pool(
    addresses: Sequence[Address], service: str, tls: bool, options: dict[str, Any]
) -> ConnectionPool:
    """Return a pool for a service's primary, without connecting."""
    options = dict(options)
    own = [options.pop(f"sentinel_{word}", None) for word in ("username", "password")]
    user, password = own if own[1] else (options.get("username"), options.get("password"))
    to_sentinels = {key: value for key, value in options.items() if key.startswith("ssl_")} | {
        "ssl": tls,
        "protocol": 2,
        "driver_info": None,
        "socket_timeout": _ANSWER_SECONDS,
        "socket_connect_timeout": _ANSWER_SECONDS,
        "redis_connect_func": partial(_log_in, user, password),
    }
    return SentinelConnectionPool(  # type: ignore[no-untyped-call]
        service,
        _Sentinels(addresses, service, to_sentinels),
        connection_class=_TlsConnection if tls else _Connection,
        **options,
    )


def _log_in(user: str | None, password: str | None, connection: Any) -> None:
    """Offer a Sentinel the password. One that needs none refuses it, and answers all the same."""
    connection.on_connect()
    if password:
        connection.send_command("AUTH", *filter(None, [user, password]))
        with suppress(exceptions.AuthenticationError, exceptions.ResponseError):
            connection.read_response(disconnect_on_error=False)


class _Sentinels(Sentinel):
    """Finds the primary, and shuts the sockets that lead to any other server."""

    def __init__(self, addresses: Sequence[Address], service: str, options: dict[str, Any]) -> None:
        super().__init__(addresses, sentinel_kwargs=options)
        self._service = service
        self._skipped_until: dict[Redis, float] = {}
        self._sockets: WeakKeyDictionary[socket.socket, Address] = WeakKeyDictionary()
        self._lock = threading.Lock()
        self._is_watching = False

    def discover_master(self, service_name: str) -> Address:
        """Return the primary of the latest epoch: a Sentinel that is cut off names an older one."""
        answers: list[tuple[int, Address]] = []
        errors: list[exceptions.RedisError] = []
        now = time.monotonic()
        for sentinel in sorted(self.sentinels, key=lambda each: self._skipped_until.get(each, 0)):
            if answers and now < self._skipped_until.get(sentinel, 0):
                break
            try:
                answers.append(self._ask(sentinel))
            except exceptions.RedisError as error:
                errors.append(error)
                self._skipped_until[sentinel] = time.monotonic() + _SKIP_SECONDS
        if not answers:
            raise self._explain(errors)
        return max(answers)[1]

    def watch(self, sock: socket.socket, address: Address) -> None:
        """Shut this socket once its server is replaced, which ends any call that waits on it."""
        with self._lock:
            self._sockets[sock] = address
            if not self._is_watching:
                self._is_watching = True
                threading.Thread(target=self._watch_while_connected, daemon=True).start()

    def _watch_while_connected(self) -> None:
        while True:
            time.sleep(_WATCH_SECONDS)
            with self._lock:
                watched = [each for each in self._sockets.items() if each[0].fileno() >= 0]
                if not watched:
                    self._is_watching = False
                    self.close()
                    return
            with suppress(exceptions.RedisError):  # A primary works on without its Sentinels.
                primary = self.discover_master(self._service)
                for sock in (sock for sock, address in watched if address != primary):
                    with suppress(OSError):  # Closing it is left to the thread that uses it.
                        socket.socket.shutdown(sock, socket.SHUT_RDWR)

    def _ask(self, sentinel: Redis) -> tuple[int, Address]:
        """Return a Sentinel's epoch and primary."""
        pipe: Any = sentinel.pipeline(transaction=False)
        # The first has the old address until every replica has moved. The second does not.
        pipe.execute_command("SENTINEL", "MASTER", self._service)
        pipe.execute_command("SENTINEL", "GET-MASTER-ADDR-BY-NAME", self._service)
        fields, (host, port) = pipe.execute()
        return int(fields[fields.index(b"config-epoch") + 1]), (host.decode(), int(port))

    def _explain(self, errors: Sequence[exceptions.RedisError]) -> exceptions.RedisError:
        for error in errors:
            if isinstance(error, exceptions.AuthenticationError):
                advice = (
                    "has Sentinels that want another password. "
                    "End the URL with ?sentinel_password=PASSWORD"
                )
            elif "No such master" in str(error):
                advice = (
                    f"is unknown to its Sentinels, which have no service {quote(self._service)}. "
                    'Give the name that follows "sentinel monitor" in their configuration'
                )
            elif "unknown command" in str(error):
                advice = "is not a Sentinel. Give the Sentinels' ports, or a redis:// URL"
            elif isinstance(error, exceptions.ResponseError):
                return error
            else:
                continue
            return KnownFault(Fault(advice))
        return MasterNotFoundError(f"no Sentinel answers: {errors[0]}")


class _Connection(SentinelManagedConnection):
    def _connect(self) -> socket.socket:
        sock: socket.socket = super()._connect()  # type: ignore[no-untyped-call]
        self.connection_pool.sentinel_manager.watch(sock, (self.host, self.port))
        return sock


class _TlsConnection(_Connection, SentinelManagedSSLConnection):
    def _wrap_socket_with_ssl(self, sock: socket.socket) -> socket.socket:
        # A frozen server accepts and never shakes hands, and the socket is not watched yet.
        sock.settimeout(self.socket_connect_timeout)
        wrapped: socket.socket = super()._wrap_socket_with_ssl(sock)  # type: ignore[no-untyped-call]
        wrapped.settimeout(self.socket_timeout)
        return wrapped
