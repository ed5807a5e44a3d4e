"""`life patterns`: the built-in library."""

from difflib import get_close_matches
from typing import Annotated

import typer

from lifecore.life.rules.rule import LIFE
from lifecore.life.seeding.library import BUILT_IN, search
from lifecore.text import quote
from lifectl.common.options import JsonFlag
from lifectl.common.output import notice, print_json, say, table

app = typer.Typer()


@app.command(epilog="Examples:\n\nlifectl life patterns\n\nlifectl life patterns spaceship c/4")
def patterns(
    words: Annotated[
        list[str] | None,
        typer.Argument(metavar="[WORD]...", help="Words that its name, class or description has."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the built-in patterns, or search them."""
    found = search(text := " ".join(words or ()))
    if as_json:
        for each in found:
            population = each.pattern().cells.population()
            facts = {"rule": each.rule or str(LIFE), "population": population, "class": each.kind}
            print_json({"name": each.name, "description": each.description, **facts})
    elif found:
        kinds = ["" if each.kind == "unknown" else each.kind for each in found]
        say(
            table(
                [
                    (each.name, kind, each.description)
                    for each, kind in zip(found, kinds, strict=True)
                ]
            )
        )
    else:
        notice(f"No built-in pattern matches {quote(text)}. {_advice(text)}")


def _advice(text: str) -> str:
    if close := get_close_matches(text.lower(), [each.name for each in BUILT_IN], 1, 0.75):
        return f'Did you mean "{close[0]}"?'
    return "Try fewer words." if " " in text else "For all of them, run: lifectl life patterns"
