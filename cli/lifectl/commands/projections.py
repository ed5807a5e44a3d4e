"""`lifectl projection ...`."""

import json
from typing import Annotated

import typer

from lifecore.quantities import as_count
from lifecore.text import escape_controls, quote
from lifectl.common.options import JsonFlag, TimeoutOption, connect, timeout_seconds
from lifectl.common.output import Json, notice, print_json, say, table
from lifectl.common.progress import progress_bar
from lifeservice import NotFound

app = typer.Typer(
    no_args_is_help=True,
    help="Read the documents that the workers fold from the feed.",
    epilog="Example: lifectl projection list",
)

Name = Annotated[str, typer.Argument(metavar="NAME", help="See `lifectl projection list`.")]


@app.command("list", epilog="Example: lifectl projection list")
def list_projections(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the projections, how far each has come, and why any has stopped."""
    lines = connect(ctx).projections()
    if as_json:
        for line in lines:
            print_json(line)
    elif lines:
        say(table([("NAME", "POSITION", "LAG", "STATE"), *map(_row, lines)]))
    else:
        notice("No projection is installed. The manual's tutorial shows how to write one.")


@app.command(epilog="Example: lifectl projection show savings")
def show(
    ctx: typer.Context,
    name: Name,
    key: Annotated[str | None, typer.Argument(metavar="KEY", help="Only this document.")] = None,
    position: Annotated[
        str | None,
        typer.Option("--position", metavar="POSITION", help="Wait until it has counted this far."),
    ] = None,
    timeout: TimeoutOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show a projection's documents. It first waits a moment for it to reach the feed's end."""
    goal, seconds = as_count(position, "--position"), timeout_seconds(timeout)
    documents = connect(ctx).projection(name, key, position=goal, timeout=seconds)
    if key is not None and not documents:
        raise NotFound(
            f"{name} has no document {quote(key)}. For all, run: lifectl projection show {name}"
        )
    if as_json:
        for each, document in documents.items():
            print_json({"key": each, "document": document, "position": documents.position})
    elif documents:
        say(
            table(
                [(each, json.dumps(value, ensure_ascii=False)) for each, value in documents.items()]
            )
        )
    else:
        notice(f"{name} has no documents yet.")


@app.command(epilog="Example: lifectl projection rebuild savings")
def rebuild(
    ctx: typer.Context,
    name: Name,
    no_wait: Annotated[bool, typer.Option("--no-wait", help="Only ask for it.")] = False,
    timeout: TimeoutOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Fold a projection again from the start. The old documents are served meanwhile."""
    seconds = timeout_seconds(timeout)
    with progress_bar("positions") as bar:
        line = connect(ctx).rebuild(name, wait=not no_wait, timeout=seconds, on_progress=bar)
    if as_json:
        print_json(line)
    elif not line["installed"]:
        say(escape_controls(f"{name} is not installed here, so its documents were dropped."))
    else:
        say(
            f"{name} will be rebuilt."
            if no_wait
            else f"Rebuilt {name} to position {line['position']:,}."
        )


def _row(line: Json) -> tuple[str, ...]:
    state = line["state"] + ("" if line["installed"] else ", not installed here")
    if error := line["error"]:
        state += (f" at {error['position']}: " if error["position"] else ": ") + error["message"]
    elif line["rebuilt_to"]:
        state += f", at {line['rebuilt_to']}"
    return line["name"], str(line["position"]), str(line["lag"]), state
