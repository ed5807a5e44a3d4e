"""A third simulation. The log's tests use it, so they state the log's promises and no game's.

`python -m tests.support.counter QUEUE NAME SUPERVISOR` is a worker that knows it.
"""

import os
import signal
import sys
from typing import Literal

from pydantic import TypeAdapter

from lifecore.decider import Decider, Frozen, Refusal
from lifeservice.runtime import registry
from lifeservice.store.records import Request, fresh_id, to_json


class Add(Frozen, frozen=True):
    type: Literal["Add", "Crash", "Kill"] = "Add"
    amount: int = 1


class Added(Frozen, frozen=True):
    type: Literal["Added"] = "Added"
    v: Literal[1] = 1
    amount: int


class Counter(Frozen, frozen=True):
    total: int


def decide(counter, command, now):
    if command.type == "Crash":
        raise ZeroDivisionError
    if command.type == "Kill":
        os.kill(os.getpid(), signal.SIGKILL)
    if command.amount < 0:
        return Refusal("{name} only goes up.", "Add a positive amount.")
    return [Added(amount=command.amount)]


def evolve(counter, event):
    return Counter(total=(counter.total if counter else 0) + event.amount)


COUNTER = Decider(
    kind="counter",
    commands=TypeAdapter(Add),
    events=TypeAdapter(Added),
    states=TypeAdapter(Counter),
    decide=decide,
    evolve=evolve,
    view=lambda counter: {"total": counter.total},
)
registry.LOADERS["counter"] = lambda: registry.Kind(COUNTER)


def add(name, *amounts, id=None):
    """A request that makes the counter if it must. An amount can also be "Crash" or "Kill"."""
    commands = [to_json({"type" if isinstance(a, str) else "amount": a}) for a in amounts]
    return Request(id or fresh_id(), name, "counter", commands, new_uid=fresh_id())


if __name__ == "__main__":
    from lifeservice.workers.__main__ import main

    main(*sys.argv[1:])
