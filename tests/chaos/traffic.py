"""One client under fire. It notes each operation before sending it and when it is acknowledged.

Run again after being killed, it repeats the operation it had begun, with the same id.
"""

import json
import random
import sys
import time
from contextlib import suppress
from pathlib import Path

from lifeservice import Client, Command, NotFound, Unreachable

PETS = ("ann", "bob")
COUNTER, EDITED = "tally", "edited"
WORLDS = {
    "blocks": {"size": (2048, 2048), "topology": "torus", "seed": 1},
    "sliced": {"size": (2048, 2048), "seed": 3, "reseed": True},
    "reseeding": {"size": (48, 48), "seed": 2, "reseed": True},
    "plane": {"pattern": "acorn"},
}
SHARES = {
    "action": 24,
    "file": 4,
    "step": 6,
    "edit": 3,
    "plug-in": 4,
    "throwaway": 1,
    "rebuild": 0.5,
}
ACTIONS = ("feed", "clean", "wait")


def operation(id):
    """What the operation with this id is: a name, and its actions or its generations."""
    dice = random.Random(id)
    kind = dice.choices(list(SHARES), SHARES.values())[0]
    if kind == "throwaway":
        return kind, id, []
    if kind == "rebuild":
        return kind, dice.choice(["totals", "records"]), []
    if kind == "plug-in":
        return kind, COUNTER, ["add"]
    if kind == "edit":
        return kind, EDITED, ["edit", 2]
    if kind == "step":
        return kind, dice.choice(list(WORLDS)), dice.randint(1, 600)
    count = 1 if kind == "action" else dice.randint(2, 1500)
    return kind, dice.choice(PETS), dice.choices(ACTIONS, k=count)


def perform(client, id, acknowledge):
    kind, name, work = operation(id)
    if kind == "file":
        client.store_batch([Command(name, action, kind="pet") for action in work], id=id)
        acknowledge()
        assert client.summary(id).applied == len(work)
    elif kind in ("action", "plug-in"):
        client.store(Command(name, work[0]), id=id)
        acknowledge()
        client.outcome(id)
    elif kind == "edit":
        paste = Command(name, "paste", {"pattern": "block", "xy": (99, 99), "mode": "xor"}, "world")
        client.store_batch([paste, Command(name, "step", {"generations": 2}, "world")], id=id)
        acknowledge()
        assert client.summary(id).applied == 2
    elif kind == "throwaway":
        fork_rename_and_delete(client, name)
        acknowledge()
    elif kind == "rebuild":
        client.rebuild(name, wait=False)
        acknowledge()
    else:
        client.step(name, work, id=id)
        acknowledge()


def fork_rename_and_delete(client, name):
    """Make a counter, and leave only a fork of it under a third name."""
    fork = f"{name}-fork"
    for step in (
        lambda: client.new("counter", name, id=f"{name}-new"),
        lambda: client.fork(name, fork, at=1, id=fork),
        lambda: client.outcome(
            client.store(Command(fork, "add", kind="counter"), id=f"{name}-add")
        ),
        lambda: client.rename(fork, f"{name}-kept"),
        lambda: client.delete(name),
    ):
        with suppress(NotFound):  # An earlier try got further.
            step()


def read_journal(path):
    """The ids in the order they were begun, and those that were acknowledged."""
    notes = [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []
    begun = list(dict.fromkeys(id for _, id in notes))
    return begun, {id for note, id in notes if note == "acknowledged"}


def main(journal):
    begun, _ = read_journal(journal)
    number = max(len(begun) - 1, 0)
    with journal.open("a", buffering=1) as notes, Client() as client:
        while not journal.with_name("stop").exists():
            id = f"{journal.name}-{number}"
            notes.write(json.dumps(["begun", id]) + "\n")
            try:
                perform(
                    client, id, lambda id=id: notes.write(json.dumps(["acknowledged", id]) + "\n")
                )
                number += 1
            except Unreachable:
                pass  # Its fate is unknown, so it is sent again.
            time.sleep(0.05)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
