"""A Redis client that retries passing faults, and names the cause of those that last."""

import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

from redis import Redis, exceptions
from redis.client import Pipeline

from lifecore.text import redact
from lifeservice.cancellation import Closed, is_cancelled
from lifeservice.errors import Unreachable
from lifeservice.store.connection.faults import Fault, classify
from lifeservice.store.connection.urls import connection_pool

Result = TypeVar("Result")

_RETRY_PAUSE_SECONDS = 0.05


class Server(Redis):
    """Tries each call again for `retry_seconds`, so every call must be safe to repeat.

    A fault of the server or the connection is raised as `Unreachable`, whose `stored` is False
    only if no try can have run.
    """

    label: str
    retry_seconds: float = 0
    revive: Callable[[], None] | None = None
    """Called between tries, to restart a private server."""
    _closed = False

    @classmethod
    def at(cls, url: str, role: str = "client") -> "Server":
        """Return a client of the server at `url`. It connects at its first call."""
        server = cls(connection_pool=connection_pool(url, role))
        server.label = redact(url)
        return server

    @property
    def confirmed(self) -> "Server":
        """The same server, for calls that users rely on: writes, outcomes and the feed."""
        return self

    def close(self) -> None:
        """Disconnect. A thread that is in a call gets `Closed` from its next."""
        self._closed = True
        self.connection_pool.disconnect(inuse_connections=False)

    def execute_command(self, *args: Any, **options: Any) -> Any:
        execute: Callable[..., Any] = super().execute_command
        return self._retry(lambda: execute(*args, **options))

    def batch(self, fill: Callable[[Pipeline], object], *, atomic: bool = False) -> list[Any]:
        """Send the calls that `fill` makes in one round trip, and return their replies."""

        def send() -> list[Any]:
            with self.pipeline(transaction=atomic) as pipe:
                fill(pipe)
                return pipe.execute()

        return self._retry(send)

    def run_script(self, source: str, sha: str, calls: Sequence[Sequence[Any]]) -> list[Any]:
        """Run a script once for each list of arguments, in one round trip."""

        def send() -> list[Any]:
            # One transaction, so that no call can be turned away while a later one gets through.
            with self.pipeline(transaction=len(calls) > 1) as pipe:
                for call in calls:
                    pipe.evalsha(sha, 0, *call)
                return pipe.execute()

        def load_and_send() -> list[Any]:
            try:
                return send()
            except exceptions.NoScriptError:
                Redis.execute_command(self, "SCRIPT LOAD", source)  # type: ignore[no-untyped-call]
                return send()

        return self._retry(load_and_send)

    def call_during(self, work: Callable[[], Result], *command: Any) -> tuple[Result, Any]:
        """Do `work` while the server runs a command, and return its result and the reply.

        The command gets one try, and the reply is None if that fails.
        """
        connection: Any = self._retry(self.connection_pool.get_connection)
        was_sent, reply = False, None
        try:
            with suppress(exceptions.RedisError):
                connection.send_command(*command)
                was_sent = True
            result = work()
            with suppress(exceptions.RedisError):
                reply = connection.read_response() if was_sent else None
            return result, reply
        finally:
            if reply is None:
                connection.disconnect()  # Or the next call could be given this one's reply.
            self.connection_pool.release(connection)

    def _retry(self, call: Callable[[], Result]) -> Result:
        deadline: float | None = None
        may_have_run = False
        while not (self._closed or is_cancelled()):
            try:
                return call()
            except exceptions.RedisError as error:
                if (fault := classify(error)) is None:
                    raise
                may_have_run |= fault.may_have_run
                if deadline is None or isinstance(error, exceptions.BusyLoadingError):
                    deadline = time.monotonic() + self.retry_seconds
                if not fault.passes or time.monotonic() >= deadline:
                    raise self._unreachable(fault, may_have_run) from error
            time.sleep(_RETRY_PAUSE_SECONDS)
            if self.revive:
                try:
                    self.revive()
                except Unreachable as error:
                    error.stored = None if may_have_run else False
                    raise
        if self._closed:
            self.close()  # This thread's connection was in use when the others were closed.
        raise Closed(
            "The call was cancelled, or the client closed.", stored=None if may_have_run else False
        )

    def _unreachable(self, fault: Fault, may_have_run: bool) -> Unreachable:
        message = f"The server at {self.label} {fault.advice}."
        return Unreachable(message, stored=None if may_have_run else False)
