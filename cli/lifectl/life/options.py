"""Options that the `life` commands share. All are text, since numbers would load pydantic."""

from typing import Annotated

import typer

from lifecore.quantities import parse_count

_GRID = "Grid options"

Name = Annotated[str, typer.Argument(metavar="NAME", help="A world.")]
PatternArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="PATTERN",
        help="A file, - for stdin, a built-in name or an apgcode. With none, a random soup.",
    ),
]
SizeOption = Annotated[
    str | None,
    typer.Option(metavar="WxH", help="A finite grid, such as 256x128.", rich_help_panel=_GRID),
]
TopologyOption = Annotated[
    str | None,
    typer.Option(
        metavar="bounded|torus|plane",
        help="By default a soup or a --size is bounded, and a pattern is on the plane.",
        rich_help_panel=_GRID,
    ),
]
RuleOption = Annotated[
    str | None,
    typer.Option(
        "--rule", metavar="RULE", help="Such as B36/S23 or HighLife.", rich_help_panel=_GRID
    ),
]
RandomOption = Annotated[
    str | None,
    typer.Option(
        metavar="DENSITY", help="The live share of a soup; 0.35 by default.", rich_help_panel=_GRID
    ),
]
SeedOption = Annotated[
    str | None,
    typer.Option(metavar="N", help="The same seed gives the same soup.", rich_help_panel=_GRID),
]
ReseedFlag = Annotated[
    bool,
    typer.Option(
        "--reseed", help="Add patches of soup whenever it settles.", rich_help_panel=_GRID
    ),
]
GenerationsOption = Annotated[
    str | None,
    typer.Option(
        "-n",
        metavar="GENERATIONS",
        help="Such as 1000, 1e6 or 2^30. By default 1, or 1e6 with --until-stable.",
    ),
]
UntilStableFlag = Annotated[
    bool,
    typer.Option("--until-stable", help="Stop early if the world dies, stands still or repeats."),
]
GenOption = Annotated[
    str | None, typer.Option(metavar="G", help="A past generation; by default, the present.")
]
OUTPUT = typer.Option(
    "--output", "-o", metavar="FILE", help="A .rle, .cells, .mc, .png or .gif; - is RLE on stdout."
)


def count(text: str | None, option: str) -> int | None:
    return None if text is None else parse_count(text, option)
