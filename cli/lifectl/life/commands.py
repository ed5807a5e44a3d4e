"""The `life` commands."""

import typer

from lifectl.options import JsonFlag
from lifectl.output import print_json, say

app = typer.Typer(no_args_is_help=True, help="Make, step and watch Game of Life worlds.")


@app.command(epilog="Example: lifectl life patterns")
def patterns(as_json: JsonFlag = False) -> None:
    """List the built-in patterns."""
    from lifecore.life.patterns import BUILT_IN

    for each in BUILT_IN:
        if as_json:
            print_json({"name": each.name, "description": each.description})
        else:
            say(f"{each.name:<16}{each.description}")
