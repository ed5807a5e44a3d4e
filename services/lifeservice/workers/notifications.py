"""The pub/sub channel on which the log names each entity that has just been sent a request.

Notifications only save time. The supervisor's reconciling loop finds the same work without them.
"""

import logging
import time
from contextlib import suppress
from typing import Any

from redis.client import PubSub
from redis.exceptions import NoPermissionError, RedisError

from lifeservice.errors import Unreachable
from lifeservice.store.log import Log

logger = logging.getLogger(__name__)

_MOST_AT_ONCE = 1000
_ASK_AGAIN_SECONDS = 30


class Notifications:
    """One supervisor's subscription. It also has a channel of its own, by which others see it."""

    def __init__(self, log: Log, supervisor: str) -> None:
        self._log = log
        self._prefix = f"{log.channel}:supervisor:"
        self._supervisor = supervisor
        self._subscription: PubSub | None = None
        self._denied_until = 0.0

    def receive(self, seconds: float) -> list[str]:
        """Wait up to `seconds` for notifications, and return the uids in them."""
        if time.monotonic() < self._denied_until:
            time.sleep(seconds)
            return []
        try:
            return self._receive(seconds)
        except RedisError as error:
            self.close()
            if not (isinstance(error, NoPermissionError) or "unknown command" in str(error)):
                raise
            if not self._denied_until:
                logger.warning(
                    "The server at %s denies pub/sub, so each command waits a moment to be "
                    "noticed. For quicker answers, allow SUBSCRIBE and PUBLISH on lifectl:*.",
                    self._log.redis.label,
                )
            self._denied_until = time.monotonic() + _ASK_AGAIN_SECONDS
            return []

    def other_supervisors(self) -> set[str]:
        """Return the names of the other subscribers, or none if the server will not say."""
        channels: Any = []
        if self._subscription is not None:
            with suppress(Unreachable, RedisError):
                channels = self._log.redis.pubsub_channels(self._prefix + "*")
        names = {each.decode(errors="replace").removeprefix(self._prefix) for each in channels}
        return names - {self._supervisor}

    def close(self) -> None:
        if self._subscription is not None:
            self._subscription.close()
            self._subscription = None

    def _receive(self, seconds: float) -> list[str]:
        if self._subscription is None:
            self._subscription = self._log.redis.pubsub(ignore_subscribe_messages=True)
            self._subscription.subscribe(self._log.channel, self._prefix + self._supervisor)
        uids: list[str] = []
        while len(uids) < _MOST_AT_ONCE and (
            message := self._subscription.get_message(timeout=0 if uids else seconds)
        ):
            uids.append(message["data"].decode(errors="replace"))
        return [uid for uid in uids if uid.isalnum()]
