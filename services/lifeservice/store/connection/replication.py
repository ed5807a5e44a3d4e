"""Waiting until replicas hold everything that the primary has."""

import logging
import time
from typing import Any

from redis import exceptions

from lifeservice.store.connection.faults import Fault, KnownFault, classify
from lifeservice.store.keys import PREFIX

logger = logging.getLogger(__name__)

# From Redis 7.2, WAIT covers only its connection's last write. After a read, or a repeat that wrote
# nothing, it would return at once. So the barrier is a write itself, which a full server takes too.
_WRITE = "#!lua flags=allow-oom\nredis.call('SET', KEYS[1], '') redis.call('DEL', KEYS[1])"
_WAIT_MILLISECONDS = 1000
# With `appendfsync everysec`, a replica takes a second to sync and another to say so.
_WAITAOF_MILLISECONDS = 3000
_ASK_AGAIN_SECONDS = 60


class Barrier:
    """Holds up a connection until a number of replicas have all that its server had."""

    def __init__(self, replicas: int, label: str) -> None:
        self._replicas, self._label = replicas, label
        self._no_waitaof_until = 0.0

    def wait(self, connection: Any) -> None:
        """Return once the replicas have caught up, or else raise that the call may have run."""
        try:
            # WAIT goes first in any case. It has the replicas report as they take the write, so
            # WAITAOF finds it synced. Alone, WAITAOF waits for their next report, a second later.
            self._await_receipt(connection)
            if time.monotonic() >= self._no_waitaof_until:
                self._await_sync(connection)
        except BaseException as error:
            connection.disconnect()  # A reply may be unread.
            if not isinstance(error, exceptions.RedisError):
                raise
            fault = classify(error) or Fault(f"cannot wait for its replicas ({error})")
            raise KnownFault(fault._replace(may_have_run=True)) from error

    def _await_receipt(self, connection: Any) -> None:
        write = ("EVAL", _WRITE, 1, PREFIX + "barrier")
        wait = ("WAIT", self._replicas, _WAIT_MILLISECONDS)
        connection.send_packed_command(connection.pack_commands([write, wait]))
        connection.read_response()
        if (count := connection.read_response()) < self._replicas:
            advice = (
                f"has too few replicas in sync: {count}, and LIFECTL_REPLICAS is {self._replicas}. "
                "Bring one back, or lower that number"
            )
            raise KnownFault(Fault(advice, passes=True))

    def _await_sync(self, connection: Any) -> None:
        """Wait for the replicas' disks, unless the server or the replicas cannot tell of them."""
        connection.send_command("WAITAOF", 0, self._replicas, _WAITAOF_MILLISECONDS)
        try:
            if connection.read_response()[1] >= self._replicas:
                return
        except exceptions.ResponseError as error:
            if not str(error).startswith("unknown command"):
                raise
        else:
            self._await_receipt(connection)  # It raises if they are silent because they have gone.
            logger.warning(
                "Warning: The replicas of %s do not sync to disk, so only their memory holds what "
                "is acknowledged. Set appendonly to yes and appendfsync to always on each.",
                self._label,
            )
        self._no_waitaof_until = time.monotonic() + _ASK_AGAIN_SECONDS
