"""A program written from the docs of release 1.0.0. It prints each answer as a line of JSON.

With the argument `writes`, it makes only the calls that take an id.
"""

import json
import sys
from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

import lifeservice
from lifeservice import Client, LifectlError, Snapshot

BLINKER = np.array([[0, 0, 0], [1, 1, 1], [0, 0, 0]])
ERRORS = ("BadInput", "Refused", "NotFound", "Failed", "Unreachable", "TimedOut")


def plain(value):
    if isinstance(value, Snapshot):
        return {"state": value.state, "events": list(value.events)}
    if isinstance(value, np.ndarray):
        return {"dtype": str(value.dtype), "cells": value.tolist()}
    if isinstance(value, Iterator):
        return [plain(each) for each in value]
    return value


def show(function, *arguments, **options):
    print("$", function.__name__, *(each for each in arguments if isinstance(each, str)))
    try:
        answer = plain(function(*arguments, **options))
    except LifectlError as error:
        kinds = [name for name in ERRORS if isinstance(error, getattr(lifeservice, name))]
        answer = {field: getattr(error, field) for field in ("message", "code", "id", "stored")}
        answer["kinds"] = kinds
    print(json.dumps(answer))


def writes(client):
    show(client.new_pet, "ada", preset="easy", id="py-new", timeout=120)
    for action in ("feed", "clean", "play", "sleep", "wait", "pause", "resume"):
        show(client.act, action, "ada", id=f"py-{action}", timeout=120)
    grid = {"size": (40, 24), "topology": "torus", "seed": 1}
    show(client.new_world, "ash", **grid, rule="B36/S23", density=0.3, reseed=True, id="py-soup")
    patterns = ["glider", "xq4_153", b"x = 2, y = 2\n2o$2o!\n", BLINKER]
    for number, pattern in enumerate(patterns):
        show(client.new_world, f"p{number}", pattern, **grid, id=f"py-p{number}", timeout=120)
    show(client.step, "ash", 30, id="py-step", timeout=240)
    show(client.step, "p0", id="py-one")
    show(client.step, "p3", until_stable=True, id="py-stable")
    show(client.cancel, "ash", id="py-cancel", timeout=120)
    show(client.fork, "ada", "eve", at=2, id="py-fork")
    show(client.fork, "ash", "ember", generation=7, id="py-fork-gen")


def reads(client):
    show(client.outcome, "py-feed", timeout=120)
    show(client.show, "ada")
    show(client.show, "ada", at=2)
    show(client.show, "ada", at=datetime(2999, 1, 1, tzinfo=UTC))
    show(client.cells, "ash")
    show(client.cells, "ash", generation=3)
    show(client.events, "ash")
    show(client.commands, "ada")
    show(client.tail, "ada", first=2, follow=False)
    show(client.replay, "ada", first=2, last=4)
    show(client.replay, "ash", every=10)
    show(client.verify, "ash")
    show(client.fork, "ada", "gone")
    show(client.delete, "gone")
    for kind in (None, "pet", "world"):
        show(client.states, kind)
    show(client.show, "gone")
    show(client.act, "dance", "ada", id="py-dance")
    show(lifeservice.step, BLINKER)
    show(lifeservice.step, BLINKER, 3, rule="B36/S23", topology="torus")


if __name__ == "__main__":
    with Client(None, scratch_url=None, home=None, notify=lambda _: None) as client:
        writes(client)
        if sys.argv[1:] != ["writes"]:
            reads(client)
