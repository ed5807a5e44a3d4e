"""Results go to stdout; notices go to stderr."""

import json
import os
import sys
from collections.abc import Mapping
from importlib import import_module
from typing import TYPE_CHECKING

import typer

from lifecore.text import escape_controls

if TYPE_CHECKING:
    from lifeservice.runtime.snapshot import Snapshot

_DISPLAYS = {"pet": "lifectl.pet.display", "world": "lifectl.life.summary"}


def say(text: str) -> None:
    """Print text that may be styled. The styles are dropped in a pipe and under NO_COLOR."""
    typer.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def notice(text: str) -> None:
    print(escape_controls(text), file=sys.stderr, flush=True)


def print_json(value: Mapping[str, object]) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def show(snapshot: "Snapshot", as_json: bool) -> None:
    """Print an entity of any kind. One with no display of its own is shown as JSON."""
    module = _DISPLAYS.get(snapshot.state["kind"])
    if as_json or module is None:
        print_json(snapshot.state)
    else:
        say(import_module(module).render(snapshot))
