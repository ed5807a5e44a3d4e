"""A Redis client that retries passing faults, and names the cause of those that last."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from redis import Redis, exceptions
from redis.client import Pipeline

from lifecore.text import redact
from lifeservice.cancellation import Closed, is_cancelled
from lifeservice.errors import Unreachable
from lifeservice.store.connection.faults import Fault, classify
from lifeservice.store.connection.replication import Barrier
from lifeservice.store.connection.urls import connection_pool

Result = TypeVar("Result")

_RETRY_PAUSE_SECONDS = 0.05
_POLLS = ("GET", "XREAD")
"""How a follower asks whether the feed has grown."""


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
    _confirmed: "Server | None" = None

    @classmethod
    def at(cls, url: str, role: str = "client", replicas: int = 0) -> "Server":
        """Return a client of the server at `url`. It connects at its first call."""
        server = cls(connection_pool=connection_pool(url, role))
        server.label = redact(url)
        if replicas:
            server._confirmed = _Confirmed(server, Barrier(replicas, server.label))
        return server

    @property
    def confirmed(self) -> "Server":
        """The same server, for calls that users rely on: writes, outcomes and the feed.

        If replicas are required, a call returns only once they hold all that it wrote or saw.
        """
        return self._confirmed or self

    def locate(self) -> None:
        """Raise `Unreachable` unless Sentinels name the server, whether or not it is up."""
        pool: Any = self.connection_pool
        self._retry(pool.get_master_address)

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

    @contextmanager
    def sent_ahead(self, *command: Any) -> Iterator[Callable[[], Any]]:
        """Send a command, and yield a function that awaits its reply, to work in the meantime.

        The command gets one try, and the reply is None if that fails.
        """
        connection: Any = self._retry(self.connection_pool.get_connection)
        was_sent, reply = False, None

        def receive() -> Any:
            nonlocal reply
            with suppress(exceptions.RedisError):
                reply = connection.read_response() if was_sent else None
            return reply

        try:
            with suppress(exceptions.RedisError):
                connection.send_command(*command)
                was_sent = True
            yield receive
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


class _Confirmed(Server):
    """A server's sibling on the same pool, whose every try ends with the barrier."""

    def __init__(self, server: Server, barrier: Barrier) -> None:
        super().__init__(connection_pool=server.connection_pool)
        self.label, self.response_callbacks = server.label, server.response_callbacks
        self._server, self._barrier = server, barrier
        self._last_polls: dict[str, object] = {}

    def close(self) -> None:
        self._server.close()

    def execute_command(self, *args: Any, **options: Any) -> Any:
        return self.batch(lambda pipe: pipe.execute_command(*args, **options))[0]  # type: ignore[no-untyped-call]

    def pipeline(self, transaction: bool = True, shard_hint: Any = None) -> Pipeline:
        pipe = _ConfirmedPipeline(self.connection_pool, self.response_callbacks, transaction, None)
        pipe.confirm = self._confirm
        return pipe

    def _confirm(self, connection: Any, commands: list[Any], replies: list[Any]) -> None:
        name = commands[0][0]
        # A poll that gets the answer last confirmed shows nothing new, so idling writes nothing.
        poll = repr((commands, replies)) if len(commands) == 1 and name in _POLLS else None
        if poll is None or poll != self._last_polls.get(name):
            self._barrier.wait(connection)
            self._last_polls[name] = poll

    def _retry(self, call: Callable[[], Result]) -> Result:
        return self._server._retry(call)


class _ConfirmedPipeline(Pipeline):
    """Confirms on its own connection: another one might lead to a newer primary."""

    confirm: Callable[[Any, list[Any], list[Any]], None]
    _is_executing = False

    def execute(self, raise_on_error: bool = True) -> list[Any]:
        commands = [arguments for arguments, _ in self.command_stack]
        self._is_executing = True
        try:
            if replies := super().execute(raise_on_error):
                self.confirm(self.connection, commands, replies)
            return replies
        finally:
            self._is_executing = False
            self.reset()

    def reset(self) -> None:  # type: ignore[override]
        if not self._is_executing:  # It gives the connection back.
            super().reset()
