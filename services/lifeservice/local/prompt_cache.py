"""Follows the feed, to keep the file that `lifectl pet prompt` reads up to date."""

import threading
import time
from contextlib import suppress

from redis.exceptions import RedisError

from lifecore.errors import LifectlError
from lifeservice.last_seen import MOST_KEPT, LastSeen
from lifeservice.runtime.fold import current_state
from lifeservice.runtime.registry import simulation_for
from lifeservice.runtime.snapshot import snapshot
from lifeservice.simulations.pets.commands import KIND, STATE_VERSION
from lifeservice.store.log import Log
from lifeservice.store.records import Head, Json

_IDLE_SECONDS = 1
_REST_FACTOR = 10  # So in a flood of commands it takes a tenth of a core at most.
_LONGEST_REST = 0.2


class PromptCache:
    def __init__(self, log: Log, file: LastSeen) -> None:
        self._log, self._file = log, file
        self._position: int | None = None
        self._states: dict[str, Json] = {}
        self._refreshing = threading.Lock()

    def start(self) -> None:
        threading.Thread(target=self._follow, daemon=True).start()

    def finish(self, seconds: float) -> None:
        """Take in the last changes, unless the server keeps it waiting for longer than this."""
        last = threading.Thread(target=self._try_refresh, daemon=True)
        last.start()
        last.join(seconds)

    def _follow(self) -> None:
        while True:
            started = time.thread_time()
            if not self._try_refresh():
                time.sleep(_IDLE_SECONDS)
                continue
            time.sleep(min(_REST_FACTOR * (time.thread_time() - started), _LONGEST_REST))
            with suppress(LifectlError, RedisError):
                self._log.feed.await_more(self._position or 0, _IDLE_SECONDS)

    def _try_refresh(self) -> bool:
        with self._refreshing, suppress(LifectlError, RedisError):
            self._refresh()
            return True
        return False

    def _refresh(self) -> None:
        log, end = self._log, self._log.feed.end()
        if end == self._position:
            return
        changed = log.feed.latest_uids(self._position or 0, MOST_KEPT)
        if self._position is None or len(changed) == MOST_KEPT:  # Some changes may be out of sight.
            last = log.last_ended(KIND)
            known = [*log.unended(KIND, MOST_KEPT), *self._states]
            changed = [*([last] if last else []), *known, *changed]
        states = dict(self._states)
        for uid in changed:
            states.pop(uid, None)
        for head in log.heads_of(list(reversed(dict.fromkeys(reversed(changed))))):
            if head.kind == KIND and head.version:
                states[head.uid] = self._state(head)
        kept = dict(list(states.items())[-MOST_KEPT:])
        if kept != self._states or (self._position is None and self._file.read()):
            self._file.write(kept.values())
        self._states, self._position = kept, end

    def _state(self, head: Head) -> Json:
        view = head.view
        if head.state_version != STATE_VERSION:
            view = simulation_for(KIND).decider.view(current_state(self._log, head))
        return snapshot(head, head.version, view).state
