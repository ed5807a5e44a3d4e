"""One client under fire. It notes each operation before sending it and when it is acknowledged.

Run again after being killed, it repeats the operation it had begun, with the same id.
"""

import json
import random
import sys
import time
from pathlib import Path

from lifeservice.api.client import Client
from lifeservice.errors import Unreachable
from lifeservice.runtime import batches
from lifeservice.simulations.pets import requests as pets

PETS = ("ann", "bob")
WORLDS = {
    "plots": {"size": (2048, 2048), "topology": "torus", "seed": 1},
    "sliced": {"size": (2048, 2048), "seed": 3, "reseed": True},
    "reseeding": {"size": (48, 48), "seed": 2, "reseed": True},
    "plane": {"pattern": "acorn"},
}
ACTIONS = ("feed", "clean", "wait")


def operation(id):
    """What the operation with this id is: a name, and its actions or its generations."""
    dice = random.Random(id)
    kind = dice.choices(("action", "file", "step"), (12, 2, 3))[0]
    if kind == "step":
        return kind, dice.choice(list(WORLDS)), dice.randint(1, 600)
    count = 1 if kind == "action" else dice.randint(2, 1500)
    return kind, dice.choice(PETS), dice.choices(ACTIONS, k=count)


def perform(client, id, acknowledge):
    kind, name, work = operation(id)
    if kind == "file":
        orders = (batches.BatchItem(name, pets.KIND, pets.COMMANDS[action]) for action in work)
        batches.store_batch(client, id, list(enumerate(orders, 1)))
        acknowledge()
        assert batches.await_batch(client, id, None, lambda _: None).applied == len(work)
    elif kind == "action":
        client.store(pets.action_request(work[0], name, id))
        acknowledge()
        client.outcome(id)
    else:
        client.step(name, work, id=id)
        acknowledge()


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
