"""The `search` group."""

from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.quantities import as_count
from lifecore.text import escape_controls
from lifectl.common.completion import complete_names
from lifectl.common.options import AtOption, JsonFlag, connect
from lifectl.common.output import notice, print_json, say
from lifectl.common.writing import sends_command
from lifectl.search import summary
from lifectl.search.watching import Discoveries
from lifeservice import Command

app = typer.Typer(
    no_args_is_help=True,
    help="Search random soups for rare objects, on all the workers.",
    epilog="Examples:\n\nlifectl search new hunt\n\nlifectl search run hunt -n 1e5",
)

_discoveries = Discoveries()

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A search.", autocompletion=complete_names("search"))
]


@app.command(
    epilog="Examples:\n\nlifectl search new hunt --rule B36/S23 --symmetry D4_+1\n\n"
    "lifectl search new crashes --patterns collisions.rle"
)
@sends_command(summary.render)
def new(
    name: Name,
    rule: Annotated[
        str | None,
        typer.Option("--rule", metavar="RULE", help="Any two-state 3x3 rule without B0."),
    ] = None,
    symmetry: Annotated[
        str | None, typer.Option(metavar="S", help="The soups' symmetry: C1 by default, to D8_4.")
    ] = None,
    root: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The seeds are TEXT0, TEXT1 and so on.")
    ] = None,
    patterns: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="RLE patterns, one after another, in place of soups."),
    ] = None,
) -> Command:
    """Make a search of random soups, or of the patterns in a file."""
    fields = {"rule": rule, "symmetry": symmetry, "root": root, "patterns": patterns}
    return Command(name, "new", fields, "search")


@app.command(epilog="Example: lifectl search run hunt -n 1e6")
@sends_command(
    summary.render,
    "The search is still running. To end it, run: lifectl search cancel {name}",
    news=_discoveries.last,
    watch=_discoveries.watch,
)
def run(
    name: Name,
    soups: Annotated[
        str | None,
        typer.Option("-n", metavar="SOUPS", help="By default 10,000, or all the patterns left."),
    ] = None,
) -> Command:
    """Take more soups on the workers, and name each new kind of object as it is found."""
    return Command(name, "run", {"soups": as_count(soups, "-n")}, "search")


@app.command(epilog="Example: lifectl search cancel hunt")
@sends_command(summary.render)
def cancel(name: Name) -> Command:
    """End a search's run. It keeps the soups that have been counted, and can go on."""
    return Command(name, "cancel", kind="search")


@app.command(
    epilog="Examples:\n\nlifectl search show hunt --rarest 9\n\nlifectl search show hunt -o a.png"
)
def show(
    ctx: typer.Context,
    name: Name,
    at: AtOption = None,
    rarest: Annotated[
        str | None, typer.Option(metavar="N", help="Only the N rarest kinds of object.")
    ] = None,
    output: Annotated[
        str | None,
        typer.Option(
            "--output", "-o", metavar="FILE", help="A .csv table, or a .rle or .png sheet of them."
        ),
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List a search's objects, with the rarest last, and its longest-lived soups."""
    from lifecore.search.objects import listed

    if (most := as_count(rarest, "--rarest")) == 0:
        raise BadInput("--rarest must be 1 or more.")
    search = connect(ctx).show(name, at=at, kind="search").state
    objects = listed(search)[-(most or 0) :]
    if output is not None:
        from lifectl.search.export import export

        export(search, objects, output)
    if as_json:
        codes = [each["apgcode"] for each in objects]
        shown = {key: {code: search[key][code] for code in codes} for key in ("objects", "samples")}
        print_json(search | shown | ({} if output is None else {"file": output}))
    elif output is None:
        say(summary.report(search, objects))
    else:
        say(f"Wrote the objects of {search['name']} to {escape_controls(output)}")


@app.command("list", epilog="Example: lifectl search list")
def list_searches(ctx: typer.Context, as_json: JsonFlag = False) -> None:
    """List the searches."""
    searches = connect(ctx).states("search")
    if as_json:
        for search in searches:
            print_json(search)
    elif searches:
        say(summary.overview(searches))
    else:
        notice("There are no searches yet. To make one, run: lifectl search new NAME")
