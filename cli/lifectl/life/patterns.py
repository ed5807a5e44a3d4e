"""`life patterns`: the built-in library."""

import typer

from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.library import BUILT_IN
from lifectl.common.options import JsonFlag
from lifectl.common.output import print_json, say

app = typer.Typer()


@app.command(epilog="Example: lifectl life patterns")
def patterns(as_json: JsonFlag = False) -> None:
    """List the built-in patterns."""
    for each in BUILT_IN:
        if as_json:
            facts = {
                "rule": each.rule or str(LIFE),
                "population": each.pattern().cells.population(),
            }
            print_json({"name": each.name, "description": each.description, **facts})
        else:
            say(f"{each.name:<16}{each.description}")
