"""`life identify` and `life census`: what a pattern is, and what it leaves."""

from typing import Annotated

import typer

from lifecore.life.analysis.census import census as take_census
from lifecore.life.analysis.identify import identify as find_identity
from lifecore.life.analysis.settling import can_separate
from lifecore.text import counted
from lifectl.common.options import JsonFlag
from lifectl.common.output import Json, print_json, say, table
from lifectl.life.options import count, option_groups
from lifectl.life.subject import Subject, pattern_or_world
from lifectl.life.summary import UNSETTLED
from lifeservice.settings import limits

app = typer.Typer()

_REASONS = {
    "separates": "It is several objects that move apart. To count them: lifectl life census",
    "explodes": "It keeps growing, and is not recognised as a gun or a puffer. It was given up.",
    "unsettled": "It did not repeat, settle or grow steadily. To try for longer, give a larger -n.",
}


@app.command(epilog="Examples:\n\nlifectl life identify weekender\n\nlifectl life identify a.rle")
@option_groups(subject=pattern_or_world)
def identify(
    subject: Subject,
    n: Annotated[
        str | None,
        typer.Option("-n", metavar="GENERATIONS", help="How many to try; 100,000 by default."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Say what a pattern is: its class, apgcode, period and speed."""
    generations = count(n, "-n")
    found = find_identity(board := subject.board(), generations, limits())
    if as_json:
        print_json(found)
    else:
        say(_identity_text(found, can_separate(board)))


@app.command(epilog="Examples:\n\nlifectl life census acorn\n\nlifectl life census --world soup")
@option_groups(subject=pattern_or_world)
def census(
    subject: Subject,
    n: Annotated[
        str | None,
        typer.Option("-n", metavar="GENERATIONS", help="How many to try; a million by default."),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Run a pattern until it settles, and count the objects that it leaves."""
    generations = count(n, "-n")
    found = take_census(subject.board(), generations, limits())
    if as_json:
        print_json(found)
    else:
        say(_census_text(subject.name, found))


def _identity_text(found: Json, has_census: bool) -> str:
    box, speed = found["box"], found["speed"]
    facts = {
        "class": found["class"],
        "name": found["common_name"],
        "apgcode": found["apgcode"],
        "period": found["period"] and f"{found['period']:,}",
        "speed": speed and f"{speed}, moving {found['dx']:,}, {found['dy']:,} in each period",
        "heat": found["heat"] and f"{found['heat']:,g}",
        "lifespan": found["lifespan"] and f"{found['lifespan']:,}",
        "population": f"{found['population']:,}",
        "box": box and "{width:,} x {height:,}, from {left},{top}".format_map(box),
    }
    text = table([(label, value) for label, value in facts.items() if value])
    if found["class"] == "methuselah" and has_census:
        return f"{text}\nTo count what it leaves, use: lifectl life census"
    return f"{text}\n{_REASONS[found['reason']]}" if found["reason"] else text


def _census_text(name: str, found: Json) -> str:
    objects, total = found["objects"], sum(found["objects"].values())
    contents = f"{counted(total, 'object')}, {counted(found['population'], 'cell')} in all"
    if found["outcome"] == "explodes":  # No objects were sought.
        cells = counted(found["population"], "cell")
        return f"{UNSETTLED['explodes']}\nAt generation {found['generation']:,}: {cells}."
    if found["lifespan"] is None:
        lines = [UNSETTLED[found["outcome"]], f"At generation {found['generation']:,}: {contents}."]
    elif found["population"]:
        lines = [f"{name} settles at generation {found['lifespan']:,}: {contents}."]
    else:
        lines = [f"{name} is gone at generation {found['lifespan']:,}."]
    if objects:
        width = len(f"{max(objects.values()):,}")
        rows = [
            (f"{n:>{width},}", found["names"].get(code, ""), code) for code, n in objects.items()
        ]
        lines.append(table(rows if found["names"] else [(n, code) for n, _, code in rows]))
    if others := found["other_cells"]:
        lines.append(f"Cells in no object that would repeat alone: {others:,}.")
    return "\n".join(lines)
