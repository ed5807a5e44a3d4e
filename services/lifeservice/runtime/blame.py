"""Finding the command that crashes its worker, without ever blaming a healthy one.

A worker claims an entity in the scratch server before it decides anything, and releases the claim
however the attempt ends. A claim locks nothing. It only outlives a worker that dies, and so tells
the next worker what the dead one was doing:

1. At first a claim names just the entity.
2. After a crash, workers claim each request before deciding it.
3. After two more on one request, they claim each of its commands.
4. A command under which three more have died is failed, and the rest are decided.

Lost races and servers' errors release their claims, so they count for nothing.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

from lifeservice.jobs.heartbeats import live_workers
from lifeservice.store.connection.server import Server
from lifeservice.store.keys import PREFIX

_CRASHES_OF_A_REQUEST, _CRASHES_OF_A_COMMAND = 2, 3
_LIFETIME_SECONDS = 120
_ENTITY = "entity"


class Claim:
    """One worker's claim on one entity, stored as `TARGET ATTEMPT` under the worker's name."""

    def __init__(
        self, scratch: Server, uid: str, worker: str, seconds: int = _LIFETIME_SECONDS
    ) -> None:
        self._scratch, self._key, self._worker = scratch, f"{PREFIX}claims:{uid}", worker
        self._target = _ENTITY
        self._crashes: dict[str, int] = {}
        *_, stored = scratch.batch(
            lambda pipe: (
                pipe.hset(self._key, worker, self._text()),
                pipe.expire(self._key, seconds, nx=True),
                pipe.hgetall(self._key),
            )
        )
        others = {name.decode(): text.decode() for name, text in stored.items()}
        others.pop(worker, None)
        living = {each.name for each in live_workers(scratch)} if others else set()
        self._dead = [name for name in others if name not in living]
        # Attempts are numbered, so that many workers that die together count as one crash.
        for target, _, attempt in (others[name].partition(" ") for name in self._dead):
            self._crashes[target] = max(self._crashes.get(target, 0), int(attempt))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Release the claim. Earlier crashes are remembered until they expire."""
        self._scratch.hdel(self._key, self._worker)

    @property
    def follows_crash(self) -> bool:
        return bool(self._crashes)

    def admit(self, work: str, position: int = 0) -> bool:
        """Claim one command of a request, or other work. False if it has crashed too often."""
        if not self._crashes:
            return True
        if self._crashes.get(work, 0) >= _CRASHES_OF_A_REQUEST:
            work = f"{work}:{position}"
            if self._crashes.get(work, 0) >= _CRASHES_OF_A_COMMAND:
                return False
        if work != self._target:
            self._target = work
            self._write(self._worker)
        return True

    def widen(self) -> None:
        """Claim just the entity again: what comes next is no one command's doing."""
        if self._target != _ENTITY:
            self._target = _ENTITY
            self._write(self._worker)

    def record_crash(self) -> None:
        """Leave the claim behind, as a worker that died would."""
        self._write(f"crash {self._target}")

    @contextmanager
    def held(self) -> Iterator[None]:
        """Release the claim at the end. If all went well, earlier crashes are forgotten too."""
        released = [self._worker]
        try:
            yield
            released += self._dead
        finally:
            self._scratch.hdel(self._key, *released)

    def _text(self) -> str:
        return f"{self._target} {self._crashes.get(self._target, 0) + 1}"

    def _write(self, name: str) -> None:
        self._scratch.batch(
            lambda pipe: (
                pipe.hset(self._key, name, self._text()),
                pipe.expire(self._key, _LIFETIME_SECONDS),
            )
        )
