"""A Redis connection that rides out passing faults and explains the lasting ones."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from redis import Redis, exceptions
from redis.client import Pipeline

from lifecore.errors import BadInput
from lifeservice.errors import Unreachable

Result = TypeVar("Result")

REPLY_SECONDS = 10
"""No command may block for this long."""

_LASTING_FAULTS = (
    (exceptions.AuthenticationError, "wants another password. Put it in LIFECTL_URL"),
    (exceptions.InvalidResponse, "does not answer as Redis does. Check the URL"),
    (exceptions.OutOfMemoryError, "is out of memory. Raise its maxmemory, or delete something"),
    (exceptions.ReadOnlyError, "is a read-only replica. Give the primary's URL"),
    (exceptions.NoPermissionError, "denies this user a command. Allow all on lifectl:* keys"),
)


def redact(text: str) -> str:
    """Remove the password from any Redis URL in the text."""
    text = re.sub(r"(?i)(://[^:/@\s]*):\S*@", r"\1@", text).replace("://@", "://")
    return re.sub(r"(?i)([?&]\w*password=)[^&\s]*", r"\1***", text)


class Server(Redis):
    """Tries each call again for `retry_seconds` seconds, so every call must be safe to repeat."""

    label: str
    retry_seconds: float = 0
    revive: Callable[[], None] | None = None

    @classmethod
    def at(cls, url: str, role: str = "client") -> "Server":
        """No connection is made until the first call."""
        try:
            server = cls.from_url(
                url,
                protocol=2,
                client_name=f"lifectl-{role}",
                driver_info=None,
                socket_timeout=REPLY_SECONDS,
                socket_connect_timeout=3,
            )
            server.connection_pool.connection_class(**server.connection_pool.connection_kwargs)
        except (ValueError, TypeError, exceptions.RedisError):
            # The text is not repeated: a password in a malformed URL cannot be found to hide.
            raise BadInput(
                "That is not a Redis URL. Write redis://[:PASSWORD@]HOST:PORT[/DB], rediss://... "
                "or unix://PATH, and percent-encode any punctuation in the password."
            ) from None
        assert isinstance(server, cls)
        server.label = redact(url)
        return server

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

    def call_during(self, work: Callable[[], Result], *command: Any) -> tuple[Result, Any]:
        """Do `work` while the server runs a command. It gets one try, and None is its failure."""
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
        first_failure: float | None = None
        while True:
            try:
                return call()
            except exceptions.RedisError as error:
                if advice := _lasting_fault(error):
                    # An earlier try may have got through before its connection broke.
                    stored = False if first_failure is None else None
                    message = f"The server at {self.label} {advice}."
                    raise Unreachable(message, stored=stored) from None
                if not isinstance(error, exceptions.ConnectionError | exceptions.TimeoutError):
                    raise
                now = time.monotonic()
                if first_failure is None or isinstance(error, exceptions.BusyLoadingError):
                    first_failure = now
                if now - first_failure >= self.retry_seconds:
                    raise Unreachable(
                        f"The server at {self.label} cannot be reached ({str(error).rstrip('.')})"
                        ". Check the URL, and that the server is running.",
                        stored=None,
                    ) from None
            time.sleep(0.05)
            if self.revive:
                self.revive()


def _lasting_fault(error: exceptions.RedisError) -> str | None:
    if "MISCONF" in str(error):
        return "cannot write to its disk. Free some space"
    return next((advice for kind, advice in _LASTING_FAULTS if isinstance(error, kind)), None)
