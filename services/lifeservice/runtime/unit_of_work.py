"""An entity in a worker's memory, gathering events and outcomes for the next commit."""

import logging
from collections.abc import Callable, Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import ErrorDetails

from lifecore.decider import Frozen, Refusal
from lifeservice.runtime.simulation import Simulation
from lifeservice.store.keys import Lane
from lifeservice.store.records import (
    CommitBatch,
    Head,
    Json,
    Outcome,
    Rejection,
    StoredRequest,
    cause_of,
)

logger = logging.getLogger(__name__)

COMMIT_SIZE = 2000
"""Commands and ticks in one commit: enough to share a disk sync, too few to stall the server."""

CRASHED = (
    "The command crashed its worker every time, so it was skipped. "
    "The workers' log has the details."
)

Commands = dict[bytes, Frozen | Exception]
"""Each distinct text of a request, parsed, or with why it cannot be."""


class UnitOfWork:
    def __init__(self, simulation: Simulation, head: Head, state: Any) -> None:
        self.state = state
        self._decider, self._state_version = simulation.decider, simulation.state_version
        self._name, self._uid = head.name, head.uid
        self._version = self._answered_version = head.version
        self._parse = _parser(self._decider.commands)
        self._begin()

    @property
    def busy(self) -> bool:
        return self.state is not None and self._decider.busy(self.state)

    @property
    def is_full(self) -> bool:
        return self._room <= 0

    def is_due(self, now: int) -> bool:
        """Whether the entity has a tick at or before `now`."""
        due = self._next_tick()
        return due is not None and due <= now

    def tick(self) -> None:
        """Record the next tick, at the time when it was due."""
        due = self._next_tick()
        assert due is not None
        self._record(self._decider.tick(self.state), due, cause=0)
        self._room -= 1

    def decide_all(
        self, lane: Lane, request: StoredRequest, commands: Commands, admit: Callable[[int], bool]
    ) -> list[Rejection]:
        """Decide a request's commands in order. A bad one is skipped and blocks nothing.

        `admit` is asked before each, by its position, whether it may be tried.
        """
        self._room -= max(len(request.commands), 1)
        self._decided.append((lane, request))
        if request.expected_version not in (None, version := self._version + len(self._events)):
            return [
                Rejection(0, "conflict", _conflict(self._name, request.expected_version, version))
            ]
        rejections, cause = [], cause_of(lane, request.number)
        for position, text in enumerate(request.commands):
            if not admit(position):
                rejections.append(Rejection(position, "failed", CRASHED))
                continue
            try:
                if isinstance(command := commands[text], Exception):
                    raise command
                if refusal := self.decide(command, request.time, cause):
                    message = f"{refusal.cause} {refusal.fix}".replace("{name}", self._name)
                    rejections.append(Rejection(position, "refused", message))
            except Exception as error:
                logger.exception("Request %d of the entity %s failed", request.number, self._uid)
                message = (
                    f"The command could not be carried out ({type(error).__name__}) and was "
                    f"skipped; {self._name} is unchanged. The workers' log has the details."
                )
                rejections.append(Rejection(position, "failed", message))
        return rejections

    def decide(self, command: Frozen, time: int, cause: int) -> Refusal | None:
        """Record the command's events, or return its refusal."""
        decision = self._decider.decide(self.state, command, time)
        if isinstance(decision, Refusal):
            return decision
        self._record(decision, time, cause)
        return None

    def answer(self, lane: Lane, rejections: Sequence[Rejection], commands: int = 1) -> None:
        """Give the lane's oldest unanswered request the version as it is now."""
        self._counts["applied"] += commands - len(rejections)
        for rejection in rejections:
            self._counts["failed" if rejection.status == "failed" else "refused"] += 1
        version = self._version + len(self._events)
        caused, self._answered_version = version - self._answered_version, version
        self._outcomes[lane].append(Outcome(version, caused, rejections))

    def flush(self) -> Iterator[CommitBatch]:
        """Yield what has been gathered, if anything, and begin the next batch."""
        events, outcomes = _encoded(self._events), self._outcomes
        decided, counts = self._decided, self._counts
        self._version += len(events)
        self._begin()
        if events or any(outcomes.values()):
            state = b"" if self.state is None else self._decider.states.dump_json(self.state)
            caches = state, self._view(), self._next_tick(), self.busy, self._state_version
            yield CommitBatch(*caches, events, outcomes, decided, counts)

    def read(self, request: StoredRequest) -> Commands | None:
        """Parse a request's commands. None if one is from a release that this worker lacks."""
        commands: Commands = {}
        for text in set(request.commands):
            try:
                commands[text] = self._parse(text)
            except Exception as error:
                if isinstance(error, ValidationError) and any(map(_is_unknown, error.errors())):
                    return None
                commands[text] = error
        return commands

    def _begin(self) -> None:
        self._events: list[tuple[int, int, Frozen]] = []
        self._outcomes: dict[Lane, list[Outcome]] = {"main": [], "urgent": []}
        self._decided: list[tuple[Lane, StoredRequest]] = []
        self._counts = dict.fromkeys(("applied", "refused", "failed"), 0)
        self._room = COMMIT_SIZE

    def _record(self, events: Sequence[Frozen], time: int, cause: int) -> None:
        # Folded before anything is kept, so that a crash leaves no half command.
        state, evolve = self.state, self._decider.evolve
        for event in events:
            state = evolve(state, event)
        self.state = state
        for event in events:
            self._events.append((time, cause, event))

    def _view(self) -> Json:
        return {} if self.state is None else self._decider.view(self.state)

    def _next_tick(self) -> int | None:
        return None if self.state is None else self._decider.next_tick(self.state)


@cache
def _parser(commands: TypeAdapter[Any]) -> Callable[[bytes], Frozen]:
    """Return a parser that remembers. Commands are frozen, and most recur."""
    return lru_cache(maxsize=64)(commands.validate_json)


def _is_unknown(problem: ErrorDetails) -> bool:
    return problem["type"] in ("union_tag_invalid", "extra_forbidden") or problem["loc"] == (
        "type",
    )


def _conflict(name: str, expected: int | None, version: int) -> str:
    if not expected:
        return f"{name} exists already, and is at version {version}."
    return f"{name} is at version {version}, not {expected}. Read it again, and decide anew."


def _encoded(events: Sequence[tuple[int, int, Frozen]]) -> list[tuple[int, int, bytes]]:
    # A decider may hand out the same frozen event many times.
    distinct = {id(event): event for _, _, event in events}
    texts = {key: event.model_dump_json().encode() for key, event in distinct.items()}
    return [(time, cause, texts[id(event)]) for time, cause, event in events]
