"""A third simulation. The log's tests use it, so they state the log's promises and no game's.

It is installed for the tests' own process, and for any whose PYTHONPATH has `WITH_COUNTER`.
"""

import os
import signal
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from lifeservice import Decider, Frozen, Projection, Refusal
from lifeservice.runtime.simulation import Simulation
from lifeservice.store.records import Request, fresh_id, to_json


class Add(Frozen, frozen=True):
    type: Literal["Add", "Crash", "Kill"] = "Add"
    amount: int = 1


class Added(Frozen, frozen=True):
    type: Literal["Added"] = "Added"
    v: Literal[1] = 1
    amount: int


class Counter(Frozen, frozen=True):
    total: int = 0


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def decide(counter, command, now):
    if command.type == "Crash":
        raise ZeroDivisionError
    if command.type == "Kill":
        die()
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
COUNTERS = Simulation(
    COUNTER,
    commands={"new": Add, "add": Add},
)


def add_up(document, record):
    if record["data"].get("amount") == 13:
        raise ValueError("unlucky")
    document = document or {"name": record["name"], "records": 0, "total": 0}
    total = record["data"].get("amount") or record["data"].get("state", {}).get("total", 0)
    return {**document, "records": document["records"] + 1, "total": document["total"] + total}


def by_uid(record):
    return None if record["type"] == "Deleted" else record["uid"]


TOTALS = Projection(by_uid, add_up, kinds=["counter"])
RECORDS = Projection(lambda record: record["type"], lambda count, _: (count or 0) + 1)

ROOT = Path(__file__).parents[2]
WITH_COUNTER = os.pathsep.join([str(ROOT), str(ROOT / "tests/support/plugins")])


def add(name, *amounts, id=None):
    """A request that makes the counter if it must. An amount can also be "Crash" or "Kill"."""
    commands = [to_json({"type" if isinstance(a, str) else "amount": a}) for a in amounts]
    return Request(id or fresh_id(), name, "counter", commands, new_uid=fresh_id())
