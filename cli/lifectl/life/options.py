"""Options that the `life` commands share. All are text, since numbers would load pydantic."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Annotated, Any

import typer

from lifecore.quantities import parse_count
from lifectl.common.completion import complete_names

_GRID, _PICTURE = "Grid options", "Picture options"

Fields = dict[str, Any]

Name = Annotated[
    str, typer.Argument(metavar="NAME", help="A world.", autocompletion=complete_names("world"))
]
PatternArgument = Annotated[
    str | None,
    typer.Argument(
        metavar="PATTERN",
        help="A file, - for stdin, a built-in name, an apgcode, RLE text or soup:SEED. "
        "With none, a random soup.",
    ),
]
SizeOption = Annotated[
    str | None,
    typer.Option(metavar="WxH", help="A finite grid, such as 256x128.", rich_help_panel=_GRID),
]
TopologyOption = Annotated[
    str | None,
    typer.Option(
        metavar="KIND",
        help="bounded, torus, plane, klein, cross-surface or sphere. By default a soup or a --size "
        "is bounded, and a pattern is on the plane.",
        rich_help_panel=_GRID,
    ),
]
RuleOption = Annotated[
    str | None,
    typer.Option(
        "--rule",
        metavar="RULE",
        help="Such as B36/S23, HighLife, /2/3, WireWorld or FILE.rule. See: life rules.",
        rich_help_panel=_GRID,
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
EmptyFlag = Annotated[
    bool, typer.Option("--empty", help="No live cells, in place of PATTERN.", rich_help_panel=_GRID)
]
MarksFlag = Annotated[
    bool,
    typer.Option("--marks", help="Run a History rule with its marks.", rich_help_panel=_GRID),
]
SymmetryOption = Annotated[
    str | None,
    typer.Option(
        metavar="S", help="Of a soup:SEED, such as D8_1; C1 by default.", rich_help_panel=_GRID
    ),
]
GenerationsOption = Annotated[
    str | None,
    typer.Option(
        "-n",
        metavar="GENERATIONS",
        help="Such as 1000, 1e6 or 2^30. By default 1, or 1e6 with an --until option.",
    ),
]
UntilStableFlag = Annotated[
    bool,
    typer.Option("--until-stable", help="Stop early if the world dies, stands still or repeats."),
]
UntilSettledFlag = Annotated[
    bool,
    typer.Option(
        "--until-settled", help="Stop early once it is only objects and ships that will never meet."
    ),
]
GenOption = Annotated[
    str | None, typer.Option(metavar="G", help="A past generation; by default, the present.")
]
OUTPUT = typer.Option(
    "--output", "-o", metavar="FILE", help="A .rle, .cells, .mc, .png or .gif; - is RLE on stdout."
)
BoxOption = Annotated[
    str | None,
    typer.Option(
        "--box",
        metavar="X,Y,W,H",
        help="Only these cells, or all. By default, ships that have flown far off are left out.",
        rich_help_panel=_PICTURE,
    ),
]
FromGenOption = Annotated[
    str | None,
    typer.Option(
        metavar="G",
        help="Where a GIF starts; by default, 100 frames back.",
        rich_help_panel=_PICTURE,
    ),
]
EveryOption = Annotated[
    str | None,
    typer.Option(
        metavar="N", help="The generations between a GIF's frames.", rich_help_panel=_PICTURE
    ),
]
FollowFlag = Annotated[
    bool,
    typer.Option("--follow", help="Move with a spaceship or a puffer.", rich_help_panel=_PICTURE),
]
CellSizeOption = Annotated[
    str | None, typer.Option(metavar="N", help="Pixels along a cell.", rich_help_panel=_PICTURE)
]
ThemeOption = Annotated[
    str | None,
    typer.Option(metavar="dark|light", help="Dark by default.", rich_help_panel=_PICTURE),
]
FpsOption = Annotated[
    str | None,
    typer.Option(
        metavar="N", help="A GIF's frames a second; 12.5 by default.", rich_help_panel=_PICTURE
    ),
]


def count(text: str | None, option: str) -> int | None:
    return None if text is None else parse_count(text, option)


def pattern_and_grid(
    pattern: PatternArgument = None,
    size: SizeOption = None,
    topology: TopologyOption = None,
    rule: RuleOption = None,
    random: RandomOption = None,
    seed: SeedOption = None,
    reseed: ReseedFlag = False,
    empty: EmptyFlag = False,
    marks: MarksFlag = False,
    symmetry: SymmetryOption = None,
) -> Fields:
    """Return PATTERN and the grid options, as the fields of the command that makes a world."""
    grid = {"size": size, "topology": topology, "rule": rule}
    fields = {"pattern": pattern, **grid, "random": random, "seed": seed, "reseed": reseed}
    return fields | _given(empty=empty, marks=marks, symmetry=symmetry)


def picture_options(
    box: BoxOption = None,
    follow: FollowFlag = False,
    cell_size: CellSizeOption = None,
    theme: ThemeOption = None,
    fps: FpsOption = None,
    from_gen: FromGenOption = None,
    every: EveryOption = None,
) -> Fields:
    """Return the picture options that were given, by name."""
    looks = _given(box=box, follow=follow, cell_size=cell_size, theme=theme, fps=fps)
    return looks | _given(from_gen=from_gen, every=every)


def _given(**options: object) -> Fields:
    return {name: value for name, value in options.items() if value not in (None, False)}


def option_groups(**groups: Callable[..., object]) -> Callable[[Callable[..., Any]], Any]:
    """Let commands share options: each named parameter stands for those of a function.

    Typer sees the function's parameters in its place, and the command gets the function's result.
    """

    def decorate(command: Callable[..., Any]) -> Any:
        own = signature(command).parameters
        parts = {name: signature(group).parameters for name, group in groups.items()}
        shown = {
            each.name: each.replace(kind=Parameter.KEYWORD_ONLY)
            for name, parameter in own.items()
            for each in (parts[name].values() if name in parts else [parameter])
        }

        @wraps(command)
        def run(**given: Any) -> Any:
            for name, part in parts.items():
                given[name] = groups[name](**{each: given[each] for each in part})
            return command(**{name: given[name] for name in own})

        run.__annotations__ = {name: each.annotation for name, each in shown.items()}
        vars(run)["__signature__"] = signature(command).replace(parameters=list(shown.values()))
        return run

    return decorate
