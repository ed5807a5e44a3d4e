"""What a command studies: a PATTERN with the grid options, or `--world NAME [--gen G]`."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import PurePath
from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.life.board import Board
from lifecore.life.seeding.options import specify
from lifecore.life.seeding.setup import WorldSpec
from lifecore.text import escape_controls
from lifectl.common.completion import complete_names
from lifectl.common.files import read_input
from lifectl.common.options import connect
from lifectl.common.output import notice
from lifectl.common.progress import progress_bar
from lifectl.life.options import Fields, GenOption, count, option_groups, pattern_and_grid
from lifectl.life.summary import seed_line
from lifeservice.rule_files import RuleFiles
from lifeservice.settings import limits

_LONGEST_TITLE = 60

WorldOption = Annotated[
    str | None,
    typer.Option(
        "--world",
        metavar="NAME",
        help="A stored world, in place of PATTERN.",
        autocompletion=complete_names("world"),
    ),
]


@dataclass(frozen=True)
class Subject:
    """`board` reads it, which may be slow: check a command's other options first."""

    name: str
    board: Callable[[], Board]
    world: str | None = None
    generation: int | None = None
    """These two are `--world` and `--gen`."""


@option_groups(fields=pattern_and_grid)
def pattern_or_world(
    ctx: typer.Context, fields: Fields, world: WorldOption = None, gen: GenOption = None
) -> Subject:
    """Return the subject that the options name. Use it with `option_groups`."""
    generation = count(gen, "--gen")
    if world is None and generation is not None:
        raise BadInput("--gen is a generation of a stored world. Add --world NAME, or drop it.")
    given = [name for name, value in fields.items() if value not in (None, False)]
    if world is not None and given:
        option = "PATTERN" if given[0] == "pattern" else f"--{given[0]}"
        raise BadInput(f"Give {option} or --world, not both: a world has its own cells and grid.")

    def board() -> Board:
        if world is not None:
            with progress_bar("generations") as bar:
                return connect(ctx).watch(world, bar).history.board(generation)
        spec = specified(fields)
        if spec.seed is not None and fields["seed"] is None:
            notice(seed_line(spec.seed))
        return spec.board()

    return Subject(world or _title(fields), board, world, generation)


def _title(fields: Fields) -> str:
    """Return what to call PATTERN in a sentence or over a chart."""
    if not (text := fields["pattern"]):
        return "empty world" if fields["empty"] else "soup"
    if text == "-" or "\n" in text or len(text) > _LONGEST_TITLE:
        text = PurePath(text).name if os.path.isfile(text) else "pattern"  # noqa: PTH113
    return escape_controls(text)


def specified(fields: Fields) -> WorldSpec:
    """Return the world that PATTERN and the grid options ask for, and say what to beware of."""
    spec = specify(fields, int.from_bytes(os.urandom(4)), limits(), read_input, RuleFiles())
    for warning in spec.warnings:
        notice(warning)
    return spec
