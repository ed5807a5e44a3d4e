"""Results go to stdout; notices go to stderr."""

import json
import os
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import typer

from lifecore.text import escape_controls
from lifectl.common.progress import erase_bar

if TYPE_CHECKING:
    from lifeservice import Snapshot

Json = dict[str, Any]
Renderer = Callable[["Snapshot"], str]


def say(text: str) -> None:
    """Print text that may be styled. The styles are dropped in a pipe and under NO_COLOR."""
    typer.echo(text, color=False if os.environ.get("NO_COLOR") else None)


def notice(text: str) -> None:
    """Print text on stderr. One that is full or closed does not stop the command."""
    with suppress(OSError):
        erase_bar()
        print(escape_controls(text), file=sys.stderr, flush=True)


def print_json(value: Mapping[str, object]) -> None:
    sys.stdout.write(json.dumps(value) + "\n")


def table(rows: Sequence[Sequence[str]]) -> str:
    """Return rows of users' text in columns, each on one line."""
    from wcwidth import ljust, width

    cells = [[escape_controls(cell).replace("\n", " ") for cell in row] for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]
    return "\n".join("  ".join([*map(ljust, row[:-1], widths), row[-1]]).rstrip() for row in cells)


def show(snapshot: "Snapshot", render: Renderer, as_json: bool) -> None:
    if as_json:
        print_json(snapshot.state)
    else:
        say(render(snapshot))
