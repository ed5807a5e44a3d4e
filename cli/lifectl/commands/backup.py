"""Commands that save every log to a file, and bring it back."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from lifecore.text import escape_controls
from lifectl.common.options import JsonFlag, connect
from lifectl.common.output import print_json, say
from lifectl.common.phases import phase_bars
from lifectl.common.write_status import storing

if TYPE_CHECKING:
    from lifectl.common.output import Json

app = typer.Typer()

File = Annotated[str, typer.Argument(metavar="FILE", help="The backup, or - for a pipe.")]


@app.command(epilog="Example: lifectl backup life.backup")
def backup(ctx: typer.Context, file: File, as_json: JsonFlag = False) -> None:
    """Write the whole store to one file. The service can stay busy meanwhile."""
    if file == "-":
        connect(ctx).backup(sys.stdout.buffer)
    else:
        _report("Saved", connect(ctx).backup(file), file, as_json)


@app.command(epilog="Example: lifectl restore life.backup --home ~/new-home")
def restore(ctx: typer.Context, file: File, as_json: JsonFlag = False) -> None:
    """Bring back a backup, whole or not at all. It never overwrites."""
    with storing(None, "The backup was restored."), phase_bars() as on_progress:
        totals = connect(ctx).restore(
            sys.stdin.buffer if file == "-" else file, on_progress=on_progress
        )
    _report("Restored", totals, file, as_json)


def _report(verb: str, totals: "Json", file: str, as_json: bool) -> None:
    if as_json:
        print_json({"file": file, **totals})
    else:
        counts = "Entities: {entities:,}. Events: {events:,}.".format_map(totals)
        say(f"{verb} {escape_controls(file)}. {counts}")
