"""`life show`, `export` and `watch`: looking at a world in the service."""

import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from lifecore.errors import BadInput
from lifecore.life.cells.geometry import Box
from lifecore.life.pictures.style import parse_box
from lifecore.names import canonical_name
from lifecore.text import escape_controls
from lifectl.common.options import AtOption, JsonFlag, connect
from lifectl.common.output import Json, print_json, say
from lifectl.common.progress import progress_bar
from lifectl.common.terminal import has_colour, require_terminal
from lifectl.life.drawing.displays import (
    Display,
    FileDisplay,
    PlainDisplay,
    TerminalDisplay,
    deliver,
)
from lifectl.life.drawing.stored import StoredWorld
from lifectl.life.options import (
    OUTPUT,
    Fields,
    GenOption,
    Name,
    count,
    option_groups,
    picture_options,
)
from lifectl.life.summary import figure, headline
from lifeservice import Client
from lifeservice.settings import limits

app = typer.Typer()

_SPARE_ROWS = 2  # for the headline and the prompt
_CLOSE_SECONDS = 1.5


@app.command(epilog="Example: lifectl life show soup --gen 500")
def show(
    ctx: typer.Context,
    name: Name,
    gen: GenOption = None,
    at: AtOption = None,
    box: Annotated[
        str | None, typer.Option(metavar="X,Y,W,H", help="Only this part of the world.")
    ] = None,
    plain: Annotated[
        bool, typer.Option("--plain", help="Print a character for each cell, and nothing else.")
    ] = False,
    as_json: JsonFlag = False,
) -> None:
    """Draw a world to fit the terminal, now or at an earlier generation."""
    if plain and as_json:
        raise BadInput("Give --plain or --json, not both.")
    if at is not None and gen is not None:
        raise BadInput("Give --at or --gen, not both.")
    client, generation = connect(ctx), count(gen, "--gen")
    seen = parse_box(box)
    part = seen if isinstance(seen, Box) else None
    columns, rows = shutil.get_terminal_size()
    fitted = TerminalDisplay(columns, max(rows - _SPARE_ROWS, 1), has_colour(), part)
    display: Display = PlainDisplay(part) if plain else fitted
    with _opened(client, name, generation, at) as world:
        if plain and not part:
            grid = world.watcher.history.world.definition.topology.box
            limits().check("max_drawn_cells", grid.area, "The number of cells to print")
        picture = None if as_json else display.draw(world)
        state = None if plain else world.state()
    if picture:
        deliver(picture)
    if state:
        _report(state, as_json)


@app.command(
    epilog="Examples:\n\nlifectl life export soup -o soup.rle\n\n"
    "lifectl life export soup -o soup.gif --from-gen 0 --every 10"
)
@option_groups(picture=picture_options)
def export(
    ctx: typer.Context,
    name: Name,
    output: Annotated[str, OUTPUT],
    picture: Fields,
    gen: GenOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Write a world as a pattern file, a picture or an animation."""
    generation, display = count(gen, "--gen"), FileDisplay.checked(output, picture, as_json)
    if display.start is not None and generation is not None and display.start > generation:
        raise BadInput("--from-gen comes after --gen. Swap them.")
    with _opened(connect(ctx), name, generation) as world:
        history, last = world.watcher.history, world.watcher.history.check(generation)
        history.check(display.start)
        world.lead_in = display.generations(history.first, last)[:-1]
        file = display.draw(world)
    deliver(file, output)
    if as_json:
        print_json({**world.state(), "file": output})
    elif output != "-":
        since = f"s {figure(world.lead_in[0])} to" if world.lead_in else ""
        say(
            f"Wrote generation{since} {figure(last)} of {history.head.name} "
            f"to {escape_controls(output)}"
        )


@app.command(epilog="Example: lifectl life watch soup")
def watch(ctx: typer.Context, name: Name, as_json: JsonFlag = False) -> None:
    """Open the full-screen viewer. It starts paused, and follows whoever steps the world.

    Playing at the present steps the world. Stepping back only looks at its history.
    """
    from lifectl.life.viewer.loop import view
    from lifectl.life.viewer.service import ServiceSource

    client, name = connect(ctx), canonical_name(name)
    require_terminal()
    source = ServiceSource(client, StoredWorld(client, name))
    # A look far into the past may take minutes, and is of no use once the user has left.
    if view(source, name, playing=False).join(_CLOSE_SECONDS):
        source.close()
    _report(client.show(name).state, as_json)


@contextmanager
def _opened(
    client: Client, name: str, generation: int | None, at: str | None = None
) -> Iterator[StoredWorld]:
    """Open a stored world under a progress bar, since its past is computed in this process."""
    with progress_bar("generations") as bar:
        yield StoredWorld(client, name, generation, bar if sys.stderr.isatty() else None, at)


def _report(state: Json, as_json: bool) -> None:
    if as_json:
        print_json(state)
    else:
        say(f"{state['name']}: {headline(state)}{', stepping' if state['running'] else ''}")
